#include "machine/schedule/held_accesses.h"

#include <algorithm>
#include <utility>

#include "machine/memory/atomics.h"
#include "machine/memory/global_access.h"
#include "machine/memory/memory_access.h"
#include "machine/memory/shared_access.h"
#include "machine/schedule/policy.h"
#include "machine/timing/memory_costs.h"
#include "machine/timing/requests.h"

namespace warpbox::machine {
namespace {

using ptx::Op;

// Every access looks through the SM's list, and no one warp should fill it.
constexpr std::size_t kMostHeldBySm = 64;
constexpr std::ptrdiff_t kMostHeldByWarp = 8;

bool is_own(const HeldAccess& held, const Warp& warp) { return held.request.warp == &warp; }
bool is_of_block(const HeldAccess& held, const Warp& warp) {
  return held.request.warp->block == warp.block;
}
// Whether it is earlier than what the warp does next, by program order or by publication.
bool is_before(const HeldAccess& held, const Warp& warp) {
  return is_own(held, warp) || (held.published && is_of_block(held, warp));
}
bool can_be_published(const HeldAccess& held) {
  return held.payload->allocation != nullptr && held.instruction->op != Op::Load &&
         held.instruction->dst_count == 0;
}
bool touches(const HeldAccess& held, const Allocation* allocation, const Footprint& footprint) {
  return held.payload->allocation == allocation && overlap(held.payload->footprint, footprint);
}

void log_held(Sm& sm, const HeldAccess& held, EventLog::Kind kind, std::uint64_t cycle) {
  EventLog::Event& event = sm.log.add_access(held.request.warp->id, cycle, held.request.pc,
                                             held.payload->footprint, held.payload->allocation);
  event.kind = kind;
  event.shared_variable = static_cast<std::uint16_t>(held.shared_variable);
}

void log_with_values(Sm& sm, const HeldAccess& held, EventLog::Kind kind, std::uint64_t cycle) {
  log_held(sm, held, kind, cycle);
  if (sm.launch->interests.values) add_values(sm, *held.instruction, *held.payload);
}

// What observers hear, and when, is in events.h.
bool has_two_events(const Sm& sm, const ptx::Instruction& instruction) {
  return instruction.order != ptx::Order::Weak ||
         (instruction.op == Op::Load && sm.launch->interests.held_loads);
}

void tell_of_holding(Sm& sm, const HeldAccess& held, std::uint64_t cycle) {
  if (has_two_events(sm, *held.instruction)) {
    log_held(sm, held, EventLog::Kind::AccessHeld, cycle);
  } else if (held.instruction->op == Op::Store) {
    log_with_values(sm, held, EventLog::Kind::Access, cycle);
  }
}

void tell_of_letting_go(Sm& sm, const HeldAccess& held, std::uint64_t cycle) {
  if (has_two_events(sm, *held.instruction)) {
    log_with_values(sm, held, EventLog::Kind::AccessLetGo, cycle);
  } else if (held.instruction->op == Op::Load) {
    log_with_values(sm, held, EventLog::Kind::Access, cycle);
  }
}

void let_go(Sm& sm, HeldAccess& held, std::uint64_t cycle) {
  if (sm.launch->interests.accesses) tell_of_letting_go(sm, held, cycle);
  --held.request.warp->block->held_accesses;
  held.request.cycle = cycle;
  if (held.payload->allocation != nullptr) return send_late(sm, held.request, *held.payload);
  access_shared_late(sm, *held.request.warp->block, *held.instruction, *held.payload);
  if (held.request.fills != 0) enqueue(sm, resume_request(sm, held.request));
}

// The oldest goes first.
template <class Predicate>
void let_go_if(Sm& sm, std::uint64_t cycle, Predicate goes) {
  std::erase_if(sm.queue.held, [&](HeldAccess& held) {
    if (!goes(held)) return false;
    let_go(sm, held, std::min(cycle, held.until));
    return true;
  });
}

void let_go_all_before(const Issue& issue) {
  let_go_if(issue.sm, issue.now,
            [&](const HeldAccess& held) { return is_before(held, issue.warp); });
}

void publish(HeldAccess& held, std::uint64_t cycle) {
  held.published = true;
  held.until = cycle + held.delay;
}

void pass_block_fence(const Issue& issue) {
  const Warp& warp = issue.warp;
  std::vector<HeldAccess>& all = issue.sm.queue.held;
  // Another warp's access to the same bytes could from now on only come after ours. It is simpler
  // to let it come before.
  std::vector<const Payload*> ours;
  for (HeldAccess& held : all) {
    if (!is_own(held, warp) || held.published || !can_be_published(held)) continue;
    publish(held, issue.now);
    ours.push_back(held.payload.get());
  }
  let_go_if(issue.sm, issue.now, [&](const HeldAccess& held) {
    if (is_own(held, warp)) return !held.published;
    return is_of_block(held, warp) && std::ranges::any_of(ours, [&](const Payload* payload) {
             return touches(held, payload->allocation, payload->footprint);
           });
  });
}

void pass_barrier(const Issue& issue) {
  let_go_if(issue.sm, issue.now, [&](const HeldAccess& held) {
    return is_of_block(held, issue.warp) && !can_be_published(held);
  });
  for (HeldAccess& held : issue.sm.queue.held) {
    if (is_of_block(held, issue.warp) && !held.published) publish(held, issue.now);
  }
}

// Lanes that exit can be the last that a barrier or a __syncwarp was waiting for.
void before_lanes_stop(const Issue& issue, bool at_barrier) {
  const Warp& warp = issue.warp;
  const Block& block = *warp.block;
  const auto meets = [](const Group& group) { return group.wait == Wait::WarpSync; };
  if (!at_barrier && std::ranges::any_of(warp.groups, meets)) {
    let_go_if(issue.sm, issue.now, [&](const HeldAccess& held) { return is_own(held, warp); });
  }
  const bool are_last = block.arrived + std::popcount(issue.lanes.active) >= block.alive;
  if (are_last && (at_barrier || block.arrived != 0)) pass_barrier(issue);
}

// The time for which an access is held starts anew when the first later one passes it.
void make_way(const Issue& issue, const Allocation* allocation, const Footprint& footprint) {
  const ptx::Instruction& instruction = issue.instruction();
  if (instruction.releases()) return let_go_all_before(issue);
  let_go_if(issue.sm, issue.now, [&](HeldAccess& held) {
    if (!is_before(held, issue.warp)) return false;
    // Observers hear of a plain load only when it is let go, and must not think it protected.
    if (instruction.acquires() && held.instruction->is_plain_load()) return true;
    if (touches(held, allocation, footprint)) return true;
    if (!std::exchange(held.overtaken, true)) held.until = issue.now + held.delay;
    return false;
  });
}

// A held load is served by L2, so holding one that L1 could serve would hide that it is stale.
bool may_hold(const Issue& issue, const Allocation* allocation, const Footprint& footprint) {
  const std::vector<HeldAccess>& all = issue.sm.queue.held;
  if (!issue.planned().can_be_overtaken || all.size() >= kMostHeldBySm) return false;
  return allocation == nullptr || !issue.uses_l1() ||
         issue.sm.l1.find((allocation->physical + footprint.anchor) / kLineBytes) == nullptr;
}

bool warp_has_room(const Issue& issue) {
  return std::ranges::count_if(issue.sm.queue.held, [&](const HeldAccess& held) {
           return is_own(held, issue.warp);
         }) < kMostHeldByWarp;
}

// The SM's part of the cost is paid at once, as for any other access.
Request pay_for_held(Issue& issue, const Allocation* allocation, const Footprint& footprint) {
  if (allocation == nullptr) {
    charge_shared_access(issue, footprint);
    new_request(issue, RequestKind::Miss, issue.planned().fills);
  } else {
    LineAccesses lines;
    coalesce(footprint, allocation->physical, lines);
    start_access(issue, footprint, lines);
  }
  const Request request = issue.sm.queue.requests.back();
  issue.sm.queue.requests.pop_back();

  WarpTiming& timing = issue.warp.timing;
  timing.expect(request.fills, request.not_before);
  timing.unserved |= request.fills;
  timing.data_in_flight |= request.fills != 0;
  return request;
}

// Tries the atomic on a copy, in which each lane has a word of its own.
bool atomic_would_change(const ptx::Instruction& atomic, const Payload& payload,
                         const std::byte* memory) {
  Packet copy, old;
  gather(payload.footprint, payload.footprint.lanes, memory, 0, copy.data());
  Footprint apart{.lanes = payload.footprint.lanes, .bytes = payload.footprint.bytes};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    apart.delta[lane] = static_cast<std::int32_t>(lane * apart.bytes);
  }
  return apply_atomic(atomic, apart, payload.allocation != nullptr, copy.data(),
                      payload.packet.bytes.data(), old.data(), nullptr);
}

}  // namespace

