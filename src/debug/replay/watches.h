// Watchpoints: which bytes each one means, and when they change.
#pragma once

#include "debug/replay/lane_view.h"

namespace warpbox::debug {

class Watches {
 public:
  Watches(Follower& follower, std::uint64_t launch_number)
      : follower_(follower), launch_(launch_number) {}

  /// What the expression means to this thread in this call. Throws Refusal.
  Watched bind(const std::string& expression, const TwinWarp& warp, unsigned lane, Call call) const;

  void clear() { watches_.clear(); }
  /// It must stay where it is until `clear`, as it is bound here if it has not been.
  void add(Watchpoint& point);
  /// For the warp's first group.
  void bind_new(TwinWarp& warp, std::uint32_t statement);
  /// At the end of a launch: once for each that had its names in scope, and still found no bytes.
  void warn_of_unbound();

  /// Carries out a write, and returns why its warp should stop.
  std::optional<Halt> write(const Event& event);
  /// A local variable has no events, so its warp is looked at before each instruction.
  std::optional<Halt> check_locals(const TwinWarp& warp);

 private:
  struct Watch {
    Watchpoint* point = nullptr;
    ThreadRef thread;
    std::vector<std::byte> bytes;   ///< As last seen; empty if they were out of reach.
    std::set<std::uint32_t> tried;  ///< The statements at which it could not be bound.
    std::string refusal;            ///< Why not, at the last of them that had its names.
  };
  void arm(Watch& watch);
  bool is_written_by(const Watch& watch, const Event& event) const;
  /// Looks again. Returns the offset of the first byte that has changed, and adds a note.
  std::optional<std::size_t> look(Watch& watch, const LaneView& view,
                                  std::vector<std::string>& notes);

  Follower& follower_;
  std::uint64_t launch_;
  std::vector<Watch> watches_;
};

}  // namespace warpbox::debug
