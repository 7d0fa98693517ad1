#include "plain/meetings.h"

#include "machine/warp/barrier.h"
#include "machine/warp/lane_exchange.h"
#include "plain/observers.h"
#include "plain/ordering.h"
#include "plain/registers.h"

namespace warpbox::plain {
namespace {

using machine::EachLane;
using machine::FaultKind;
using machine::Meeting;

const ptx::Instruction& instruction_at(const State& state, ThreadIndex index) {
  return state.program().code[state.thread(index).pc];
}

Value operand(const State& state, ThreadIndex index, unsigned which) {
  return read(state, state.thread(index), instruction_at(state, index).src[which]);
}

bool votes_yes(const State& state, ThreadIndex index, unsigned which) {
  return is_true(operand(state, index, which), instruction_at(state, index).src[which]);
}

std::uint32_t warp_bit(const State& state, ThreadIndex index) {
  return 1U << state.position(index, 0).who.warp;
}

Thread& go_on(State& state, ThreadIndex index, const Results& results) {
  Thread& thread = state.edit_thread(index);
  write_results(state, thread, instruction_at(state, index), results);
  thread.wait = Wait::None;
  ++thread.pc;
  return thread;
}

void release_barrier(State& state, std::uint32_t block) {
  const Threads mates = state.threads_of_block(block);
  const std::uint32_t arrived = std::exchange(state.edit_block(block).at_barrier, 0);
  state.edit_block(block).warps_left = 0;
  std::uint32_t votes = 0;
  std::optional<ThreadIndex> first;
  for (ThreadIndex mate = mates.first; mate != mates.end; ++mate) {
    if (state.thread(mate).wait != Wait::Barrier) continue;
    votes += votes_yes(state, mate, 0) ? 1 : 0;
    if (!first) first = mate;
    const std::uint32_t pc = state.thread(mate).pc, first_pc = state.thread(*first).pc;
    if (machine::barriers_match(state.program(), first_pc, pc)) continue;
    if (machine::Fault* fault = state.raise(FaultKind::DivergentBarrier, *first, first_pc)) {
      fault->other = state.position(mate, pc);
    }
  }
  rank_all_writes(state, block);
  tell_barrier(state, block);

  for (ThreadIndex mate = mates.first; mate != mates.end; ++mate) {
    if (state.thread(mate).wait != Wait::Barrier) continue;
    const auto op = static_cast<ptx::BarrierOp>(instruction_at(state, mate).variant);
    std::uint32_t result = votes;
    if (op == ptx::BarrierOp::And) result = votes == arrived ? 1 : 0;
    if (op == ptx::BarrierOp::Or) result = votes != 0 ? 1 : 0;
    Phase& phase = go_on(state, mate, {result}).phase;
    phase = {.block = static_cast<std::uint8_t>((phase.block + 1) % Phase::kCount)};
  }
}

/// The lanes of one warp, by what they are doing.
struct WarpLanes {
  ThreadIndex first = 0;
  LaneMask present = 0;  ///< Those that have not exited,
  LaneMask meeting = 0;  ///< those of them that wait in an operation of the warp,
  LaneMask moving = 0;   ///< and those that wait for no other thread.
};

WarpLanes lanes_around(const State& state, ThreadIndex index) {
  const Threads warp = state.warp_mates(index);
  WarpLanes lanes{.first = warp.first};
  for (ThreadIndex mate = warp.first; mate != warp.end; ++mate) {
    const Thread& thread = state.thread(mate);
    const LaneMask bit = 1U << (mate - warp.first);
    if (thread.wait != Wait::Exited) lanes.present |= bit;
    if (thread.wait == Wait::WarpSync) lanes.meeting |= bit;
    if (thread.wait == Wait::None || thread.wait == Wait::Memory) lanes.moving |= bit;
  }
  return lanes;
}

// Those of `among` that wait in the same operation, with the same mask, as the first of them.
Meeting convene(const State& state, const WarpLanes& lanes, LaneMask among) {
  const ThreadIndex leader = lanes.first + std::countr_zero(among);
  Meeting meeting{.op = static_cast<ptx::WarpOp>(instruction_at(state, leader).variant),
                  .mask = static_cast<LaneMask>(operand(state, leader, 0).bits)};
  for (const unsigned lane : EachLane{among}) {
    const ThreadIndex mate = lanes.first + lane;
    if (static_cast<ptx::WarpOp>(instruction_at(state, mate).variant) != meeting.op ||
        ((operand(state, mate, 0).bits ^ meeting.mask) & lanes.present) != 0) {
      continue;
    }
    meeting.members |= 1U << lane;
    meeting.values[lane] = operand(state, mate, 1).bits;
    if (machine::is_vote(meeting.op) && votes_yes(state, mate, 1)) meeting.votes |= 1U << lane;
  }
  return meeting;
}

void hold(State& state, const WarpLanes& lanes, const Meeting& meeting) {
  const bool orders = meeting.op == ptx::WarpOp::Sync;
  const bool orders_whole_warp =
      orders && meeting.members == lanes.present &&
      (state.block(state.block_of(lanes.first)).warps_left & warp_bit(state, lanes.first)) == 0;
  for (const unsigned lane : EachLane{meeting.members}) {
    const ThreadIndex mate = lanes.first + lane;
    if ((meeting.mask >> lane & 1) == 0) {
      machine::Fault* fault = state.raise(FaultKind::NotInOwnMask, mate, state.thread(mate).pc);
      if (fault != nullptr) fault->address = meeting.mask;
    }
    machine::LaneResult result;
    if (!orders) {
      result =
          lane_result(meeting, lane, operand(state, mate, 2).bits, operand(state, mate, 3).bits);
    }
    const std::uint64_t answer = result.predicate ? 1 : 0;
    const bool gives_value = instruction_at(state, mate).dst[0].bank != ptx::Bank::Predicate;
    Phase& phase = go_on(state, mate, {gives_value ? result.value : answer, answer}).phase;
    if (orders_whole_warp) phase.warp = (phase.warp + 1) % Phase::kCount;
  }
  if (orders) tell_warp_sync(state, lanes.first, meeting.members);
}

void hold_meetings(State& state, ThreadIndex index) {
  const WarpLanes lanes = lanes_around(state, index);
  if (lanes.meeting == 0) return;
  bool stuck = lanes.moving == 0;
  for (LaneMask rest = lanes.meeting; rest != 0;) {
    // Most arrivals are not the last.
    const ThreadIndex leader = lanes.first + std::countr_zero(rest);
    if ((operand(state, leader, 0).bits & lanes.moving) != 0) {
      rest &= rest - 1;
      continue;
    }
    const Meeting meeting = convene(state, lanes, rest);
    rest &= ~meeting.members;
    if ((meeting.mask & lanes.present & ~meeting.members) != 0) continue;
    hold(state, lanes, meeting);
    stuck = false;
  }
  if (!stuck) return;

  // As on the timed machine, lanes whose mask can never be met get a fault and go on.
  Meeting meeting = convene(state, lanes, lanes.meeting);
  const ThreadIndex waiting = lanes.first + std::countr_zero(meeting.members);
  const ThreadIndex absent =
      lanes.first + std::countr_zero(meeting.mask & lanes.present & ~meeting.members);
  if (machine::Fault* fault =
          state.raise(FaultKind::MaskNeverMet, waiting, state.thread(waiting).pc)) {
    fault->other = state.position(absent, state.thread(absent).pc);
    fault->address = meeting.mask;
  }
  meeting.mask = meeting.members;
  hold(state, lanes, meeting);
}

}  // namespace

void arrive_at(State& state, ThreadIndex index, Wait where) {
  Thread& thread = state.edit_thread(index);
  const std::uint32_t block = state.block_of(index);
  thread.wait = where;
  if (where != Wait::WarpSync) announce_in_flight(state, index);
  if (where == Wait::Barrier) ++state.edit_block(block).at_barrier;
  if (where == Wait::Exited) {
    --state.edit_block(block).running;
    if (thread.has_accessed) state.edit_block(block).warps_left |= warp_bit(state, index);
    thread.frames = {};
    thread.registers = {};
    thread.stack = {};
    if (!thread.is_live()) retire(state, index);
  }
  hold_meetings(state, index);
  const Block& counts = state.block(block);
  if (counts.at_barrier != 0 && counts.at_barrier == counts.running) release_barrier(state, block);
}

void retire(State& state, ThreadIndex index) {
  --state.totals.live;
  Block& block = state.edit_block(state.block_of(index));
  if (--block.live != 0) return;
  block.cache.clear();
  tell_block_finished(state, index);
}

}  // namespace warpbox::plain