bool hold_back(Issue& issue, Allocation* allocation, std::uint32_t shared_variable,
               const Footprint& footprint) {
  Sm& sm = issue.sm;
  if (issue.warp.block->held_accesses != 0) make_way(issue, allocation, footprint);
  if (!may_hold(issue, allocation, footprint)) return false;
  const std::optional<std::uint64_t> delay =
      sm.launch->schedule->access_delay(issue, allocation == nullptr);
  if (!delay || !warp_has_room(issue)) return false;

  HeldAccess held{.instruction = &issue.instruction(),
                  .request = pay_for_held(issue, allocation, footprint),
                  .payload = std::make_unique_for_overwrite<Payload>(),
                  .shared_variable = shared_variable,
                  .delay = *delay,
                  .until = issue.now + *delay};
  fill_payload(issue, allocation, footprint, *held.payload);
  if (sm.launch->interests.accesses) tell_of_holding(sm, held, issue.now);
  ++issue.warp.block->held_accesses;
  sm.queue.held.push_back(std::move(held));
  return true;
}

void let_go_before_sync(const Issue& issue) {
  const ptx::Instruction& instruction = issue.instruction();
  const Warp& warp = issue.warp;
  if (warp.block->held_accesses == 0) return;
  switch (instruction.op) {
    case Op::Fence:
      return instruction.scope == ptx::Scope::Block ? pass_block_fence(issue)
                                                    : let_go_all_before(issue);
    case Op::Service: return let_go_all_before(issue);
    case Op::WarpSync:
      return let_go_if(issue.sm, issue.now,
                       [&](const HeldAccess& held) { return is_own(held, warp); });
    case Op::Barrier: return before_lanes_stop(issue, true);
    default:
      if (instruction.op == Op::Exit || warp.groups[0].calls.empty()) {
        before_lanes_stop(issue, false);
      }
  }
}

// Once nobody is left to overtake an access, holding it would only waste time.
void let_go_due(Sm& sm, std::uint64_t end) {
  let_go_if(sm, end, [&](const HeldAccess& held) {
    const Warp& warp = *held.request.warp;
    const bool anybody_left = held.published ? warp.block->alive != 0 : warp.alive != 0;
    return held.until < end || (!held.overtaken && !anybody_left);
  });
  for (const HeldAccess& held : sm.queue.held) sm.next_wake = std::min(sm.next_wake, held.until);
}

bool holds_a_change(const Sm& sm) {
  return std::ranges::any_of(sm.queue.held, [](const HeldAccess& held) {
    const Payload& payload = *held.payload;
    const std::byte* memory = payload.allocation != nullptr
                                  ? payload.allocation->data
                                  : held.request.warp->block->shared.data();
    if (held.instruction->op == Op::Atomic) {
      return atomic_would_change(*held.instruction, payload, memory);
    }
    return held.instruction->op == Op::Store &&
           would_change(payload.footprint, memory, payload.packet.bytes.data());
  });
}

}  // namespace warpbox::machine
