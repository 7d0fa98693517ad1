// Barriers, shuffles and votes among twins. What each lane gets is in machine/warp/lane_exchange.h.
#include "debug/twin/interpreter.h"
#include "machine/warp/lane_exchange.h"
#include "machine/warp/registers.h"

namespace warpbox::debug {
namespace {

using machine::Meeting;

void give(const ptx::Lanes& registers, ptx::Operand row, unsigned lane,
          const machine::LaneResult& result) {
  if (row.bank != ptx::Bank::Predicate) {
    return machine::write_lane(registers, row, lane, result.value);
  }
  ptx::Lanes one = registers;
  one.active = 1U << lane;
  machine::write_predicate(one, row, result.predicate ? machine::kAllLanes : 0);
}

// The lanes among these that wait in the same operation, with the same mask, as the first.
Meeting gather_meeting(const TwinWarp& warp, const TwinLaunch& launch, LaneMask among) {
  Meeting meeting;
  for (const unsigned lane : EachLane{among}) {
    const TwinGroup& group = *warp.group_of(lane);
    const ptx::Instruction& instruction = launch.program.code[group.pc];
    const ptx::Lanes registers = registers_of(warp, group, launch.constants);
    const auto op = static_cast<ptx::WarpOp>(instruction.variant);
    const LaneMask mask = registers.row<LaneMask>(instruction.src[0])[lane];
    if (meeting.members == 0) {
      meeting.op = op;
      meeting.mask = mask;
    }
    if (op != meeting.op || ((mask ^ meeting.mask) & warp.alive) != 0) continue;
    meeting.members |= 1U << lane;
    if (machine::is_vote(op)) {
      meeting.votes |= machine::read_predicate(registers, instruction.src[1]) & 1U << lane;
    } else if (op != ptx::WarpOp::Sync) {
      meeting.values[lane] = machine::read_lane(registers, instruction.src[1], lane);
    }
  }
  return meeting;
}

void end_meeting(TwinWarp& warp, const TwinLaunch& launch, const Meeting& meeting) {
  for (std::size_t index = 0, count = warp.groups.size(); index < count; ++index) {
    const LaneMask members = warp.groups[index].lanes & meeting.members;
    if (members == 0) continue;
    keep_lanes(warp, index, members);
    TwinGroup& group = warp.groups[index];
    const ptx::Instruction& instruction = launch.program.code[group.pc++];
    const ptx::Lanes registers = registers_of(warp, group, launch.constants);
    group.wait = TwinGroup::Wait::None;
    for (const unsigned lane : EachLane{instruction.dst_count != 0 ? members : 0}) {
      const machine::LaneResult result =
          lane_result(meeting, lane, machine::read_lane(registers, instruction.src[2], lane),
                      machine::read_lane(registers, instruction.src[3], lane));
      for (unsigned i = 0; i < instruction.dst_count; ++i) {
        give(registers, instruction.dst[i], lane, result);
      }
    }
  }
  if (meeting.op == ptx::WarpOp::Sync) warp.recent = {};
}

}  // namespace

bool hold_meetings(TwinWarp& warp, const TwinLaunch& launch) {
  const LaneMask waiting = lanes_waiting(warp, TwinGroup::Wait::WarpSync);
  if (waiting == 0) return false;
  for (LaneMask rest = waiting; rest != 0;) {
    const Meeting meeting = gather_meeting(warp, launch, rest);
    rest &= ~meeting.members;
    if ((meeting.mask & warp.alive & ~meeting.members) != 0) continue;
    end_meeting(warp, launch, meeting);
    return true;
  }
  // Where the others can never come, the machine reports that and goes on without them.
  if ((waiting | lanes_waiting(warp, TwinGroup::Wait::Barrier)) != warp.alive) return false;
  Meeting meeting = gather_meeting(warp, launch, waiting);
  meeting.mask = meeting.members;
  end_meeting(warp, launch, meeting);
  return true;
}

void release_barrier(std::span<TwinWarp> warps, const TwinLaunch& launch) {
  const auto op_of = [&](const TwinGroup& group) {
    return static_cast<ptx::BarrierOp>(launch.program.code[group.pc].variant);
  };
  unsigned arrived = 0, votes = 0;
  for (const TwinWarp& warp : warps) {
    for (const TwinGroup& group : warp.groups) {
      arrived += std::popcount(group.lanes);
      if (op_of(group) == ptx::BarrierOp::Sync) continue;
      votes += std::popcount(group.lanes &
                             machine::read_predicate(registers_of(warp, group, launch.constants),
                                                     launch.program.code[group.pc].src[0]));
    }
  }
  for (TwinWarp& warp : warps) {
    warp.recent = {};
    for (TwinGroup& group : warp.groups) {
      const machine::LaneResult result{
          .value = votes,
          .predicate = op_of(group) == ptx::BarrierOp::And ? votes == arrived : votes != 0};
      const ptx::Instruction& barrier = launch.program.code[group.pc++];
      group.wait = TwinGroup::Wait::None;
      for (const unsigned lane : EachLane{barrier.dst_count != 0 ? group.lanes : 0}) {
        give(registers_of(warp, group, launch.constants), barrier.dst[0], lane, result);
      }
    }
  }
}

}  // namespace warpbox::debug
