#include "machine/warp/warp_sync.h"

#include "machine/warp/lane_exchange.h"

namespace warpbox::machine {
namespace {

using ptx::WarpOp;

const ptx::Instruction& instruction_of(const Issue& issue, const Group& group) {
  return issue.launch().program->code[group.pc];
}

// Collects the lanes that meet with the first lane of `among`, and what they bring.
void convene(Issue& issue, LaneMask among, Meeting& meeting) {
  Warp& warp = issue.warp;
  const unsigned leader = std::countr_zero(among);
  for (const Group& group : warp.groups) {
    if ((group.lanes >> leader & 1) == 0) continue;
    const ptx::Instruction& instruction = instruction_of(issue, group);
    meeting.op = static_cast<WarpOp>(instruction.variant);
    meeting.mask =
        lanes_of(warp, group, issue.launch().constants).row<LaneMask>(instruction.src[0])[leader];
  }
  meeting.members = meeting.votes = 0;
  for (const Group& group : warp.groups) {
    const ptx::Instruction& instruction = instruction_of(issue, group);
    if ((group.lanes & among) == 0 || static_cast<WarpOp>(instruction.variant) != meeting.op) {
      continue;
    }
    const ptx::Lanes lanes = lanes_of(warp, group, issue.launch().constants);
    const auto* masks = lanes.row<LaneMask>(instruction.src[0]);
    LaneMask same = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      same |= static_cast<LaneMask>(((masks[lane] ^ meeting.mask) & warp.alive) == 0) << lane;
    }
    same &= group.lanes & among;
    meeting.members |= same;
    if (is_vote(meeting.op)) {
      meeting.votes |= read_predicate(lanes, instruction.src[1]) & same;
    } else if (meeting.op != WarpOp::Sync) {
      for (const unsigned lane : EachLane{same}) {
        meeting.values[lane] = read_lane(lanes, instruction.src[1], lane);
      }
    }
  }
}

void shuffle(Issue& issue, const Meeting& meeting, std::uint32_t pc, const ptx::Lanes& lanes) {
  const ptx::Instruction& instruction = issue.launch().program->code[pc];
  const auto* b = lanes.row<std::uint32_t>(instruction.src[2]);
  const auto* c = lanes.row<std::uint32_t>(instruction.src[3]);
  // A reduction over part of a warp reads past its mask and ignores the result, and is right.
  const LaneMask expected =
      meeting.op == WarpOp::ShuffleIndex ? kAllLanes : meeting.mask & issue.warp.born;
  LaneMask in_range = 0;
  for (const unsigned lane : EachLane{lanes.active}) {
    const auto [value, valid, source] = shuffle_result(meeting, lane, b[lane], c[lane]);
    const bool present = (meeting.members >> source & 1) != 0;
    if (!present && (expected >> source & 1) != 0) {
      if (Fault* fault =
              raise(issue.sm, FaultKind::AbsentLane, {issue.warp.id, lane, pc}, issue.now)) {
        fault->other = {issue.warp.id, source, pc};
        fault->address = meeting.mask;
      }
    }
    write_lane(lanes, instruction.dst[0], lane, value);
    in_range |= static_cast<LaneMask>(valid) << lane;
  }
  if (instruction.dst_count > 1) write_predicate(lanes, instruction.dst[1], in_range);
}

void vote(const Meeting& meeting, const ptx::Instruction& instruction, const ptx::Lanes& lanes) {
  const LaneResult result = vote_result(meeting);
  if (meeting.op != WarpOp::Ballot) {
    return write_predicate(lanes, instruction.dst[0], result.predicate ? kAllLanes : 0);
  }
  for (const unsigned lane : EachLane{lanes.active}) {
    write_lane(lanes, instruction.dst[0], lane, result.value);
  }
}

void match(const Meeting& meeting, const ptx::Instruction& instruction, const ptx::Lanes& lanes) {
  bool all = false;
  for (const unsigned lane : EachLane{lanes.active}) {
    const LaneResult result = match_result(meeting, lane);
    write_lane(lanes, instruction.dst[0], lane, result.value);
    all = result.predicate;
  }
  if (instruction.dst_count > 1) write_predicate(lanes, instruction.dst[1], all ? kAllLanes : 0);
}

void leave_meeting(Issue& issue, const Meeting& meeting, Group& group) {
  if (const LaneMask outside = group.lanes & ~meeting.mask) {
    const Position at{issue.warp.id, static_cast<std::uint32_t>(std::countr_zero(outside)),
                      group.pc};
    Fault* fault = raise(issue.sm, FaultKind::NotInOwnMask, at, issue.now, std::popcount(outside));
    if (fault != nullptr) fault->address = meeting.mask;
  }
  const ptx::Instruction& instruction = instruction_of(issue, group);
  const ptx::Lanes lanes = lanes_of(issue.warp, group, issue.launch().constants);
  if (instruction.dst_count != 0) {
    if (is_shuffle(meeting.op)) {
      shuffle(issue, meeting, group.pc, lanes);
    } else if (is_vote(meeting.op)) {
      vote(meeting, instruction, lanes);
    } else {
      match(meeting, instruction, lanes);
    }
  }
  group.wait = Wait::None;
  ++group.pc;
}

void hold(Issue& issue, const Meeting& meeting) {
  Warp& warp = issue.warp;
  for (std::size_t i = 0, count = warp.groups.size(); i < count; ++i) {
    const LaneMask part = warp.groups[i].lanes & meeting.members;
    if (part == 0) continue;
    leave_meeting(issue, meeting,
                  part == warp.groups[i].lanes ? warp.groups[i] : split(warp, i, part));
  }
  if (meeting.op == WarpOp::Sync && issue.launch().interests.accesses) {
    issue.sm.log.add(EventLog::Kind::WarpSync, warp.id, issue.now, meeting.members);
  }
}

LaneMask waiting_lanes(const Warp& warp) {
  LaneMask waiting = 0;
  for (const Group& group : warp.groups) {
    if (group.wait == Wait::WarpSync) waiting |= group.lanes;
  }
  return waiting;
}

Position position_of(const Warp& warp, unsigned lane) {
  Position position{warp.id, lane};
  for (const Group& group : warp.groups) {
    if ((group.lanes >> lane & 1) != 0) position.pc = group.pc;
  }
  return position;
}

}  // namespace

Effect arrive_at_warp_sync(Issue& issue) {
  issue.warp.groups[0].wait = Wait::WarpSync;
  complete_warp_syncs(issue);
  return Effect::Move;
}

void complete_warp_syncs(Issue& issue) {
  Meeting meeting;
  for (LaneMask rest = waiting_lanes(issue.warp); rest != 0; rest &= ~meeting.members) {
    convene(issue, rest, meeting);
    if ((meeting.mask & issue.warp.alive & ~meeting.members) == 0) hold(issue, meeting);
  }
}

bool unblock(Issue& issue) {
  Warp& warp = issue.warp;
  const LaneMask waiting = waiting_lanes(warp);
  if (waiting == 0) return false;
  Meeting meeting;
  convene(issue, waiting, meeting);
  Fault* fault =
      raise(issue.sm, FaultKind::MaskNeverMet, position_of(warp, std::countr_zero(meeting.members)),
            issue.now, std::popcount(meeting.members));
  if (fault != nullptr) {
    fault->other =
        position_of(warp, std::countr_zero(meeting.mask & warp.alive & ~meeting.members));
    fault->address = meeting.mask;
  }
  meeting.mask = meeting.members;  // The missing lanes have been reported once already.
  hold(issue, meeting);
  return regroup(warp);
}

}  // namespace warpbox::machine
