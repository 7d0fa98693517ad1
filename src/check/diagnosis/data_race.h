// The details of a race within one launch: its likely cause, and its story. See check/mistake.h.
#pragma once

#include <warpbox/kinds.h>

#include <optional>
#include <string>
#include <vector>

namespace warpbox::check {

/// How far apart two threads are, nearest first.
enum class Distance : std::uint8_t { SameWarp, SameBlock, OtherBlock };

/// How a kernel's author seems to have meant to synchronise: see habits.h.
struct Habits {
  bool barrier = false, warp_sync = false, block_fence = false, device_fence = false;
  bool polls = false;  ///< A strong read decides what a thread does next.
  bool waits = false;  ///< And that read is part of a lock, or of a loop that does nothing else.
  bool waits_in_block = false;  ///< It may be on shared memory.
};

enum class RaceCause : std::uint8_t {
  // The accesses are strong, or half of the order between them is there.
  WarpSynchronous,
  MixedSizes,
  MissingAcquire,
  StaleRead,
  NarrowScope,
  VolatileUpdate,
  AtomicLoadThenStore,
  // Nothing orders them. The first of these that fits is taken.
  PlainStartingValue,  ///< Another block's atomics meet a plain write, in a kernel with no flag.
  PlainBesideAtomic,   ///< They meet any other plain access.
  SameWrite,           ///< Several threads make one write to one element.
  TestThenStore,       ///< `if (x > best) best = x`
  TestAcrossBlocks,    ///< A plain read decides something while another block writes.
  BlockFence,          ///< A flag between blocks has a fence that covers only one.
  AcrossBlocks,
  UnfencedLock,  ///< Within a block that waits on a lock or a flag, where a barrier would hang.
  MissingBarrier,
};

/// Where the missing barrier belongs.
enum class BarrierPlace : std::uint8_t {
  WithinLine,  ///< One line races with itself.
  BetweenLines,
  EndOfRound,  ///< Also there: the earlier access is from the last round of a loop.
  Skipped,     ///< One stands between the lines, but not every thread reaches it.
};

/// One access by one of the two racing threads. Values are the element's bits.
struct StoryEvent {
  std::uint64_t cycle = 0;
  ThreadId thread;
  SourceLocation location;
  AccessKind access = AccessKind::Read;
  MemoryLevel level = MemoryLevel::L2;
  std::uint64_t value = 0;              ///< What was read, or what was written.
  std::optional<std::uint64_t> before;  ///< What memory held, if that is known,
  std::uint64_t after = 0;              ///< and what it holds now.
  std::optional<std::uint64_t> cached;  ///< What this SM's L1 holds now.
  bool stale = false;
  /// For a write: what the other thread wrote, if this one has never seen it.
  std::optional<std::uint64_t> missed;
  ThreadId rival;
  std::uint64_t other_writes = 0;  ///< By third threads since the last event, if they matter.
};

struct Story {
  unsigned element_bytes = 0;
  bool is_float = false;
  std::optional<std::uint64_t> garbage;  ///< The value that shows that nothing has been written.
  std::vector<StoryEvent> events;
};

/// With no events yet, for elements of this size.
Story empty_story(unsigned element_bytes, bool is_float);

/// How to make one step of a read and the store that follows from it.
struct Cure {
  enum class Step : std::uint8_t { Min, Max, Add, Claim, Lock, Loop };
  Step step = Step::Loop;
  unsigned element_bytes = 4;
  bool is_float = false;
  bool is_cuda_atomic = false;
  bool tests = true;         ///< The read decides whether to store, and not only what.
  bool guards_more = false;  ///< A thread that passes the test does more than the store.
};

struct DataRace {
  RaceCause cause = RaceCause::MissingBarrier;
  std::string element;  ///< As in the source: "tile[63]".
  Distance distance = Distance::SameWarp;
  Habits habits;
  BarrierPlace barrier = BarrierPlace::BetweenLines;
  std::uint32_t skipped_barrier_line = 0;
  bool unordered = false;  ///< The cause is one of those with nothing to order the accesses.
  bool combines_elements = false;  ///< See RaceGroup.
  bool settled = false;            ///< The count is a lower bound.
  std::optional<Cure> cure;        ///< Where the code shows one, and `atomicAdd` is not it.
  /// A plain read decides on an atomic that does not decide by itself, as `atomicMax` would.
  bool tests_before_update = false;
  Story story;
};

}  // namespace warpbox::check
