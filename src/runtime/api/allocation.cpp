// Getting, freeing and asking about device, managed and pinned memory.
#include <fmt/core.h>

#include "runtime/core/runtime.h"

using namespace warpbox;
using namespace warpbox::runtime;
using Origin = Memory::Origin;

namespace {

constexpr std::size_t kPitchUnit = 512;

/// A product that stays too large when it overflows.
std::size_t times(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/// Stores a null pointer first, which is what a failed allocation leaves.
void allocate_device(Runtime& state, const Call& call, void** pointer, std::size_t bytes,
                     std::size_t pitch = 0, std::size_t row_bytes = 0) {
  out(pointer) = nullptr;
  const bool tight = bytes > state.gpu.profile().memory_bytes - state.gpu.allocated_bytes();
  if (tight) state.run_queued();  // A queued cudaFreeAsync may make room.
  AllocationLabel label = state.source.label(call);
  label.pitch = pitch;
  label.row_bytes = row_bytes;
  *pointer = state.memory.allocate_device(bytes, label);
}

/// Pads each row, so that all start on an aligned address. Returns the pitch.
std::size_t allocate_rows(Runtime& state, const Call& call, void** pointer, std::size_t width,
                          std::size_t rows) {
  const std::size_t pitch =
      times(width / kPitchUnit + (width % kPitchUnit != 0 ? 1 : 0), kPitchUnit);
  allocate_device(state, call, pointer, times(pitch, rows), pitch, width);
  return pitch;
}

cudaError_t allocate_host(const Call& call, void** pointer, std::size_t bytes, MemoryKind kind,
                          unsigned flags, bool flags_valid) {
  return api(call, [&](Runtime& state) {
    out(pointer) = nullptr;
    require(flags_valid, "is given unknown flags");
    *pointer = state.memory.allocate_host(bytes, kind, flags, state.source.label(call));
  });
}

const char* how_to_free(Origin origin) {
  if (origin == Origin::Pinned) return "free pinned memory with `cudaFreeHost`";
  if (origin == Origin::Registered) return "undo `cudaHostRegister` with `cudaHostUnregister`";
  return "free device and managed memory with `cudaFree`";
}

Failure cannot_free(Runtime& state, const void* pointer) {
  const auto owner = state.memory.owner(address_of(pointer));
  const Memory::LiveBlock* block = state.memory.block_at(pointer);
  Failure failure{.code = cudaErrorInvalidValue, .blame = Blame::Mistake, .allocation = owner};
  if (!owner) {
    failure.reason = "is given a pointer that no CUDA call allocated";
    failure.help = "memory from `malloc` or `new` goes back with `free` or `delete`";
  } else if (state.memory.was_reset(owner->base)) {
    failure.reason = fmt::format("frees {} after `cudaDeviceReset` has", name_of(*owner));
    failure.help = "call `cudaDeviceReset` last";
    failure.blame = Blame::Harmless;
  } else if (owner->freed || (block != nullptr && block->leaving)) {
    failure.reason = fmt::format("frees {} a second time", name_of(*owner));
    failure.help = "free each allocation once";
  } else if (owner->base != address_of(pointer)) {
    failure.reason = fmt::format("is given a pointer into the middle of {}", name_of(*owner));
    failure.help = "keep the pointer that the allocation returned, and free that";
  } else {
    failure.reason = fmt::format("cannot free {}", name_of(*owner));
    if (block != nullptr) failure.help = how_to_free(block->origin);
  }
  return failure;
}

Memory::LiveBlock& block_to_free(Runtime& state, const void* pointer, Origin one, Origin other) {
  Memory::LiveBlock* block = state.memory.block_at(pointer);
  if (block != nullptr && !block->leaving && (block->origin == one || block->origin == other)) {
    return *block;
  }
  throw cannot_free(state, pointer);
}

/// Freeing waits for the whole device first, as CUDA's does. For memory from cudaMallocAsync it
/// need not, so there the program has to have waited.
void free_now(Runtime& state, const Call& call, void* pointer, Origin one, Origin other) {
  if (pointer == nullptr) return;
  if (block_to_free(state, pointer, one, other).stream_ordered && state.gpu.options().check) {
    state.run_queued();
    state.gpu.freeing_in_stream(address_of(pointer),
                                state.streams.host_ordering(location_of(call)));
  }
  state.wait(state.streams.everything());
  state.memory.release(pointer, location_of(call));
}

AllocationInfo shared_with_host(Runtime& state, const void* pointer) {
  const auto owner = state.memory.owner(address_of(pointer));
  if (owner && !owner->freed && !Gpu::is_device_address(owner->base)) return *owner;
  throw Failure{cudaErrorInvalidValue, "is given memory that is not pinned",
                "allocate it with `cudaHostAlloc`, or pin it with `cudaHostRegister`"};
}

/// Ignoring such a failure loses nothing but speed.
void require_of_hint(bool condition, const char* reason) {
  if (!condition) throw Failure{cudaErrorInvalidValue, reason, "", Blame::Harmless};
}

/// Managed memory has one home here, so hints about it change nothing.
void accept_hint(Runtime& state, const void* pointer, std::size_t bytes) {
  const auto owner = state.memory.owner(address_of(pointer));
  const bool fits = owner && !owner->freed && owner->kind == MemoryKind::Managed &&
                    bytes <= owner->base + owner->size - address_of(pointer);
  if (fits) return;
  throw Failure{cudaErrorInvalidValue, "is given a range that is not all managed memory", "",
                Blame::Harmless, owner};
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) { allocate_device(state, call, pointer, size); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    state.streams.settings(stream);
    allocate_device(state, call, pointer, size);
    void* const made = *pointer;
    if (made == nullptr) return;
    state.memory.block_at(made)->stream_ordered = true;
    const auto mark = state.submit(
        stream, {.call = call, .run = [](const Ordering&) { return 0.0; }, .allocates = true});
    state.gpu.allocated_in_stream(address_of(made), state.streams.ordering_of(*mark, call));
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    std::size_t& result = out(pitch);
    result = allocate_rows(state, call, pointer, width, height);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    out(pointer) = {nullptr, 0, extent.width, extent.height};
    pointer->pitch =
        allocate_rows(state, call, &pointer->ptr, extent.width, times(extent.height, extent.depth));
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return allocate_host(WARPBOX_CALL, pointer, size, MemoryKind::Managed, flags,
                       flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return allocate_host(WARPBOX_CALL, pointer, size, MemoryKind::Pinned, 0, true);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return allocate_host(WARPBOX_CALL, pointer, size, MemoryKind::Pinned, flags, flags < 8);
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    require(flags < 16, "is given unknown flags");
    state.memory.register_host(pointer, size, flags, state.source.label(call));
  });
}

cudaError_t cudaFree(void* pointer) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    free_now(state, call, pointer, Origin::Device, Origin::Managed);
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    free_now(state, call, pointer, Origin::Pinned, Origin::Pinned);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    require(state.memory.owner(address_of(pointer)).has_value(),
            "is given memory that is not registered", cudaErrorHostMemoryNotRegistered);
    free_now(state, call, pointer, Origin::Registered, Origin::Registered);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    state.streams.settings(stream);
    if (pointer == nullptr) return;
    Memory::LiveBlock& block = block_to_free(state, pointer, Origin::Device, Origin::Managed);
    if (block.origin == Origin::Managed) {
      throw Failure{cudaErrorNotSupported, "cannot free managed memory", how_to_free(block.origin),
                    Blame::Mistake, state.memory.owner(address_of(pointer))};
    }
    block.leaving = true;
    const auto release = [&state, call, pointer](const Ordering& ordering) {
      state.gpu.freeing_in_stream(address_of(pointer), ordering);
      state.memory.release(pointer, location_of(call));
      return 0.0;
    };
    state.submit(stream, {.call = call, .run = release, .allocates = true});
  });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return api(WARPBOX_CALL, [&](Runtime& state) {
    require(flags == 0, "is given unknown flags");
    if (shared_with_host(state, host).kind == MemoryKind::Managed) {
      throw Failure{cudaErrorInvalidValue, "is given managed memory, which is not pinned",
                    "pass the managed pointer itself to kernels"};
    }
    out(device) = host;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  return api(WARPBOX_CALL, [&](Runtime& state) {
    const auto* block = state.memory.block_at(pointer_to(shared_with_host(state, host).base));
    out(flags) = (block != nullptr ? block->flags : 0) | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(WARPBOX_CALL, [&](Runtime& state) {
    void* same = const_cast<void*>(pointer);
    const auto owner = state.memory.owner(address_of(pointer));
    if (!owner || owner->freed) {
      out(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    } else if (Gpu::is_device_address(owner->base)) {
      out(attributes) = {cudaMemoryTypeDevice, 0, same, nullptr};
    } else {
      const bool pinned = owner->kind == MemoryKind::Pinned;
      out(attributes) = {pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged, 0, same, same};
    }
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return api(WARPBOX_CALL, [&](Runtime& state) {
    const std::uint64_t all = state.gpu.profile().memory_bytes;
    if (total != nullptr) *total = all;
    if (available != nullptr) *available = all - std::min(all, state.gpu.allocated_bytes());
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t count, int device,
                                 cudaStream_t stream) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    require_of_hint(device != cudaInvalidDeviceId, "is given no destination");
    if (device != cudaCpuDeviceId) require_device(device);
    require_of_hint(count != 0, "is given no bytes");
    accept_hint(state, pointer, count);
    state.submit(stream, {call});  // It still takes its place in the stream's order.
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t count, cudaMemoryAdvise advice, int device) {
  return api(WARPBOX_CALL, [&](Runtime& state) {
    require_of_hint(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
                    "is given unknown advice");
    const bool names_device =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    require_of_hint(!names_device || device == 0 || device == cudaCpuDeviceId,
                    "is given a device that does not exist");
    accept_hint(state, pointer, count);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t length,
                                     unsigned flags) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    require_of_hint(flags != cudaMemAttachSingle || !state.streams.is_legacy(stream),
                    "cannot attach memory to the default stream alone");
    accept_hint(state, pointer, length);
    state.submit(stream, {call});
  });
}
