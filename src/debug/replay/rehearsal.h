// One run of a launch in a copy of the process, with twins, in which the user moves about.
#pragma once

#include "debug/replay/breakpoints.h"
#include "debug/replay/front_end.h"
#include "debug/replay/inspector.h"
#include "debug/replay/snapshots.h"
#include "debug/replay/spots.h"
#include "debug/replay/watches.h"
#include "gpu/launch_debugger.h"

namespace warpbox::debug {

/// Where a rehearsal stops first. On the way to any but the first two, nothing else stops it.
struct Goal {
  enum class Kind : std::uint8_t {
    AnyStop,
    FirstStatement,
    Finding,
    Pause,       ///< When the launch has run `count` instructions.
    LaterStop,   ///< Any stop after so many. For both, `blocks_done` says how far that is.
    Line,        ///< When `thread` enters a line for the `count`th time.
    EndOfOrder,  ///< The story is told from entry `count` on.
  };

  Kind kind = Kind::AnyStop;
  const warpbox::Finding* finding = nullptr;
  ThreadId thread;
  std::uint64_t count = 0, blocks_done = 0;
  StopReason reason = StopReason::Step;  ///< For `FirstStatement`.
  std::vector<std::string> notes;        ///< For the stop.
  std::set<unsigned> muted;  ///< The stops that the user has been through in this launch already.
};

/// What a rehearsal is given by the process that it is a copy of.
struct Script {
  const DebugInfo& info;
  const ptx::Program& twin;
  const ptx::Kernel& twin_kernel;
  LaunchSetup setup;    ///< With the machine as before the launch.
  std::string by_hand;  ///< The entries that `go` has played so far.
  bool can_change_order = true;
  Goal goal;
  /// It gets the request that ends the rehearsal: `Continue`, or a move that needs a new one.
  int result_socket = -1;
};

/// Why these entries cannot be the launch's order, or an empty string.
std::string order_refusal(machine::Launch launch, const std::string& order);

class Rehearsal final : Director {
 public:
  Rehearsal(Script script, FrontEnd& front_end, WriteHistory& history);
  [[noreturn]] void run();

 private:
  // rehearsal.cpp: running the launch, and deciding where it stops.
  void run_timed();
  void run_by_hand();
  void play(const std::shared_ptr<Event>& event);
  void stay_at_end();
  bool follows(std::uint64_t block);
  bool may_stop_in(std::uint64_t block) const;
  void between_epochs(std::uint64_t instructions);
  void arm();
  bool is_on_its_way() const;
  bool is_stepping() const { return move_ != Command::Continue; }
  std::optional<Halt> step_ends(const TwinWarp& warp, LaneMask entering) const;
  std::optional<Halt> for_this_move(std::optional<Halt> halt) const;
  void stop_at_finding(const TwinWarp* last);

  std::optional<Halt> at_statement(TwinWarp& warp, std::uint32_t statement,
                                   LaneMask entering) override;
  std::optional<Halt> after_return(TwinWarp& warp, LaneMask lanes) override;
  std::optional<Halt> before_instruction(TwinWarp& warp) override;
  void warp_started(TwinWarp& warp) override;
  void halted(TwinWarp& warp) override;
  bool keeps(std::uint64_t block) const override;

  // requests.cpp: what the user does at a stop.
  /// Returns when they have made a move.
  void stop(const ThreadRef& focus, const Halt& why);
  Stop describe_stop();
  /// Returns whether the launch goes on.
  bool obey(const Request& request);
  void change_stops(const Request& request);
  bool start_move(Command move, std::uint32_t frame);
  void go_back();
  void reverse_step();
  void go_by_hand(const Request& request);
  [[noreturn]] void end(const Request& request);

  Script script_;
  FrontEnd& front_end_;
  const std::uint64_t number_;
  TwinLaunch twin_;
  MemoryImage memory_;
  Follower follower_;
  std::deque<std::shared_ptr<Event>> coming_;
  Inspector inspector_;
  Breakpoints breakpoints_;
  Watches watches_;
  std::optional<Spots> spots_;
  Snapshots snapshots_;

  const std::set<unsigned> muted_ = script_.goal.muted;
  bool has_stops_ = false, has_ended_ = false;
  Command move_ = Command::Continue;
  std::uint64_t moves_ = 0, epochs_ = 0;
  std::uint64_t blocks_ruled_out_ = 0;  ///< No first stop can be in those before it.
  std::uint32_t step_depth_ = 0;
  ThreadRef focus_;
  Halt why_;
  std::vector<ThreadRef> others_;
};

}  // namespace warpbox::debug
