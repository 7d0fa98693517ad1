#include "machine/memory_server.h"

#include <algorithm>
#include <numeric>

#include "machine/atomics.h"
#include "machine/memory_access.h"

namespace warpbox::machine {
namespace {

constexpr std::size_t kLookAhead = 6;

void prefetch(Sm& sm, std::uint32_t index) {
  const Request& request = sm.queue.requests[index];
  __builtin_prefetch(sm.queue.visits.data() + request.first_visit, 1);
  if (request.target == nullptr) return;
  const Transfer& transfer = sm.queue.transfer(request.transfer);
  for (std::size_t at = 0; at < offsetof(Transfer, packet) + kLineBytes; at += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(&transfer) + at);
  }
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
  const bool acquires =
      instruction.order == ptx::Order::Acquire || instruction.order == ptx::Order::AcquireRelease;
  return instruction.op == ptx::Op::Fence || (acquires && instruction.scope != ptx::Scope::Block);
}

}  // namespace

// A counting sort: an epoch has few cycles and many requests.
void MemoryServer::sort_requests(std::span<Sm* const> sms, std::uint64_t epoch_start,
                                 std::uint64_t epoch_end) {
  std::size_t total = 0, senders = 0;
  for (Sm* sm : sms) {
    std::uint64_t cycle = epoch_start;
    for (Request& request : sm->queue.requests) {
      request.cycle = cycle = std::clamp(request.cycle, cycle, epoch_end - 1);
    }
    total += sm->queue.requests.size();
    senders += sm->queue.requests.empty() ? 0 : 1;
  }
  order_.resize(total);
  if (total == 0) return;

  const std::uint64_t cycles = senders == 1 ? 1 : epoch_end - epoch_start;
  const auto bucket = [&](const Request& request) {
    return senders == 1 ? 0 : request.cycle - epoch_start;
  };
  starts_.assign(cycles + 1, 0);
  for (const Sm* sm : sms) {
    for (const Request& request : sm->queue.requests) ++starts_[bucket(request) + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  auto index = static_cast<std::uint32_t>(random_.below(sms.size()));  // Who wins a tie.
  for (std::size_t left = sms.size(); left != 0; --left) {
    const std::vector<Request>& requests = sms[index]->queue.requests;
    for (std::uint32_t i = 0; i < requests.size(); ++i) {
      order_[starts_[bucket(requests[i])]++] = {index, i, requests[i].events_before};
    }
    if (++index == sms.size()) index = 0;
  }
}

void MemoryServer::take_effect(Sm& sm, const Request& request) {
  const LaunchContext& launch = *sm.launch;
  const ptx::Instruction& instruction = launch.program->code[request.pc];
  if (empties_l1(instruction)) sm.l1.drop_all();
  if (request.kind == RequestKind::Fence) return;
  Transfer& transfer = sm.queue.transfer(request.transfer);
  if (request.kind == RequestKind::Service)
    return serve_call(services_, sm, request, transfer.lanes);

  const Footprint& footprint = transfer.footprint;
  std::byte* memory = transfer.allocation->data;
  if (request.kind != RequestKind::Load) before_write(*launch.memory, transfer);
  if (request.kind == RequestKind::Store) {
    sm.progressed |= launch.probing && would_change(footprint, memory, transfer.packet.data());
    return scatter(footprint, footprint.lanes, memory, 0, transfer.packet.data());
  }

  std::uint64_t* values = launch.interests.values ? sm.log.values(transfer.values) : nullptr;
  Packet result;
  if (request.kind == RequestKind::Load) {
    gather(footprint, footprint.lanes, memory, 0, result.data());
  } else {
    sm.progressed |= apply_atomic(instruction, footprint, true, memory, transfer.packet.data(),
                                  result.data(), values != nullptr ? values + kWarpSize : nullptr);
  }
  unpack(instruction, transfer.lanes, result.data());
  if (values != nullptr) log_values(instruction, footprint.lanes, result.data(), values);
}

std::uint64_t MemoryServer::finish_time(Sm& sm, const Request& request) {
  std::uint64_t done = request.not_before;
  if (request.kind == RequestKind::Fence) return std::max(done, sm.quiet_at);
  for (std::uint32_t i = request.first_visit; i < request.end_visit; ++i) {
    QueuedVisit& queued = sm.queue.visits[i];
    if (queued.visit.sectors != 0) queued.done = l2_.visit(queued.visit, request.cycle, sm.stats);
    done = std::max(done, queued.done);
  }
  return done;
}

const std::vector<Turn>& MemoryServer::serve(std::span<Sm* const> sms, std::uint64_t epoch_start,
                                             std::uint64_t epoch_end) {
  sort_requests(sms, epoch_start, epoch_end);
  for (std::size_t i = 0; i < order_.size(); ++i) {
    // What other cores have written is slow to reach, so ask for it ahead of time.
    if (i + kLookAhead < order_.size())
      prefetch(*sms[order_[i + kLookAhead].sm], order_[i + kLookAhead].request);
    Sm& sm = *sms[order_[i].sm];
    Request& request = sm.queue.requests[order_[i].request];
    if (request.kind != RequestKind::Miss) take_effect(sm, request);
    const std::uint64_t done = request.not_before = std::max(finish_time(sm, request), epoch_end);
    Block& block = sm.blocks[request.seat];
    block.ends_at = std::max(block.ends_at, done);
    sm.quiet_at = std::max(sm.quiet_at, done);
    sm.next_wake = std::min(sm.next_wake, done);
    sm.queue.served = true;
  }
  return order_;
}

}  // namespace warpbox::machine
