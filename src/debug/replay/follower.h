// Keeps a twin for each resident warp, and hands the machine's events to them one by one.
#pragma once

#include <set>

#include "debug/replay/write_history.h"
#include "debug/twin/interpreter.h"

namespace warpbox::debug {

struct TwinBlock {
  std::vector<TwinWarp> warps;
  std::vector<std::byte> shared;
  WriterMap writers;
  std::uint64_t started_at = 0;
};

/// One thread of the launch.
struct ThreadRef {
  std::uint64_t block = 0;
  unsigned warp = 0, lane = 0;

  bool is_in(const machine::WarpId& id) const { return id.block == block && id.warp == warp; }
  bool operator==(const ThreadRef&) const = default;
};

ThreadRef thread_ref(const machine::Launch& launch, const ThreadId& id);
inline ThreadRef thread_ref(const TwinWarp& warp, unsigned lane) {
  return {warp.id.block, warp.id.warp, lane};
}

class Director : public Listener {
 public:
  virtual void warp_started(TwinWarp& warp) = 0;
  /// The warp goes on when this returns. Nothing else moves until then.
  virtual void halted(TwinWarp& warp) = 0;
  /// Whether a block's twins are still wanted when it has finished.
  virtual bool keeps(std::uint64_t block) const = 0;
};

class Follower {
 public:
  /// The listener of `surroundings` must be the director.
  Follower(const Surroundings& surroundings, Director& director, WriteHistory& writes)
      : around(surroundings), history(writes), director_(director) {}

  /// For an event that `changes_memory`. A twin that is behind must first pass the accesses before
  /// it.
  void prepare_write(const Event& event);
  void write(const Event& event);
  void pass_on(const std::shared_ptr<Event>& event);
  /// Lets those twins go on for a while that are in a long loop with no events.
  void run_busy_warps();
  /// The same for one thread's warp, and for much longer.
  void run_on(const ThreadRef& thread);

  /// Null unless it is resident, or has been kept.
  TwinBlock* block(std::uint64_t index);
  TwinWarp* warp_of(const ThreadRef& thread);
  bool has_started(std::uint64_t block) const { return block < started_.size() && started_[block]; }
  /// Whether it is resident and has no twins.
  bool is_unfollowed(std::uint64_t block) const { return unfollowed_.contains(block); }
  /// One that has not exited, in the warp that has moved last if that has any.
  ThreadRef some_thread();

  const Surroundings around;
  WriteHistory& history;

 private:
  void start_block(const Event& event);
  void run_block(TwinBlock& block, bool must_catch_up);
  void catch_up(TwinBlock& block, bool at_barrier);
  void run_warp(TwinBlock& block, TwinWarp& warp, bool must_catch_up);
  void settle(TwinBlock& block, TwinWarp& warp, bool must_catch_up);
  void check_track(TwinWarp& warp);

  Director& director_;
  std::unordered_map<std::uint64_t, TwinBlock> blocks_;
  std::vector<bool> started_;
  std::set<std::uint64_t> unfollowed_;
  std::set<std::pair<std::uint64_t, unsigned>> busy_;  ///< Blocks and warps.
  machine::WarpId latest_;
  std::uint64_t now_ = 0;
  bool has_warned_ = false;
};

/// To the user, beside the program's own standard error.
void warn(const std::string& message);

}  // namespace warpbox::debug
