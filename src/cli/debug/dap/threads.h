// The threads that an editor is shown, out of the million that a launch may have.
//
// Number 1 is always the thread that the program has stopped in, so the editor keeps its selection
// from stop to stop. Then come a finding's other threads, and one thread from each group of lanes
// in the block. Each of those keeps its number.
#pragma once

#include <map>

#include "cli/debug/dap/framing.h"
#include "cli/debug/session.h"

namespace warpbox::cli::dap {

inline constexpr std::uint32_t kStoppedThread = 1;

class Threads {
 public:
  /// Takes note of who is where, when the session has just stopped.
  void stopped(Session& session);
  Json list() const { return list_; }
  /// A number that is not in the list stands for the thread that has stopped.
  ThreadId numbered(std::uint32_t number) const;

 private:
  std::uint32_t number_for(const debug::ThreadPlace& thread);

  std::map<std::uint64_t, std::uint32_t> numbers_;  ///< By index in the grid.
  std::map<std::uint32_t, ThreadId> listed_;
  Json list_ = Json::array();
};

/// Throws debug::Refusal unless the session is stopped.
void focus_on(const ThreadId& thread, Session& session);

}  // namespace warpbox::cli::dap
