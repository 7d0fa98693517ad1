// The breakpoints that an editor wants. They outlive a session: they may come before `launch`, and
// are set again after `restart`.
#pragma once

#include <map>

#include "cli/debug/dap/editor.h"
#include "cli/debug/session.h"

namespace warpbox::cli::dap {

/// What an editor hands back to watch this expression, as the call numbered `frame` sees it.
std::string data_id(const std::string& expression, std::uint32_t frame);

class Breakpoints {
 public:
  enum class Kind : std::uint8_t { Line, Function, Data };

  explicit Breakpoints(Editor& editor) : editor_(editor) {}

  /// Answers a request that replaces all those of one kind, or of one file. Those that stay keep
  /// their ids, and are not missed meanwhile. `session` may be null.
  Json replace(Kind kind, const Json& arguments, Session* session);
  /// Sets them all in a new session, and tells the editor what has become of each.
  void set_in(Session& session);

  struct Hit {
    unsigned id;
    Kind kind;
  };
  /// The one that a stop of the session is due to, unless it has gone since.
  std::optional<Hit> behind(const debug::Stop& stop) const;

 private:
  struct Wanted {
    std::string name;  ///< A file, a function or an expression.
    std::uint32_t line = 0;
    std::string condition;

    bool operator==(const Wanted&) const = default;
  };
  struct Entry {
    unsigned id = 0;
    Wanted wanted;
    std::optional<StopPoint> point;
    std::string refusal;  ///< Why it has no point, once that has been tried.
  };

  std::vector<Wanted> read_wanted(Kind kind, const Json& arguments) const;
  static void set(Kind kind, Entry& entry, Session& session);
  Json describe(Kind kind, const Entry& entry) const;

  Editor& editor_;
  /// By kind, and for lines by file as well.
  std::map<std::pair<Kind, std::string>, std::vector<Entry>> groups_;
  unsigned last_id_ = 0;
};

}  // namespace warpbox::cli::dap
