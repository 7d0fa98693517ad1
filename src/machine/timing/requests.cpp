#include "machine/timing/requests.h"

#include <algorithm>

#include "machine/memory/atomics.h"
#include "machine/timing/warp_scheduler.h"

namespace warpbox::machine {
namespace {

// When the request is done. The L1 lines that it fills learn when they arrive.
std::uint64_t settle(RequestQueue& queue, const Request& request) {
  std::uint64_t done = std::max(request.not_before, queue.served_at);
  for (std::uint32_t i = request.first_visit; i < request.end_visit; ++i) {
    const auto& [visit, filling, answered_at] = queue.visits[i];
    done = std::max(done, answered_at);
    if (filling == nullptr || filling->address != visit.line) continue;
    // A hit on a line that is still on its way waits for the load that asked for it.
    filling->arrives = std::max(filling->arrives, answered_at);
    filling->fill_queued = false;
    done = std::max(done, filling->arrives);
  }
  return done;
}

}  // namespace

Request& new_request(const Issue& issue, RequestKind kind, Scoreboard fills) {
  RequestQueue& queue = issue.sm.queue;
  return queue.requests.emplace_back(
      Request{.kind = kind,
              .pc = issue.pc,
              .warp = &issue.warp,
              .cycle = issue.now,
              .fills = fills,
              .first_visit = static_cast<std::uint32_t>(queue.visits.size())});
}

LineVisit& add_visit(Sm& sm, std::uint64_t line, std::uint8_t sectors, L1Cache::Line* filling) {
  return sm.queue.visits.emplace_back(QueuedVisit{sm.launch->l2->locate(line, sectors), filling})
      .visit;
}

void add_visits(Sm& sm, const ptx::Instruction& instruction, const Transfer& transfer,
                const LineAccesses& lines) {
  const bool atomic = instruction.op == ptx::Op::Atomic;
  const bool merged = atomic && merged_by_compiler(*sm.launch, instruction);
  for (const LineAccess& line : lines) {
    LineVisit& visit = add_visit(sm, line.line, line.sectors);
    visit.reads = instruction.op != ptx::Op::Store;
    visit.writes = instruction.op != ptx::Op::Load;
    if (merged) {
      visit.atomic_steps = 1;
    } else if (atomic) {
      visit.atomic_steps = static_cast<std::uint8_t>(
          atomic_steps(transfer.footprint, line, transfer.allocation->physical));
    }
    if (visit.writes || instruction.order != ptx::Order::Weak) sm.queue.claim(line.line);
  }
}

std::uint64_t cross_link(Issue& issue, std::uint64_t last_pass, unsigned sectors) {
  const Profile& profile = *issue.launch().profile;
  double& free_at = issue.sm.link_free;
  free_at = std::max(free_at, to_double(issue.turn_start)) +
            static_cast<double>(sectors * kSectorBytes) / profile.sm_bytes_per_cycle;
  return std::max(last_pass, to_cycle(free_at)) + profile.l2_latency;
}

void enqueue(Sm& sm, Request& request) {
  // Turns overlap in time and overrun the epoch, but the queue keeps its order.
  sm.queue.last_cycle = request.cycle =
      std::min(std::max({request.cycle, sm.queue.last_cycle, sm.launch->epoch_start}),
               sm.launch->epoch_end - 1);
  sm.queue.served_at = sm.launch->epoch_end;
  request.end_visit = static_cast<std::uint32_t>(sm.queue.visits.size());
  request.events_before = sm.log.size();
  request.seat = request.warp->seat;
  request.warp->expect(request.fills, request.not_before);
  request.warp->unserved |= request.fills;
}

void complete_requests(Sm& sm) {
  if (sm.queue.requests.empty()) return;
  // Other cores have had these, and this epoch's requests will be written over them.
  for (const Request& request : sm.queue.requests) __builtin_prefetch(&request, 1);
  for (const QueuedVisit& visit : sm.queue.visits) __builtin_prefetch(&visit, 1);
  for (const Request& request : sm.queue.requests) {
    const std::uint64_t done = settle(sm.queue, request);
    Warp& warp = *request.warp;
    warp.expect(request.fills, done);
    warp.unserved = 0;
    warp.data_in_flight = false;
    if (done > warp.requests_done_at) warp.slowest_pc = request.pc;
    warp.requests_done_at = std::max(warp.requests_done_at, done);
  }
  sm.queue.clear();

  for (Warp* warp : sm.awaiting) {
    warp->pending &= ~warp->awaited;
    wake(sm, *warp, warp->ready_time(warp->awaited));
  }
  sm.awaiting.clear();
}

}  // namespace warpbox::machine
