#include "machine/memory/memory_access.h"

#include <algorithm>

#include "machine/memory/atomics.h"
#include "machine/memory/global_access.h"
#include "machine/memory/shared_access.h"
#include "machine/timing/warp_scheduler.h"
#include "ptx/addresses.h"

namespace warpbox::machine {
namespace {

using ptx::Op;
using ptx::Space;

constexpr std::uint64_t kMemoryQueueCycles = 32;
constexpr unsigned kAccessDelayBits = 10;
constexpr std::uint64_t kWidestPart = 1 << 29;

/// One allocation or variable, in the generic address space.
struct Object {
  Space space = Space::Generic;  ///< Generic if there is none.
  std::uint64_t base = 0, size = 0;
  std::uint64_t start = 0;  ///< Its offset in shared memory, or in a thread's stack.
  Allocation* allocation = nullptr;
  std::uint32_t shared_variable = 0;

  bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return address - base <= size && bytes <= size - (address - base);
  }
  bool read_only() const { return space == Space::Constant || space == Space::Parameter; }
};

Object global_object(Sm& sm, std::uint32_t pc, std::uint64_t address) {
  Allocation*& allocation = sm.recent_allocations[pc % sm.recent_allocations.size()];
  if (allocation == nullptr || allocation->freed || !allocation->holds(address, 1)) {
    allocation = sm.launch->memory->find(address);
    if (allocation == nullptr) return {};
  }
  return {allocation->kind == MemoryKind::Constant ? Space::Constant : Space::Global,
          allocation->base, allocation->size, 0, allocation};
}

Object object_at(Sm& sm, const Warp& warp, std::uint32_t pc, std::uint64_t address) {
  const LaunchContext& launch = *sm.launch;
  switch (address & ptx::kWindowMask) {
    case 0: return global_object(sm, pc, address);
    case ptx::kSharedWindow: {
      const std::uint64_t index = ((address - ptx::kSharedWindow) >> ptx::kSharedVariableBits) - 1;
      if (index >= launch.shared.size()) return {};
      const auto variable = static_cast<std::uint32_t>(index);
      return {Space::Shared,
              ptx::kSharedWindow + ptx::shared_address(variable),
              launch.shared[variable].size,
              launch.shared[variable].offset,
              nullptr,
              variable};
    }
    case ptx::kLocalWindow: {
      const ptx::LocalAddress local = ptx::split_local_address(address);
      if (local.start + local.size > warp.local_stride) return {};
      return {Space::Local, address - local.offset, local.size, local.start};
    }
    case ptx::kParameterWindow:
      return {Space::Parameter, ptx::kParameterWindow, launch.arguments.size()};
    default: return {};
  }
}

bool fits(const Object& object, const Footprint& footprint, Op op) {
  if (footprint.too_wide || !footprint.aligned ||
      !object.holds(footprint.anchor, footprint.bytes)) {
    return false;
  }
  const auto anchor = static_cast<std::int64_t>(footprint.anchor - object.base);
  const auto last = static_cast<std::int64_t>(object.size - footprint.bytes);
  return footprint.lowest >= -anchor && footprint.highest <= last - anchor &&
         (op == Op::Load || !object.read_only());
}

// Each lane has a stack of its own, so the same address means another place for each.
void access_local(Issue& issue, Footprint& footprint) {
  const ptx::Instruction& instruction = issue.instruction();
  Warp& warp = issue.warp;
  for (const unsigned lane : EachLane{footprint.lanes}) {
    footprint.delta[lane] += static_cast<std::int32_t>(lane * warp.local_stride);
  }
  footprint.regular = false;
  footprint.highest = footprint.lowest + 1;  // No two lanes share an address.

  Packet packet, old;
  if (instruction.op == Op::Store) {
    pack(instruction, issue.lanes, packet.data());
    issue.sm.progressed |=
        issue.launch().probing && would_change(footprint, warp.local.data(), packet.data());
    scatter(footprint, footprint.lanes, warp.local.data(), 0, packet.data());
    return;
  }
  if (instruction.op == Op::Load) {
    gather(footprint, footprint.lanes, warp.local.data(), 0, old.data());
  } else {
    pack_operands(instruction, issue.lanes, packet.data());
    issue.sm.progressed |= apply_atomic(instruction, footprint, false, warp.local.data(),
                                        packet.data(), old.data(), nullptr);
  }
  unpack(instruction, issue.lanes, old.data());
  warp.expect(issue.step().fills, issue.now + issue.launch().profile->shared_latency);
}

// The constant cache hands out one address at a time, to all lanes that want it.
void load_constant(Issue& issue, const Footprint& footprint, const Object& object) {
  const Profile& profile = *issue.launch().profile;
  Packet packet;
  gather(footprint, footprint.lanes,
         object.allocation != nullptr ? object.allocation->data : issue.launch().arguments.data(),
         0, packet.data());
  unpack(issue.instruction(), issue.lanes, packet.data());
  if (object.allocation != nullptr && issue.launch().interests.accesses) {
    log_access(issue, footprint, object.allocation);
  }
  if (footprint.one_address()) return;
  std::array<std::int32_t, kWarpSize> sorted = footprint.delta;
  std::sort(sorted.begin(), sorted.end());
  const auto addresses =
      static_cast<unsigned>(std::unique(sorted.begin(), sorted.end()) - sorted.begin());
  issue.warp.expect(issue.step().fills, use_memory_pipe(issue, addresses) + profile.shared_latency);
}

void access_object(Issue& issue, const Object& object, Footprint& footprint) {
  footprint.anchor += object.start - object.base;
  switch (object.space) {
    case Space::Global: return access_global(issue, *object.allocation, footprint);
    case Space::Shared: return access_shared(issue, object.shared_variable, footprint);
    case Space::Local: return access_local(issue, footprint);
    default: return load_constant(issue, footprint, object);
  }
}

void raise_access_fault(Issue& issue, unsigned lane, std::uint64_t address, const Object& object,
                        std::uint32_t bytes) {
  const Allocation* allocation = object.allocation;
  FaultKind kind = FaultKind::OutOfBounds;
  if (object.holds(address, bytes)) {
    kind = address % bytes != 0 ? FaultKind::Misaligned : FaultKind::ReadOnly;
  } else if (object.space == Space::Generic) {
    allocation = issue.launch().memory->nearest(address);
    if (allocation == nullptr) kind = FaultKind::WildPointer;
    if (allocation != nullptr && allocation->freed && allocation->holds(address, 1)) {
      kind = FaultKind::UseAfterFree;
    }
  }
  if (Fault* fault = raise(issue.sm, kind, issue.position(lane), issue.now)) {
    fault->address = address;
    fault->allocation = allocation;
  }
}

// If the warp turns out to be stuck, this is the line to blame, above all once it has been stale.
void note_polling_read(Issue& issue) {
  const ptx::Instruction& instruction = issue.instruction();
  auto& last_read = issue.warp.watch.last_read;
  if (instruction.op == Op::Store || (last_read && last_read->stale)) return;
  if (issue.launch().program->accesses[instruction.target].steers_branch) last_read = {issue.pc};
}

// The rare case: the lanes reach several objects, or some reach none.
void access_piecewise(Issue& issue, const Addresses& from, std::uint64_t window,
                      const Footprint& whole) {
  const ptx::Instruction& instruction = issue.instruction();
  std::array<std::uint64_t, kWarpSize> addresses;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = window + from.at(lane);
  issue.lanes.whole_row = false;

  for (LaneMask rest = whole.lanes; rest != 0;) {
    const unsigned first = std::countr_zero(rest);
    const Object object = object_at(issue.sm, issue.warp, issue.pc, addresses[first]);
    const auto allowed = [&](unsigned lane) {
      return object.holds(addresses[lane], whole.bytes) && addresses[lane] % whole.bytes == 0 &&
             (instruction.op == Op::Load || !object.read_only());
    };
    LaneMask part = 1U << first;
    if (allowed(first)) {
      for (const unsigned lane : EachLane{rest}) {
        const bool near = addresses[lane] - addresses[first] + kWidestPart < 2 * kWidestPart;
        part |= static_cast<LaneMask>(near && allowed(lane)) << lane;
      }
      issue.lanes.active = part;
      Footprint footprint;
      measure({addresses.data()}, part, whole.bytes, footprint);
      access_object(issue, object, footprint);
    } else {
      raise_access_fault(issue, first, addresses[first], object, whole.bytes);
      for (unsigned i = 0; i < instruction.dst_count; ++i) {
        write_lane(issue.lanes, instruction.dst[i], first, 0);
      }
    }
    rest &= ~part;
  }
}

}  // namespace

