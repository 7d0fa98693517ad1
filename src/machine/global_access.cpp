#include "machine/global_access.h"

#include <algorithm>
#include <cstring>

#include "machine/atomics.h"
#include "machine/memory_access.h"

namespace warpbox::machine {
namespace {

using ptx::Op;
using ptx::Order;

constexpr unsigned kStoreDelayBits = 12;
constexpr std::size_t kMostHeldStores = 16;

/// The offset in its allocation of a line's first byte. It wraps below zero at a ragged start.
std::uint64_t line_start(const Allocation& allocation, std::uint64_t line) {
  return line * kLineBytes - allocation.physical;
}

// Completes the queue's last request, once its visits and its event are there.
void enqueue(Sm& sm, Request& request) {
  request.end_visit = static_cast<std::uint32_t>(sm.queue.visits.size());
  request.events_before = sm.log.size();
  request.seat = static_cast<std::uint32_t>(request.warp->block - sm.blocks.data());
  request.warp->expect(request.fills, request.not_before);
  request.warp->unserved |= request.fills;
}

Request& new_request(const Issue& issue, RequestKind kind, Scoreboard fills) {
  Request& request = issue.sm.queue.requests.emplace_back();
  request.kind = kind;
  request.pc = issue.pc;
  request.warp = &issue.warp;
  request.cycle = issue.now;
  request.fills = fills;
  request.first_visit = static_cast<std::uint32_t>(issue.sm.queue.visits.size());
  return request;
}

void add_visit(Sm& sm, const LineAccess& line, std::uint8_t sectors,
               L1Cache::Line* filling = nullptr) {
  QueuedVisit& queued = sm.queue.visits.emplace_back();
  queued.visit.line = line.line;
  queued.visit.sectors = sectors;
  queued.visit.reads = true;
  queued.filling = filling;
}

// When an answer can be back at the earliest, given the SM's pipe and its path to L2.
std::uint64_t cross_link(Issue& issue, std::uint64_t last_pass, unsigned sectors) {
  const Profile& profile = *issue.launch().profile;
  double& free_at = issue.sm.link_free;
  free_at = std::max(free_at, static_cast<double>(issue.turn_start)) +
            static_cast<double>(sectors * kSectorBytes) / profile.sm_bytes_per_cycle;
  return std::max(last_pass, static_cast<std::uint64_t>(free_at)) + profile.l2_latency;
}

void add_visits(Sm& sm, const ptx::Instruction& instruction, const Transfer& transfer,
                const LineAccesses& lines) {
  const bool atomic = instruction.op == Op::Atomic;
  const bool merged = atomic && merged_by_compiler(*sm.launch, instruction);
  for (const LineAccess& line : lines) {
    add_visit(sm, line, line.sectors);
    LineVisit& visit = sm.queue.visits.back().visit;
    visit.reads = instruction.op != Op::Store;
    visit.writes = instruction.op != Op::Load;
    if (merged) {
      visit.atomic_steps = 1;
    } else if (atomic) {
      visit.atomic_steps = static_cast<std::uint8_t>(
          atomic_steps(transfer.footprint, line, transfer.allocation->physical));
    }

    if (visit.writes || instruction.order != Order::Weak) sm.queue.claim(line.line);
  }
}

template <class Predicate>
void release_stores(Sm& sm, Predicate is_due) {
  std::erase_if(sm.queue.held, [&](const HeldStore& store) {
    if (!is_due(store)) return false;
    Request& request = sm.queue.requests.emplace_back(store.request);
    request.first_visit = static_cast<std::uint32_t>(sm.queue.visits.size());
    request.transfer = sm.queue.add_transfer();
    request.cycle = std::min(store.until, sm.launch->epoch_end);
    sm.queue.transfer(request.transfer) = store.transfer;
    LineAccesses lines;
    coalesce(store.transfer.footprint, store.transfer.allocation->physical, lines);
    add_visits(sm, sm.launch->program->code[request.pc], store.transfer, lines);
    --request.warp->block->held_stores;
    enqueue(sm, request);
    return true;
  });
}

void release_all_stores(Sm& sm) {
  release_stores(sm, [](const HeldStore&) { return true; });
}

void release_stores_near(Sm& sm, const Allocation& allocation, const Footprint& footprint) {
  release_stores(sm, [&](const HeldStore& store) {
    const Footprint& held = store.transfer.footprint;
    return store.transfer.allocation == &allocation &&
           held.first_byte() < footprint.last_byte() + kLineBytes &&
           footprint.first_byte() < held.last_byte() + kLineBytes;
  });
}

void fill_sectors(const Allocation& allocation, std::uint64_t line, unsigned sectors,
                  std::byte* data) {
  const auto start = static_cast<std::int64_t>(line_start(allocation, line));
  const auto size = static_cast<std::int64_t>(allocation.size);
  if (sectors == 15 && start >= 0 && start + kLineBytes <= size) {
    // For the host's own cache: other warps will most likely want what follows.
    __builtin_prefetch(allocation.data + std::min(start + kLineBytes, size));
    __builtin_prefetch(allocation.data + std::min(start + 4 * kLineBytes, size));
    __builtin_prefetch(allocation.data + std::min(start + 4 * kLineBytes + 64, size));
    std::memcpy(data, allocation.data + start, kLineBytes);
    return;
  }
  for (const unsigned sector : EachLane{sectors}) {
    const std::int64_t from = std::max<std::int64_t>(start + sector * kSectorBytes, 0);
    const std::int64_t to = std::min<std::int64_t>(start + (sector + 1) * kSectorBytes, size);
    std::memcpy(data + (from - start), allocation.data + from, to - from);
  }
}

LaneMask lanes_in(const Footprint& footprint, const Allocation& allocation, LaneMask lanes,
                  unsigned sectors) {
  LaneMask result = 0;
  for (const unsigned lane : EachLane{lanes}) {
    const unsigned sector =
        (allocation.physical + footprint.offset(lane)) % kLineBytes / kSectorBytes;
    result |= (sectors >> sector & 1) << lane;
  }
  return result;
}

LaneMask stale_lanes(const Footprint& footprint, const Allocation& allocation, LaneMask lanes,
                     const std::byte* packet) {
  LaneMask stale = 0;
  for (const unsigned lane : EachLane{lanes}) {
    if (std::memcmp(packet + lane * footprint.bytes, allocation.data + footprint.offset(lane),
                    footprint.bytes) != 0) {
      stale |= 1U << lane;
    }
  }
  return stale;
}

// Whether a plain load has to get in line. A line that hits is safe only if nothing in this same
// load can evict it first.
bool must_queue(Sm& sm, const LineAccesses& lines, bool use_l1) {
  bool claimed = false, misses = !use_l1;
  for (const LineAccess& line : lines) claimed |= sm.queue.claimed(line.line);
  if (!claimed) return false;
  for (const LineAccess& line : lines) {
    const L1Cache::Line* cached = sm.l1.find(line.line);
    misses |= cached == nullptr || (line.sectors & ~cached->sectors) != 0;
  }
  return misses;
}

struct PlainLoad {
  Packet packet;
  LaneMask from_l1 = 0, stale = 0;
  unsigned missed_sectors = 0;
  std::uint64_t ready = 0;
};

void load_line(Issue& issue, const Allocation& allocation, const Footprint& footprint,
               const LineAccess& access, PlainLoad& load) {
  Sm& sm = issue.sm;
  L1Cache::Line& line = sm.l1.use(access.line);
  const auto missing = static_cast<std::uint8_t>(access.sectors & ~line.sectors);
  if (missing != 0) fill_sectors(allocation, access.line, missing, sm.l1.data(line));
  gather(footprint, access.lanes, sm.l1.data(line), line_start(allocation, access.line),
         load.packet.data());

  const bool find_stale = issue.launch().find_stale || issue.launch().probing;
  if (missing != access.sectors && (find_stale || issue.launch().interests.values)) {
    const LaneMask hits =
        missing == 0 ? access.lanes : lanes_in(footprint, allocation, access.lanes, line.sectors);
    load.from_l1 |= hits;
    // With the SM's own store on its way, it is L2 that is behind.
    if (find_stale && !sm.queue.claimed(access.line)) {
      load.stale |= stale_lanes(footprint, allocation, hits, load.packet.data());
    }
  }
  line.sectors |= missing;
  line.fill_queued |= missing != 0;
  if (line.fill_queued) add_visit(sm, access, missing, &line);
  load.ready = std::max(load.ready, line.arrives);
  load.missed_sectors += count_sectors(missing);
  sm.stats.l1_hits += count_sectors(access.sectors & ~missing);
  sm.stats.l1_misses += count_sectors(missing);
}

void load_now(Issue& issue, const Allocation& allocation, const Footprint& footprint,
              const LineAccesses& lines, bool use_l1) {
  const ptx::Instruction& instruction = issue.instruction();
  const LaunchContext& launch = issue.launch();
  Sm& sm = issue.sm;
  const std::uint64_t last_pass = use_memory_pipe(issue, lines.count);
  Request& request = new_request(issue, RequestKind::Miss, issue.step().fills);

  PlainLoad load;
  for (const LineAccess& line : lines) {
    if (use_l1) {
      load_line(issue, allocation, footprint, line, load);
    } else {
      add_visit(sm, line, line.sectors);
      load.missed_sectors += count_sectors(line.sectors);
    }
  }
  if (!use_l1) gather(footprint, footprint.lanes, allocation.data, 0, load.packet.data());
  unpack(instruction, issue.lanes, load.packet.data());

  if (launch.interests.accesses) {
    EventLog::Event& access = log_access(issue, footprint, &allocation);
    access.from_l1 = load.from_l1;
    access.stale = load.stale;
    if (launch.interests.values) {
      log_values(instruction, footprint.lanes, load.packet.data(),
                 sm.log.values(sm.log.add_values(instruction)));
    }
  }
  auto& last_read = issue.warp.watch.last_read;
  if (load.stale != 0 && last_read && last_read->pc == issue.pc) last_read->stale = true;

  request.not_before = std::max(load.ready, last_pass + launch.profile->l1_latency);
  if (load.missed_sectors != 0) {
    request.not_before =
        std::max(request.not_before, cross_link(issue, last_pass, load.missed_sectors));
  }
  if (sm.queue.visits.size() == request.first_visit) {
    issue.warp.expect(request.fills, request.not_before);
    sm.queue.requests.pop_back();  // L1 had it all.
  } else {
    enqueue(sm, request);
  }
}

// A store patches L1. Anything else that goes to L2 may bring back something newer than L1 has.
void update_l1(Sm& sm, Op op, Transfer& transfer, const LineAccesses& lines) {
  for (const LineAccess& access : lines) {
    L1Cache::Line* line = sm.l1.find(access.line);
    if (line == nullptr) continue;
    if (op == Op::Store) {
      scatter(transfer.footprint, access.lanes, sm.l1.data(*line),
              line_start(*transfer.allocation, access.line), transfer.packet.data());
    } else {
      line->sectors &= ~access.sectors;
    }
  }
}

bool holds_back(Sm& sm, const ptx::Instruction& instruction) {
  // Observers hear of a store when it is made. With fences about they must know exactly which
  // volatile store a read has seen, so there those are never late.
  const bool may_wait = instruction.order == Order::Weak || !sm.launch->has_fences;
  return sm.launch->schedule == Schedule::Random && instruction.op == Op::Store && may_wait &&
         sm.queue.held.size() < kMostHeldStores && sm.random.one_in(2);
}

void send_to_l2(Issue& issue, Allocation& allocation, const Footprint& footprint,
                const LineAccesses& lines, unsigned sectors) {
  const ptx::Instruction& instruction = issue.instruction();
  Sm& sm = issue.sm;
  const std::uint64_t last_pass = use_memory_pipe(issue, lines.count);
  const bool acquires =
      instruction.order == Order::Acquire || instruction.order == Order::AcquireRelease;
  RequestKind kind = instruction.op == Op::Load ? RequestKind::Load : RequestKind::Store;
  if (instruction.op == Op::Atomic) kind = RequestKind::Atomic;
  Request& request = new_request(issue, kind, issue.step().fills | (acquires ? kHoldEntry : 0));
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

  if (holds_back(sm, instruction)) {
    ++issue.warp.block->held_stores;
    sm.queue.held.push_back({issue.now + sm.random.delay(kStoreDelayBits), request, transfer});
    sm.queue.requests.pop_back();
    return;
  }
  add_visits(sm, instruction, transfer, lines);
  enqueue(sm, request);
}

}  // namespace

void access_global(Issue& issue, Allocation& allocation, const Footprint& footprint) {
  const ptx::Instruction& instruction = issue.instruction();
  Sm& sm = issue.sm;
  if (!sm.queue.held.empty()) {
    const bool releases =
        instruction.order == Order::Release || instruction.order == Order::AcquireRelease;
    if (releases) release_all_stores(sm);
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
    if (!must_queue(sm, lines, use_l1))
      return load_now(issue, allocation, footprint, lines, use_l1);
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

void release_due_stores(Sm& sm, std::uint64_t end) {
  release_stores(sm, [&](const HeldStore& store) { return store.until < end; });
  for (const HeldStore& store : sm.queue.held) sm.next_wake = std::min(sm.next_wake, store.until);
}

}  // namespace warpbox::machine
