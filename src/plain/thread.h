// One thread of the plain machine: its registers, and what it has in flight.
//
// A thread does not wait for memory. An access becomes a request, and the registers that it will
// fill only say what they await. An instruction that needs such a register stays in flight too, and
// the thread runs on. It stops at a branch that it cannot decide, so nothing is ever speculated.
#pragma once

#include <utility>
#include <vector>

#include "machine/events.h"

namespace warpbox::plain {

using machine::kWarpSize;
using machine::LaneMask;
using ptx::Op;

/// A thread stops running ahead at this many requests, or this many instructions of any kind.
inline constexpr std::size_t kMostRequests = 16, kMostInFlight = 64;

/// No access is wider than this, and all are aligned, so each lies within one granule.
inline constexpr unsigned kGranuleBytes = 16;
using ByteMask = std::uint16_t;  ///< Bit n stands for byte n of a granule.
inline constexpr ByteMask kWholeGranule = 0xffff;

struct Value {
  std::uint64_t bits = 0;
  std::uint64_t awaits = 0;  ///< The `number` of the instruction that will give it, or 0.
  std::uint8_t result = 0;   ///< Which of that instruction's results it is.

  bool known() const { return awaits == 0; }
};

/// Where an access goes.
struct Target {
  ptx::Space space = ptx::Space::Generic;  ///< Generic until the address is known.
  ByteMask bytes = 0;
  std::uint32_t shared_variable = 0;
  std::uint64_t granule = 0;  ///< Its address. Each block's shared memory has addresses of its own.
  std::uint64_t offset = 0;   ///< In the allocation, the block's shared memory or the stack.
  machine::Allocation* allocation = nullptr;

  bool known() const { return space != ptx::Space::Generic; }
  /// Whether other threads can write there.
  bool is_common() const { return space == ptx::Space::Global || space == ptx::Space::Shared; }
  bool is_mapped() const { return allocation != nullptr && !allocation->owns_data; }
  bool overlaps(const Target& other) const {
    return granule == other.granule && (bytes & other.bytes) != 0;
  }
};

/// How many barriers a block has passed, and how many __syncwarp a whole warp has since the last.
/// They count round and round, so that a loop comes back to the same state.
struct Phase {
  static constexpr unsigned kCount = 64;
  std::uint8_t block = 0, warp = 0;

  bool operator==(const Phase&) const = default;
};

/// An instruction that has been issued and is not done. All but arithmetic are requests: an access,
/// or a call, which is a device's fence, a service, __activemask or a trap.
struct InFlight {
  const ptx::Instruction* instruction = nullptr;
  std::uint64_t number = 0;  ///< Among all that the thread has executed, from 1.
  std::array<Value, 5> operands;
  Target target;
  Phase phase;
  /// A block's fence stands between this write and what the thread has issued since.
  bool fenced = false;
  bool announced = false;  ///< The observers have heard of it.
  /// Not 0 once the whole block must treat this write as done: see ordering.h. Lower ranks go
  /// first.
  std::uint32_t rank = 0;

  bool is_request() const { return instruction->op != Op::Arithmetic; }
  bool is_call() const { return is_request() && !instruction->is_access(); }
  bool has_operands() const {
    for (const Value& operand : operands) {
      if (!operand.known()) return false;
    }
    return true;
  }
  bool uses_cache() const {
    return target.space == ptx::Space::Global && instruction->is_plain_load() &&
           !instruction->bypass_l1;
  }
  /// A write to global memory that is ready to go, and whose thread wants no answer.
  bool is_posted() const {
    return target.space == ptx::Space::Global && instruction->op != Op::Load &&
           instruction->dst_count == 0 && !instruction->acquires() && has_operands();
  }
};

struct Frame {
  std::uint32_t function = 0;
  std::uint32_t call_pc = 0;    ///< The call that made it.
  std::uint32_t registers = 0;  ///< Where its part of Thread::registers starts.
  std::uint32_t local = 0;      ///< And its part of the stack.
};

enum class Wait : std::uint8_t { None, Memory, Barrier, WarpSync, Exited };

struct Thread {
  std::uint32_t pc = 0;
  Wait wait = Wait::None;
  Phase phase;
  bool has_accessed = false;  ///< Memory that other threads can write.
  std::uint64_t executed = 0;
  std::uint64_t clock = 0;    ///< It only moves when it is read.
  std::vector<Frame> frames;  ///< The kernel's first. Empty until the thread starts.
  std::vector<Value> registers;
  std::vector<std::byte> stack;
  std::vector<InFlight> in_flight;  ///< In program order.

  /// For the report of a hang: its latest read that steers a branch.
  std::optional<std::uint32_t> polls_at;
  bool read_stale = false;

  /// Whether it can still do anything.
  bool is_live() const { return wait != Wait::Exited || !in_flight.empty(); }
};

/// A function's registers lie in this order: narrow, wide, predicates.
inline std::uint32_t register_count(const ptx::Function& function) {
  return function.narrow_rows + function.wide_rows + function.predicates;
}

inline std::uint32_t register_index(const ptx::Function& function, ptx::Operand row) {
  if (row.bank == ptx::Bank::Narrow) return row.offset / ptx::kNarrowRowBytes;
  if (row.bank == ptx::Bank::Wide) return function.narrow_rows + row.offset / ptx::kWideRowBytes;
  return function.narrow_rows + function.wide_rows + row.offset / ptx::kPredicateBytes;
}

}  // namespace warpbox::plain
