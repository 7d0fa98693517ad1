// The text of --order for one launch. docs/exploring.md has it for users.
//
//   order  =  entry { "," entry } [ ",stale" ]  |  "stale"
//   entry  =  THREAD [ "+" K ] [ "~" N | "c" ]
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpbox::plain {

/// Lets one thread make one access, or one call.
struct Entry {
  std::uint32_t thread = 0;
  /// How many of its earlier accesses stay in flight. Once this is given, even as 0, no other
  /// thread's access is served on the way there.
  std::optional<std::uint32_t> overtakes;
  std::uint32_t age = 0;  ///< A plain load gets the value from this many writes ago.
  bool is_call = false;

  bool operator==(const Entry&) const = default;
};

struct Order {
  std::vector<Entry> entries;
  bool ends_stale = false;  ///< After the entries, each plain load gets the oldest value it can.

  bool operator==(const Order&) const = default;
};

/// Throws UsageError.
Order parse_order(std::string_view text);
std::string to_string(const Entry& entry);
std::string to_string(const Order& order);

}  // namespace warpbox::plain
