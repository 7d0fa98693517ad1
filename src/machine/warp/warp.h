// A warp: 32 threads that share an instruction stream for as long as they agree.
//
// When a branch divides them, the warp becomes several groups of lanes that take turns. PTX does
// not say where they should meet again, so the group in the deepest call and at the lowest address
// runs first: it catches up with the others, and groups at the same place merge.
//
// A group that loops for long yields, and the others may then run on past the join. That is the
// independent thread scheduling of sm_70, and why a lock can be fought over inside one warp. A real
// GTX 1080 would hang there.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "machine/events.h"
#include "machine/timing/issue_plan.h"

namespace warpbox::machine {

inline constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max() >> 8;

inline constexpr std::uint32_t kNoJoin = ~std::uint32_t{0};

/// Where a function's registers and local memory start, in bytes.
struct Frame {
  std::uint32_t function = 0;
  std::uint32_t call_pc = 0;  ///< The call that made it.
  std::uint32_t narrow = 0, wide = 0, predicates = 0, local = 0;

  bool operator==(const Frame&) const = default;
};

enum class Wait : std::uint8_t { None, Barrier, WarpSync };

/// Lanes that are at the same instruction of the same call.
struct Group {
  LaneMask lanes = 0;
  std::uint32_t pc = 0;
  Wait wait = Wait::None;
  bool yielded = false;
  std::vector<Frame> calls;  ///< Empty in the kernel itself.

  bool operator==(const Group&) const = default;
};

/// Bytes on a boundary that suits vector instructions.
struct RowStorage {
  struct alignas(64) Chunk {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Chunk> chunks;

  std::byte* data() { return reinterpret_cast<std::byte*>(chunks.data()); }
  std::size_t size() const { return chunks.size() * sizeof(Chunk); }
  /// Keeps the contents; new bytes are zero.
  void grow(std::size_t bytes) {
    if (bytes > size()) chunks.resize((bytes + sizeof(Chunk) - 1) / sizeof(Chunk));
  }
  /// Makes it this many bytes, all zero.
  void clear(std::size_t bytes) {
    chunks.resize((bytes + sizeof(Chunk) - 1) / sizeof(Chunk));
    std::fill_n(data(), size(), std::byte{});
  }
};

/// All that decides what a warp does next, given the same memory.
struct ThreadState {
  std::vector<Group> groups;     ///< The first is the one that runs, if any can.
  std::uint32_t laps_apart = 0;  ///< Laps since its lanes were last all together.
  RowStorage predicates, narrow, wide;
};

/// Finds out whether a warp is going round in circles: see deadlock.h.
struct RepeatWatch {
  std::uint64_t laps = 0;
  /// The code that its loops have covered since the snapshot.
  std::uint32_t first_pc = 0, last_pc = 0;
  bool repeats = false;
  bool ran = false;
  bool due = false;  ///< The comparison has been put off until the warp's next turn.
  /// Its latest load or atomic that steers a branch.
  struct Read {
    std::uint32_t pc = 0;
    bool stale = false;
  };
  std::optional<Read> last_read;
  ThreadState snapshot;
};

struct Block;

struct alignas(64) Warp : ThreadState {
  WarpId id;
  Block* block = nullptr;
  std::uint32_t slot = 0;                ///< Its place in the SM.
  std::uint8_t scheduler = 0, seat = 0;  ///< Those of its SM that it belongs to.
  LaneMask born = 0, alive = 0;
  /// Where the running group meets the next one, so that they can merge.
  std::uint32_t join_pc = 0;
  /// Counts backward branches, polling ones many times over. Each kLoopsPerLap make a lap.
  std::uint32_t loops = 0;
  bool polled = false;      ///< Since the last backward branch.
  bool turn_spent = false;  ///< The serial schedule should let another warp run.

  WarpState state = WarpState::Running;
  std::uint64_t paused_at = 0, wakes_at = 0;
  std::uint32_t last_pc = 0;           ///< The instruction it issued last.
  std::uint32_t slowest_pc = 0;        ///< The one whose request is done last,
  std::uint64_t requests_done_at = 0;  ///< and when.

  Scoreboard pending = 0;       ///< Entries that memory has yet to fill,
  Scoreboard unserved = 0;      ///< those of them whose time is not known until the epoch ends,
  Scoreboard awaited = 0;       ///< and those that the warp is paused for.
  bool data_in_flight = false;  ///< Some register will get its value only when the epoch ends.

  // What few turns need comes last, so that the rest shares some lines of the host's cache.
  RepeatWatch watch;
  std::vector<std::byte> local;  ///< Lane n's stack starts at n * local_stride.
  std::uint32_t local_stride = 0;
  std::size_t stack_bytes = 0;  ///< What calls have added to its registers and local memory.
  std::array<std::uint64_t, kScoreboardEntries> ready_at{};

  /// Notes that these entries will not be filled before `cycle`.
  void expect(Scoreboard entries, std::uint64_t cycle);
  std::uint64_t ready_time(Scoreboard entries) const;
};

/// Moves `lanes` of group `index`, a proper part of it, to a new last group.
Group& split(Warp& warp, std::size_t index, LaneMask lanes);

bool regroup_several(Warp& warp);

/// Merges groups that have met and puts the one that should run first. False if none can run.
inline bool regroup(Warp& warp) {
  if (warp.groups.size() != 1) return regroup_several(warp);
  warp.join_pc = kNoJoin;
  warp.laps_apart = 0;
  warp.groups[0].yielded = false;
  return warp.groups[0].wait == Wait::None;
}

/// Makes room for `function` at `frame`, and returns by how many bytes the warp grew.
std::size_t reserve_frame(Warp& warp, const Frame& frame, const ptx::Function& function);

inline void point_at(ptx::Lanes& lanes, Warp& warp, const Group& group, std::byte* constants) {
  const Frame frame = group.calls.empty() ? Frame{} : group.calls.back();
  lanes.banks[0] = constants;
  lanes.banks[1] = warp.narrow.data() + frame.narrow;
  lanes.banks[2] = warp.wide.data() + frame.wide;
  lanes.banks[3] = warp.predicates.data() + frame.predicates;
  lanes.active = group.lanes;
  lanes.whole_row = group.lanes == warp.alive;
}

inline ptx::Lanes lanes_of(Warp& warp, const Group& group, std::byte* constants) {
  ptx::Lanes lanes;
  point_at(lanes, warp, group, constants);
  return lanes;
}

inline void Warp::expect(Scoreboard entries, std::uint64_t cycle) {
  for (Scoreboard rest = entries; rest != 0; rest &= rest - 1) {
    const unsigned entry = std::countr_zero(rest);
    ready_at[entry] = (pending >> entry & 1) != 0 ? std::max(ready_at[entry], cycle) : cycle;
  }
  pending |= entries;
}

inline std::uint64_t Warp::ready_time(Scoreboard entries) const {
  std::uint64_t latest = 0;
  for (Scoreboard rest = entries; rest != 0; rest &= rest - 1) {
    latest = std::max(latest, ready_at[std::countr_zero(rest)]);
  }
  return latest;
}

}  // namespace warpbox::machine
