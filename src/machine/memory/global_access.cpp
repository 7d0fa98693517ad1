#include "machine/memory/global_access.h"

#include "machine/memory/atomics.h"
#include "machine/memory/memory_access.h"
#include "machine/memory/plain_load.h"
#include "machine/schedule/held_stores.h"
#include "machine/timing/requests.h"

namespace warpbox::machine {
namespace {

using ptx::Op;
using ptx::Order;

// A store patches L1. Anything else that goes to L2 may bring back something newer than L1 has.
void update_l1(Sm& sm, Op op, Transfer& transfer, const LineAccesses& lines) {
  for (const LineAccess& access : lines) {
    L1Cache::Line* line = sm.l1.find(access.line);
    if (line == nullptr) continue;
    if (op == Op::Store) {
      scatter(transfer.footprint, access.lanes, sm.l1.data(*line),
              transfer.allocation->line_start(access.line), transfer.packet.data());
    } else {
      line->sectors &= ~access.sectors;
    }
  }
}

void send_to_l2(Issue& issue, Allocation& allocation, const Footprint& footprint,
                const LineAccesses& lines, unsigned sectors) {
  const ptx::Instruction& instruction = issue.instruction();
  Sm& sm = issue.sm;
  const std::uint64_t last_pass = use_memory_pipe(issue, lines.count);
  RequestKind kind = instruction.op == Op::Load ? RequestKind::Load : RequestKind::Store;
  if (instruction.op == Op::Atomic) kind = RequestKind::Atomic;
  Request& request =
      new_request(issue, kind, issue.step().fills | (instruction.acquires() ? kHoldEntry : 0));
  request.not_before = cross_link(issue, last_pass, sectors);
  request.target = allocation.data + footprint.anchor;
  request.transfer = sm.queue.add_transfer();

  Transfer& transfer = sm.queue.transfer(request.transfer);
  transfer.lanes = issue.lanes;
  transfer.allocation = &allocation;
  transfer.footprint = footprint;
  if (kind == RequestKind::Store) pack(instruction, issue.lanes, transfer.packet.data());
  if (kind == RequestKind::Atomic) pack_operands(instruction, issue.lanes, transfer.packet.data());
  issue.warp.data_in_flight |= instruction.dst_count != 0;
  update_l1(sm, instruction.op, transfer, lines);

  if (issue.launch().interests.accesses) log_access(issue, footprint, &allocation);
  if (issue.launch().interests.values) {
    transfer.values = sm.log.add_values(instruction);
    if (kind == RequestKind::Store) {
      log_values(instruction, footprint.lanes, transfer.packet.data(),
                 sm.log.values(transfer.values));
    }
  }

  if (hold_back(issue, transfer)) return;
  add_visits(sm, instruction, transfer, lines);
  enqueue(sm, request);
}

}  // namespace

void access_global(Issue& issue, Allocation& allocation, const Footprint& footprint) {
  const ptx::Instruction& instruction = issue.instruction();
  Sm& sm = issue.sm;
  if (!sm.queue.held.empty()) {
    if (instruction.releases()) release_all_stores(sm);
    release_stores_near(sm, allocation, footprint);
  }

  sm.l1.prefetch((allocation.physical + footprint.anchor) / kLineBytes);
  if (instruction.op == Op::Load) {
    __builtin_prefetch(allocation.data + footprint.anchor);
    __builtin_prefetch(allocation.data + footprint.last_byte());
  }
  LineAccesses lines;
  coalesce(footprint, allocation.physical, lines);
  unsigned sectors = 0;
  for (const LineAccess& line : lines) sectors += count_sectors(line.sectors);
  if (instruction.op == Op::Atomic) {
    sm.stats.atomics += std::popcount(footprint.lanes);
  } else {
    ++(instruction.op == Op::Load ? sm.stats.global_loads : sm.stats.global_stores);
    sm.stats.sectors += sectors;
  }

  if (instruction.op == Op::Load && instruction.order == Order::Weak) {
    const bool use_l1 = issue.launch().use_l1 && !instruction.bypass_l1;
    if (!must_queue(sm, lines, use_l1)) {
      return load_now(issue, allocation, footprint, lines, use_l1);
    }
    if (use_l1) sm.stats.l1_misses += sectors;
  }
  send_to_l2(issue, allocation, footprint, lines, sectors);
}

void fence(Issue& issue) {
  const ptx::Scope scope = issue.instruction().scope;
  Sm& sm = issue.sm;
  if (issue.launch().interests.accesses) {
    sm.log.add(EventLog::Kind::Fence, issue.warp.id, issue.now, issue.lanes.active,
               static_cast<std::uint32_t>(scope));
  }
  // A block's threads share one L1 and one queue, so they already agree on the order of things.
  if (scope == ptx::Scope::Block) return;
  release_all_stores(sm);
  Request& request = new_request(issue, RequestKind::Fence, kHoldEntry);
  request.not_before = issue.now + issue.launch().profile->l2_latency;
  enqueue(sm, request);
}

void request_service(Issue& issue) {
  Sm& sm = issue.sm;
  release_all_stores(sm);
  Request& request = new_request(issue, RequestKind::Service, kHoldEntry);
  request.not_before = issue.now + issue.launch().profile->dram_latency;
  request.transfer = sm.queue.add_transfer();
  sm.queue.transfer(request.transfer).lanes = issue.lanes;
  enqueue(sm, request);
}

}  // namespace warpbox::machine
