// The plain machine: a GPU without time.
//
// The timed machine gets its order from cycles. This one has none, and so can list all that could
// happen next. There are only two kinds of step:
//
//   run(state, thread)            a thread executes instructions, and issues requests   execute.h
//   serve(state, thread, index)   memory serves one of those requests                   serve.h
//
// ordering.h says which requests may be served. Whoever calls these is the scheduler: a student
// with
// --order (by_hand/), or the search for every outcome (search/). All blocks are resident at once.
//
// This file has all that a step can change, and a journal with which the search takes steps back.
#pragma once

#include <functional>

#include "machine/machine.h"
#include "machine/warp/services.h"
#include "plain/cache.h"

namespace warpbox::plain {

using ThreadIndex = std::uint32_t;  ///< In the grid: the block's index, then the thread's in it.

inline constexpr std::uint64_t kMostThreads = 1 << 18;
inline constexpr std::uint64_t kMostPrivateBytes = 1 << 30;  ///< Of all shared and local memory.

/// Whether the launch is within those limits.
bool fits(const machine::Launch& launch);

/// A launch and the memory that it works on.
struct Setup {
  const machine::Launch& launch;
  machine::LoadedProgram& program;
  machine::GlobalMemory& memory;
  DeviceLimits limits;
  bool use_l1 = true;
};

inline Setup setup_on(machine::Machine& machine, machine::LoadedProgram& program,
                      const machine::Launch& launch, DeviceLimits limits, const Options& options) {
  return {.launch = launch,
          .program = program,
          .memory = machine.memory(),
          .limits = limits,
          .use_l1 = options.l1};
}

/// The threads from `first` up to `end`.
struct Threads {
  ThreadIndex first = 0, end = 0;
};

struct Block {
  std::uint32_t running = 0;     ///< Threads that have not exited,
  std::uint32_t at_barrier = 0;  ///< and those of them that wait at a barrier.
  std::uint32_t live = 0;
  std::uint32_t ranked = 0;  ///< Writes in flight that have a rank.
  /// One bit for each warp that a lane has left, since the last barrier, after making accesses. No
  /// __syncwarp orders those, so the warp's phase stands still.
  std::uint32_t warps_left = 0;
  Cache cache;
};

struct Totals {
  std::uint32_t live = 0;
  bool trapped = false;
  std::uint64_t instructions = 0;
  /// These stand for the contents: they change with every byte, and change back with it.
  std::uint64_t global_hash = 0, shared_hash = 0, output_hash = 0;
  std::uint64_t mapped_hash = 0;  ///< Of the part of global memory that is the host's own.
};

/// A block that makes plain loads of these bytes of a granule.
struct CachingBlock {
  std::uint32_t block = 0;
  ByteMask bytes = 0;
};

class State {
 public:
  /// The launch must fit. Global memory is changed in place.
  explicit State(const Setup& setup, std::vector<machine::Observer*> observers = {});

  const machine::Launch& launch() const { return setup.launch; }
  const ptx::Program& program() const { return *setup.launch.program; }
  std::uint32_t pc_of(const InFlight& issued) const {
    return static_cast<std::uint32_t>(issued.instruction - program().code.data());
  }
  bool has_ended() const { return totals.live == 0 || totals.trapped; }

  Threads all_threads() const { return {.end = static_cast<ThreadIndex>(threads_.size())}; }
  std::uint32_t block_of(ThreadIndex index) const { return index / launch().threads_per_block; }
  std::uint32_t block_count() const { return static_cast<std::uint32_t>(blocks_.size()); }
  Threads threads_of_block(std::uint32_t block) const;
  Threads block_mates(ThreadIndex index) const { return threads_of_block(block_of(index)); }
  Threads warp_mates(ThreadIndex index) const;
  std::vector<ThreadIndex> live_among(Threads threads) const;
  machine::Position position(ThreadIndex index, std::uint32_t pc) const;

  const Thread& thread(ThreadIndex index) const { return threads_[index]; }
  const Block& block(std::uint32_t index) const { return blocks_[index]; }
  /// Every change goes through these, so that it can be undone.
  Thread& edit_thread(ThreadIndex index);
  Block& edit_block(std::uint32_t index);
  void write(const Target& target, std::byte* at, std::span<const std::byte> bytes);
  /// Counts a fault. The first of its kind at its instruction is kept and returned, for details.
  machine::Fault* raise(machine::FaultKind kind, ThreadIndex index, std::uint32_t pc);

  std::byte* shared_memory(std::uint32_t block) {
    return shared_.data() + std::size_t{block} * launch().shared_bytes;
  }

  struct Checkpoint {
    std::size_t threads, blocks, bytes, faults, output, errors;
    std::uint64_t output_left_out;
    Totals totals;
  };
  /// From the first checkpoint on, a journal is kept.
  Checkpoint checkpoint();
  void roll_back(const Checkpoint& checkpoint);
  std::uint64_t journal_bytes() const { return journal_bytes_; }

  const Setup setup;
  const std::vector<machine::Observer*> observers;
  /// Whose caches keep the old values of a granule. To keep none spares memory, and states.
  std::function<std::span<const CachingBlock>(std::uint64_t granule)> caching_blocks;

  Totals totals;
  machine::Services services;
  std::vector<machine::Fault> faults;

  // No roll-back changes these.
  std::uint64_t work = 0;            ///< Instructions, and whatever else a chooser wants to count.
  bool asked_where_or_when = false;  ///< A thread has read the clock, or the number of its SM.
  std::vector<Target> printed_from;  ///< The common memory that the latest service has read.
  /// One lane of a warp's registers, for the arithmetic handlers to work in.
  std::array<machine::RowStorage, 3> scratch;
  /// By thread, for fingerprint.h; 0 when the thread has changed since.
  std::vector<std::uint64_t> thread_hashes;

 private:
  template <class T>
  struct Saved {
    std::uint32_t index;
    T value;
    std::uint64_t bytes;  ///< What this entry takes.
  };
  struct SavedBytes {
    std::byte* at;
    Granule data;
    std::uint8_t size;
  };
  template <class T>
  void restore(std::vector<Saved<T>>& journal, std::size_t size, std::vector<T>& items);

  std::vector<Thread> threads_;
  std::vector<Block> blocks_;
  std::vector<std::byte> shared_;

  std::uint64_t interval_ = 0;  ///< Since the last checkpoint or roll-back; 0 without a journal.
  std::vector<std::uint64_t> thread_saved_in_, block_saved_in_;
  std::vector<Saved<Thread>> saved_threads_;
  std::vector<Saved<Block>> saved_blocks_;
  std::vector<SavedBytes> saved_bytes_;
  std::uint64_t journal_bytes_ = 0;
};

/// Stirs one more number into a hash.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t number) {
  return machine::Random{hash * 0x9e3779b97f4a7c15 ^ number}.next();
}

}  // namespace warpbox::plain
