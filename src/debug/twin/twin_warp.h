// The twin of one warp: the same 32 threads, running the code of compile/twin/twin.h.
//
// It computes by itself, but touches no memory that other threads share. At each such access it
// waits for the real warp's event, and takes the value from that. So it sees every stale read and
// lost update just as the real warp did, and has every variable where the debugger can find it.
#pragma once

#include "debug/twin/event.h"
#include "machine/warp/thread_state.h"
#include "ptx/addresses.h"

namespace warpbox::debug {

inline constexpr std::uint32_t kNoStatement = ~std::uint32_t{0};

template <class T>
using ByLane = std::array<T, kWarpSize>;

/// Lanes that are at the same instruction of the same call.
struct TwinGroup {
  enum class Wait : std::uint8_t { None, Machine, Barrier, WarpSync };

  LaneMask lanes = 0;
  std::uint32_t pc = 0;
  Wait wait = Wait::None;
  std::vector<machine::Frame> frames;  ///< The kernel's first.
};

/// Where each lane is in its call at one depth. A library's function has no statements.
struct Activation {
  ByLane<std::uint32_t> statement, line;
  ByLane<std::uint32_t> first_statement;  ///< The one by which it came to that line.
  ByLane<std::uint64_t> table;            ///< Of its variables' addresses.
  LaneMask stopped = 0;                   ///< Those that a breakpoint on that line has stopped.
};

/// A recent multiplication of floats: see fused.cpp.
struct Product {
  std::uint64_t a = 0, b = 0, result = 0;
  std::uint32_t site = 0;
  bool is_always_fused = false;
};
struct RecentProducts {
  std::array<Product, 16> ring;
  unsigned count = 0;
};

struct TwinWarp {
  machine::WarpId id;
  Dim3 block_index;
  LaneMask born = 0, alive = 0;
  std::vector<TwinGroup> groups;
  machine::RowStorage predicates, narrow, wide;
  /// A row for each 4 bytes of stack, so that one variable of all the lanes is one row.
  std::vector<ByLane<std::uint32_t>> stack;
  std::vector<Activation> activations;  ///< By depth.
  ByLane<std::uint64_t> lines_entered{};
  std::vector<RecentProducts> products;  ///< By lane.

  std::vector<std::shared_ptr<Event>> events;  ///< Those that it has not caught up with.
  /// A ring of its latest plain accesses, which any write or barrier starts anew.
  std::array<std::shared_ptr<Event>, 4> recent;
  std::size_t remembered = 0;
  unsigned held_reads = 0;              ///< Their events will come after those of later accesses.
  const Event* coming_write = nullptr;  ///< The real warp's next, which memory does not have yet.
  bool may_skip_load = false;  ///< So many events have piled up that one wait must be in vain.
  bool is_busy = false;  ///< Some lanes are in a long loop, and must not keep the others waiting.
  std::uint64_t instructions = 0;
  /// Lanes that have stored something else than the real ones, and those that have gone another
  /// way. The latter are no longer `alive`.
  LaneMask doubtful = 0, lost = 0;

  std::optional<Halt> halt;
  bool is_scrutinised = false;  ///< The listener hears of each instruction.

  /// Null if the lane is not alive.
  const TwinGroup* group_of(unsigned lane) const;
  LaneMask about_to_write() const { return coming_write != nullptr ? coming_write->lanes : 0; }
  std::uint64_t stack_bytes() const { return stack.size() * 4; }
  void read_stack(unsigned lane, std::uint64_t offset, std::span<std::byte> into) const;
  void write_stack(unsigned lane, std::uint64_t offset, std::span<const std::byte> bytes);
};

/// Makes room for a call of `function`, and puts the group at its start.
void enter_function(TwinWarp& warp, TwinGroup& group, const machine::Frame& frame,
                    const ptx::Function& function);
ptx::Lanes registers_of(const TwinWarp& warp, const TwinGroup& group,
                        const machine::RowStorage& constants);

/// Leaves only `lanes` in this group, and the others in a new last one.
void keep_lanes(TwinWarp& warp, std::size_t group, LaneMask lanes);
/// Ends these lanes.
void remove_lanes(TwinWarp& warp, LaneMask lanes);
/// The same for lanes that have gone another way than the real ones.
void lose_lanes(TwinWarp& warp, LaneMask lanes);
LaneMask lanes_waiting(const TwinWarp& warp, TwinGroup::Wait wait);
/// Drops the events that it has caught up with.
void close_events(TwinWarp& warp);
/// Merges the groups that have met, and sorts them as the source does, calls included.
void sort_groups(TwinWarp& warp);

inline std::uint64_t address_in_lane(const ptx::Instruction& access, const ptx::Lanes& registers,
                                     unsigned lane) {
  const std::uint64_t address = registers.row<std::uint64_t>(access.src[0])[lane] + access.offset;
  return access.space == ptx::Space::Shared ? ptx::shared_to_generic(address) : address;
}

}  // namespace warpbox::debug
