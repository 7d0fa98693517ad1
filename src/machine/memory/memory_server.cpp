#include "machine/memory/memory_server.h"

#include <algorithm>
#include <numeric>

#include "machine/memory/atomics.h"
#include "machine/memory/memory_access.h"

namespace warpbox::machine {
namespace {

constexpr std::size_t kLookAhead = 8;
constexpr std::size_t kRequestsWorthSharing = 64;

// What other cores have written is slow to reach, so it is asked for ahead of time.
void prefetch_data(Sm& sm, const Request& request) {
  if (request.target == nullptr) return;
  sm.queue.transfer(request.transfer).prefetch<false>();
  __builtin_prefetch(request.target, 1);
  __builtin_prefetch(request.target + 64, 1);
}

void before_write(GlobalMemory& memory, const Transfer& transfer) {
  const Footprint& footprint = transfer.footprint;
  if (footprint.last_byte() - footprint.first_byte() < 4096) {
    return memory.before_write(*transfer.allocation, footprint.first_byte(), footprint.last_byte());
  }
  for (const unsigned lane : EachLane{footprint.lanes}) {
    const std::uint64_t offset = footprint.offset(lane);
    memory.before_write(*transfer.allocation, offset, offset + footprint.bytes - 1);
  }
}

bool empties_l1(const ptx::Instruction& instruction) {
  return instruction.op == ptx::Op::Fence ||
         (instruction.acquires() && instruction.scope != ptx::Scope::Block);
}

void take_effect(Services& services, Sm& sm, const Request& request) {
  const LaunchContext& launch = *sm.launch;
  const ptx::Instruction& instruction = *launch.steps[request.pc].instruction;
  if (empties_l1(instruction)) sm.l1.drop_all();
  if (request.kind == RequestKind::Fence) return;
  Transfer& transfer = sm.queue.transfer(request.transfer);
  if (request.kind == RequestKind::Service) {
    return serve_call(services, sm, request, transfer.lanes);
  }

  const Footprint& footprint = transfer.footprint;
  std::byte* memory = transfer.allocation->data;
  if (request.kind != RequestKind::Load) before_write(*launch.memory, transfer);
  if (request.kind == RequestKind::Store) {
    if (launch.probing) sm.progressed |= would_change(footprint, memory, transfer.packet.data());
    return scatter(footprint, footprint.lanes, memory, 0, transfer.packet.data());
  }

  std::uint64_t* values = launch.interests.values ? sm.log.values(transfer.values) : nullptr;
  Packet spare;
  std::byte* result = landing_place(instruction, transfer.lanes, spare);
  if (request.kind == RequestKind::Load) {
    gather(footprint, footprint.lanes, memory, 0, result);
  } else {
    sm.progressed |= apply_atomic(instruction, footprint, true, memory, transfer.packet.data(),
                                  result, values != nullptr ? values + kWarpSize : nullptr);
  }
  unpack(instruction, transfer.lanes, result);
  if (values != nullptr) log_values(instruction, footprint.lanes, result, values);
}

}  // namespace

// A counting sort: an epoch has few cycles and many requests.
void MemoryServer::sort_requests(std::span<Sm* const> sms, const LaunchContext& launch) {
  std::size_t total = 0, senders = 0;
  for (const Sm* sm : sms) {
    total += sm->queue.requests.size();
    senders += sm->queue.requests.empty() ? 0 : 1;
  }
  order_.resize(total);
  if (total == 0) return;

  const std::uint64_t start = launch.epoch_start;
  const auto bucket = [=](const Request& request) {
    return senders == 1 ? 0 : request.cycle - start;
  };
  starts_.assign((senders == 1 ? 1 : launch.epoch_end - start) + 1, 0);
  for (const Sm* sm : sms) {
    for (const Request& request : sm->queue.requests) ++starts_[bucket(request) + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  auto index = static_cast<std::uint16_t>(random_.below(sms.size()));  // Who wins a tie.
  for (std::size_t left = sms.size(); left != 0; --left) {
    std::uint32_t place = 0;
    for (const Request& request : sms[index]->queue.requests) {
      order_[starts_[bucket(request)]++] = {index, request.kind, place++, request.events_before};
    }
    if (++index == sms.size()) index = 0;
  }
}

void MemoryServer::apply_requests(std::span<Sm* const> sms) {
  for (const Sm* sm : sms) {
    for (const Request& request : sm->queue.requests) __builtin_prefetch(&request);
  }
  const std::span<const Turn> order = order_;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i + kLookAhead < order.size() && order[i + kLookAhead].kind != RequestKind::Miss) {
      Sm& later = *sms[order[i + kLookAhead].sm];
      prefetch_data(later, later.queue.requests[order[i + kLookAhead].request]);
    }
    if (order[i].kind == RequestKind::Miss) continue;
    Sm& sm = *sms[order[i].sm];
    take_effect(services_, sm, sm.queue.requests[order[i].request]);
  }
}

void MemoryServer::time_requests(std::span<Sm* const> sms, std::uint64_t epoch_end) {
  for (const Sm* sm : sms) {
    for (const QueuedVisit& visit : sm->queue.visits) __builtin_prefetch(&visit, 1);
    for (const Block& block : sm->blocks) __builtin_prefetch(&block.ends_at, 1);
  }
  for (const Turn& turn : order_) {
    Sm& sm = *sms[turn.sm];
    Request& request = sm.queue.requests[turn.request];
    if (turn.kind == RequestKind::Fence) {
      request.not_before = std::max(request.not_before, sm.quiet_at);
    }
    std::uint64_t done = std::max(request.not_before, epoch_end);
    for (std::uint32_t i = request.first_visit; i < request.end_visit; ++i) {
      QueuedVisit& queued = sm.queue.visits[i];
      if (queued.visit.sectors == 0) continue;
      queued.done = l2_.visit(queued.visit, request.cycle, counters_);
      done = std::max(done, queued.done);
    }
    Block& block = sm.blocks[request.seat];
    block.ends_at = std::max(block.ends_at, done);
    sm.quiet_at = std::max(sm.quiet_at, done);
    sm.next_wake = std::min(sm.next_wake, done);
  }
}

const std::vector<Turn>& MemoryServer::serve(std::span<Sm* const> sms,
                                             const LaunchContext& launch) {
  sort_requests(sms, launch);
  if (order_.size() >= kRequestsWorthSharing) {
    // This thread has just read the requests, and deals blocks next: the timing suits it best.
    pool_.run(
        1, [&](std::size_t) { apply_requests(sms); },
        [&] { time_requests(sms, launch.epoch_end); });
  } else {
    time_requests(sms, launch.epoch_end);
    apply_requests(sms);
  }
  return order_;
}

}  // namespace warpbox::machine
