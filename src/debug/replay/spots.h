// Finds the moment of a finding again, when its launch is rehearsed.
//
// A finding only names threads and lines, and a thread may pass a line many times. So each of its
// spots waits for the very event of the race's story, or for the very fault. The best likeness so
// far is kept, in case that never comes.
#pragma once

#include "debug/replay/lane_view.h"

namespace warpbox::debug {

/// Whether a rehearsal of this kernel can show any of the finding's threads.
bool has_threads_in(const Finding& finding, const std::string& kernel);

class Spots {
 public:
  /// A thread, as it was at its part of the finding.
  struct Spot {
    enum class Likeness : std::uint8_t { None, Line, Instruction, Exact };

    const Site* site = nullptr;
    ThreadRef thread;
    std::optional<std::uint64_t> cycle;  ///< Of its access, if the story has that.
    Likeness likeness = Likeness::None, enough = Likeness::Exact;
    std::optional<TwinWarp> twin;
    bool is_announced = false;  ///< Its event has come, and its twin has yet to get there.
  };

  Spots(Follower& follower, const Finding& finding);

  bool involves(std::uint64_t block) const;
  bool involves(const machine::WarpId& warp) const;
  /// Gives the event a `halt` if it is one of the finding's.
  void mark(Event& event);
  std::optional<Halt> before_instruction(const TwinWarp& warp);
  /// For a warp with a halt from those two. Returns whether that was the last spot.
  bool arrive(const TwinWarp& warp);

  const Finding& finding() const { return finding_; }
  const std::vector<Spot>& all() const { return spots_; }

 private:
  bool is_the_fault(const TwinWarp& warp, const ptx::Instruction& instruction, unsigned lane) const;
  bool is_the_event(const Spot& spot, const Event& event) const;

  Follower& follower_;
  const Finding& finding_;
  std::vector<Spot> spots_;
};

}  // namespace warpbox::debug
