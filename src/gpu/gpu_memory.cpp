// The part of Gpu that allocates and copies.
#include <fmt/core.h>

#include <cstring>
#include <initializer_list>

#include "gpu/state.h"

namespace warpbox {
namespace {

using machine::Allocation;

/// Bytes within one live allocation.
struct Range {
  Allocation& allocation;
  std::uint64_t offset, bytes;
  bool written;

  std::byte* data() const { return allocation.data + offset; }
};

Range range_at(machine::GlobalMemory& memory, DevicePointer address, std::uint64_t bytes,
               bool written) {
  Allocation* allocation = memory.find(address);
  if (allocation == nullptr || !allocation->holds(address, bytes)) {
    throw UsageError(
        fmt::format("the {} bytes at {:#x} do not lie within one allocation", bytes, address));
  }
  if (written && bytes == allocation->size) allocation->unfilled = false;
  memory.fill_fresh(*allocation);
  return {*allocation, address - allocation->base, bytes, written};
}

// A template only because the state's type is private to Gpu.
template <class State>
void check_order(State& state, const Ordering& ordering, std::initializer_list<Range> ranges) {
  if (state.tsan) {
    for (const Range& range : ranges) {
      state.tsan->transfer(range.allocation, range.offset, range.bytes, range.written, ordering);
    }
    state.add_findings(state.tsan->take_findings());
  }
  if (!state.streams || !ordering.concurrent) return;
  state.streams->begin(ordering);
  for (const Range& range : ranges) {
    state.streams->touch(range.allocation, range.allocation.base + range.offset, range.bytes,
                         range.written);
  }
  // Beside ThreadSanitizer the stream checker only keeps track of the pages that are in use.
  std::vector<Finding> found = state.streams->end();
  if (!state.tsan) state.add_findings(std::move(found));
}

}  // namespace

DevicePointer Gpu::allocate(std::uint64_t bytes, AllocationLabel label) {
  const std::uint64_t capacity = state_->profile.memory_bytes;
  if (allocated_bytes() > capacity || bytes > capacity - allocated_bytes()) return 0;
  const Allocation* allocation =
      state_->machine.memory().allocate(bytes, MemoryKind::Device, std::move(label));
  return allocation != nullptr ? allocation->base : 0;
}

bool Gpu::map_host(void* host, std::uint64_t bytes, MemoryKind kind, AllocationLabel label) {
  return state_->machine.memory().map_host(host, bytes, kind, std::move(label)) != nullptr;
}

void Gpu::State::release_freed() {
  for (const Allocation* allocation : machine.memory().just_freed()) {
    if (uninitialized) uninitialized->freed(*allocation);
    if (streams) streams->freed(*allocation);
  }
  machine.memory().release_freed();
}

bool Gpu::free(DevicePointer base, SourceLocation location) {
  Allocation* allocation = state_->machine.memory().find(base);
  if (allocation == nullptr || allocation->base != base) return false;
  state_->machine.memory().free(*allocation, std::move(location));
  state_->release_freed();
  return true;
}

std::optional<AllocationInfo> Gpu::find(DevicePointer address) const {
  const AllocationInfo* allocation = state_->machine.memory().nearest(address);
  return allocation != nullptr ? std::optional(*allocation) : std::nullopt;
}

std::uint64_t Gpu::allocated_bytes() const { return state_->machine.memory().device_bytes(); }

bool Gpu::is_device_address(DevicePointer address) {
  return machine::GlobalMemory::is_device_address(address);
}

void Gpu::write(DevicePointer to, const void* from, std::uint64_t bytes, const Ordering& ordering) {
  if (bytes == 0) return;
  const Range target = range_at(state_->machine.memory(), to, bytes, true);
  std::memmove(target.data(), from, bytes);
  if (state_->uninitialized) {
    state_->uninitialized->host_wrote(target.allocation, target.offset, bytes);
  }
  check_order(*state_, ordering, {target});
}

void Gpu::read(void* to, DevicePointer from, std::uint64_t bytes, const Ordering& ordering) {
  if (bytes == 0) return;
  const Range source = range_at(state_->machine.memory(), from, bytes, false);
  std::memmove(to, source.data(), bytes);
  check_order(*state_, ordering, {source});
}

void Gpu::copy(DevicePointer to, DevicePointer from, std::uint64_t bytes,
               const Ordering& ordering) {
  if (bytes == 0) return;
  const Range source = range_at(state_->machine.memory(), from, bytes, false);
  const Range target = range_at(state_->machine.memory(), to, bytes, true);
  std::memmove(target.data(), source.data(), bytes);
  if (state_->uninitialized) {
    state_->uninitialized->copied(target.allocation, target.offset, source.allocation,
                                  source.offset, bytes);
  }
  check_order(*state_, ordering, {source, target});
}

void Gpu::fill(DevicePointer to, std::uint8_t value, std::uint64_t bytes,
               const Ordering& ordering) {
  if (bytes == 0) return;
  const Range target = range_at(state_->machine.memory(), to, bytes, true);
  std::memset(target.data(), value, bytes);
  if (state_->uninitialized) {
    state_->uninitialized->host_wrote(target.allocation, target.offset, bytes);
  }
  check_order(*state_, ordering, {target});
}

void Gpu::host_waited(const std::vector<std::uint64_t>& positions) {
  if (state_->streams) state_->streams->host_waited(positions);
}

void Gpu::host_access(DevicePointer address, std::uint64_t bytes, bool write,
                      const Ordering& ordering) {
  Allocation* allocation = state_->machine.memory().find(address);
  if (allocation == nullptr || !allocation->holds(address, bytes)) return;
  check_order(*state_, ordering, {{*allocation, address - allocation->base, bytes, write}});
}

std::vector<Gpu::BusyPage> Gpu::busy_host_pages() const {
  return state_->streams ? state_->streams->busy_host_pages() : std::vector<BusyPage>{};
}

}  // namespace warpbox
