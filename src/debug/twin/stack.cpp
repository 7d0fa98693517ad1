// A twin's accesses to its own stack, where all the user's variables are.
#include "debug/twin/interpreter.h"
#include "machine/memory/atomics.h"
#include "machine/warp/registers.h"

namespace warpbox::debug {
namespace {

using Words = ByLane<std::uint32_t>;

bool is_same_in_all(const std::uint64_t* row, LaneMask lanes) {
  std::uint64_t differ = 0;
  if (lanes == machine::kAllLanes) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) differ |= row[lane] ^ row[0];
  } else {
    for (const unsigned lane : EachLane{lanes}) differ |= row[lane] ^ row[std::countr_zero(lanes)];
  }
  return differ == 0;
}

// These two store 4 or 8 bytes, or load 8.
void move_whole_rows(bool loads, Words* words, const ptx::Lanes& registers, ptx::Operand value) {
  if (!value.wide) {
    *words = *registers.row<Words>(value);
    return;
  }
  std::uint64_t* __restrict row = registers.row<std::uint64_t>(value);
  std::uint32_t* __restrict low = words[0].data();
  std::uint32_t* __restrict high = words[1].data();
  if (loads) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      row[lane] = std::uint64_t{high[lane]} << 32 | low[lane];
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    low[lane] = static_cast<std::uint32_t>(row[lane]);
    high[lane] = static_cast<std::uint32_t>(row[lane] >> 32);
  }
}

void move_lanes(bool loads, Words* words, const ptx::Lanes& registers, ptx::Operand value) {
  for (const unsigned lane : EachLane{registers.active}) {
    if (loads) {
      machine::write_lane(registers, value, lane,
                          std::uint64_t{words[1][lane]} << 32 | words[0][lane]);
    } else {
      const std::uint64_t bits = machine::read_lane(registers, value, lane);
      words[0][lane] = static_cast<std::uint32_t>(bits);
      if (value.wide) words[1][lane] = bits >> 32;
    }
  }
}

}  // namespace

bool access_stack_rows(Turn& turn) {
  const ptx::Instruction& access = turn.instruction();
  const ptx::Lanes& registers = turn.registers;
  const bool loads = access.op == ptx::Op::Load;
  const ptx::Operand value = loads ? access.dst[0] : access.src[1];
  const std::uint64_t address =
      address_in_lane(access, registers, std::countr_zero(registers.active));
  if ((address & ptx::kWindowMask) != ptx::kLocalWindow || access.op == ptx::Op::Atomic ||
      access.vector != 1 || !(access.size == (value.wide ? 8 : 4) || (loads && access.size == 4))) {
    return false;
  }
  const auto [start, size, within] = ptx::split_local_address(address);
  const std::uint64_t offset = start + within;
  if (within < 0 || within + access.size > std::int64_t{size} ||
      start + size > turn.warp.stack_bytes() || (address & (access.size - 1)) != 0 ||
      offset % 4 != 0 ||
      !is_same_in_all(registers.row<std::uint64_t>(access.src[0]), registers.active)) {
    return false;
  }
  if (loads && access.size == 4) {
    machine::unpack(access, registers,
                    reinterpret_cast<const std::byte*>(&turn.warp.stack[offset / 4]));
    return true;
  }
  // A lane that has exited keeps its variables.
  const auto move = registers.active == turn.warp.born ? move_whole_rows : move_lanes;
  move(loads, &turn.warp.stack[offset / 4], registers, value);
  return true;
}

void access_stack(Turn& turn, unsigned lane, std::uint64_t offset, std::span<std::byte> data) {
  const ptx::Instruction& access = turn.instruction();
  if (access.op == ptx::Op::Store) return turn.warp.write_stack(lane, offset, data);
  turn.warp.read_stack(lane, offset, data);
  if (access.op == ptx::Op::Load) return;
  std::uint64_t value = 0;
  std::memcpy(&value, data.data(), data.size());
  value = machine::atomic_result(access, false, value,
                                 machine::read_lane(turn.registers, access.src[1], lane),
                                 machine::read_lane(turn.registers, access.src[2], lane));
  turn.warp.write_stack(lane, offset, std::as_bytes(std::span(&value, 1)).first(data.size()));
}

}  // namespace warpbox::debug
