#include "machine/memory/address_check.h"

#include "ptx/addresses.h"

namespace warpbox::machine {
namespace {

using ptx::Space;

Object global_object(Allocation* allocation) {
  if (allocation == nullptr) return {};
  return {.space = allocation->kind == MemoryKind::Constant ? Space::Constant : Space::Global,
          .base = allocation->base,
          .size = allocation->size,
          .allocation = allocation};
}

}  // namespace

Object object_at(const Launch& launch, GlobalMemory& memory, std::uint64_t stack_bytes,
                 std::uint64_t address) {
  switch (address & ptx::kWindowMask) {
    case 0: return global_object(memory.find(address));
    case ptx::kSharedWindow: {
      const std::uint64_t index = ptx::shared_variable_at(address);
      if (index >= launch.shared.size()) return {};
      const auto variable = static_cast<std::uint32_t>(index);
      return {.space = Space::Shared,
              .base = ptx::kSharedWindow + ptx::shared_address(variable),
              .size = launch.shared[variable].size,
              .start = launch.shared[variable].offset,
              .shared_variable = variable};
    }
    case ptx::kLocalWindow: {
      const ptx::LocalAddress local = ptx::split_local_address(address);
      if (local.start + local.size > stack_bytes) return {};
      return {.space = Space::Local,
              .base = address - local.offset,
              .size = local.size,
              .start = local.start};
    }
    case ptx::kParameterWindow:
      return {.space = Space::Parameter,
              .base = ptx::kParameterWindow,
              .size = launch.arguments.size()};
    default: return {};
  }
}

Object object_at(Sm& sm, const Warp& warp, std::uint32_t pc, std::uint64_t address) {
  const LaunchContext& launch = *sm.launch;
  if ((address & ptx::kWindowMask) != 0) {
    return object_at(launch, *launch.memory, warp.local_stride, address);
  }
  Allocation*& allocation = sm.recent_allocations[pc % sm.recent_allocations.size()];
  if (allocation == nullptr || allocation->freed || !allocation->holds(address, 1)) {
    allocation = launch.memory->find(address);
  }
  return global_object(allocation);
}

AccessFault access_fault(const GlobalMemory& memory, std::uint64_t address, const Object& object,
                         std::uint32_t bytes) {
  if (object.holds(address, bytes)) {
    return {.kind = address % bytes != 0 ? FaultKind::Misaligned : FaultKind::ReadOnly,
            .allocation = object.allocation};
  }
  if (object.space != Space::Generic) return {.allocation = object.allocation};
  const Allocation* nearest = memory.nearest(address);
  if (nearest == nullptr) return {.kind = FaultKind::WildPointer};
  const bool freed = nearest->freed && nearest->holds(address, 1);
  return {.kind = freed ? FaultKind::UseAfterFree : FaultKind::OutOfBounds, .allocation = nearest};
}

void raise_access_fault(Issue& issue, unsigned lane, std::uint64_t address, const Object& object,
                        std::uint32_t bytes) {
  const auto [kind, allocation] = access_fault(*issue.launch().memory, address, object, bytes);
  if (Fault* fault = raise(issue.sm, kind, issue.position(lane), issue.now)) {
    fault->address = address;
    fault->allocation = allocation;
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

}  // namespace warpbox::machine