void access_memory(Issue& issue) {
  const ptx::Instruction& instruction = issue.instruction();
  Warp& warp = issue.warp;
  const bool shared = instruction.space == Space::Shared;
  const Addresses addresses{issue.lanes.row<std::uint64_t>(instruction.src[0]),
                            static_cast<std::uint64_t>(instruction.offset),
                            shared ? 0xffffffff : ~std::uint64_t{0}};
  const std::uint64_t window = shared ? ptx::kSharedWindow : 0;
  Footprint footprint;
  measure(addresses, issue.lanes.active, instruction.size * instruction.vector, footprint);
  footprint.anchor += window;

  warp.polled |= issue.step().polls;
  if (issue.launch().probing) note_polling_read(issue);

  const Object object = object_at(issue.sm, warp, issue.pc, footprint.anchor);
  if (fits(object, footprint, instruction.op)) {
    access_object(issue, object, footprint);
  } else {
    access_piecewise(issue, addresses, window, footprint);
  }
  if (issue.launch().schedule == Schedule::Random && object.space != Space::Local &&
      issue.sm.random.one_in(6)) {
    pause(issue, WarpState::Sleeping, issue.now + issue.sm.random.delay(kAccessDelayBits));
  }
}

std::span<const std::byte> bytes_at(Sm& sm, Warp& warp, unsigned lane, std::uint64_t address) {
  const Object object = object_at(sm, warp, 0, address);
  if (!object.holds(address, 1)) return {};
  const std::byte* memory = sm.launch->arguments.data();
  if (object.allocation != nullptr) memory = object.allocation->data;
  if (object.space == Space::Shared) memory = warp.block->shared.data();
  if (object.space == Space::Local) memory = &warp.local[std::size_t{lane} * warp.local_stride];
  return std::span(memory + object.start, object.size).subspan(address - object.base);
}

std::uint64_t use_memory_pipe(Issue& issue, unsigned passes) {
  std::uint64_t& free_at = issue.sm.memory_pipe_free;
  free_at = std::max(free_at, issue.turn_start) + passes;
  if (free_at > issue.now + kMemoryQueueCycles) {
    const std::uint64_t waited = free_at - kMemoryQueueCycles - issue.now;
    issue.now += waited;
    issue.sm.stats.stalls.memory += waited;
    if (issue.launch().count_lines) issue.sm.costs[issue.pc].waited += waited;
  }
  return std::max(free_at, issue.now + passes) - 1;
}

}  // namespace warpbox::machine
