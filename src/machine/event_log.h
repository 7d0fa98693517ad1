// One SM's events of one epoch, kept until the observers can hear them in order.
#pragma once

#include <span>
#include <vector>

#include "machine/events.h"
#include "machine/footprint.h"

namespace warpbox::machine {

class EventLog {
 public:
  enum class Kind : std::uint8_t { Access, Fence, Barrier, WarpSync, BlockStarted, BlockFinished };
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  void add(Kind kind, const WarpId& who, std::uint64_t cycle, LaneMask lanes = 0,
           ptx::Scope scope = ptx::Scope::Block);
  /// Adds an access with this footprint. The caller fills in the rest.
  Access& add_access(const Footprint& footprint);
  /// Makes room for the last access's values, and returns a handle for `values`.
  std::uint32_t add_values();
  std::uint64_t* values(std::uint32_t handle) { return &words_[handle]; }
  void add_span(const WarpSpan& span) { spans_.push_back(span); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(events_.size()); }
  bool empty() const { return events_.empty() && spans_.empty(); }

  /// Tells the observers of the events before `end` that they have not heard yet.
  void deliver(std::uint32_t end, std::span<Observer* const> observers);
  /// Tells them the rest, and empties the log.
  void drain(std::span<Observer* const> observers);

 private:
  struct Event {
    Kind kind;
    ptx::Scope scope;
    std::uint32_t scattered, values;  ///< Places in `words_`, which may move while it grows.
    Access access;                    ///< Other kinds borrow its `who`, `cycle` and `lanes`.
  };

  std::vector<Event> events_;
  std::vector<std::uint64_t> words_;
  std::vector<WarpSpan> spans_;
  std::uint32_t delivered_ = 0;
};

}  // namespace warpbox::machine
