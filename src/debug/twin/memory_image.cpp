#include "debug/twin/memory_image.h"

#include "ptx/addresses.h"

namespace warpbox::debug {
namespace {

constexpr std::uint64_t kPageBytes = machine::GlobalMemory::kPageBytes;

}  // namespace

machine::Object MemoryImage::object_at(std::uint64_t address, std::uint64_t stack_bytes) {
  if ((address & ptx::kWindowMask) == kTwinWindow) {
    const auto own = launch_.own_variables.find(address >> 32 << 32);
    if (own == launch_.own_variables.end()) return {};
    return {.space = ptx::Space::Constant, .base = own->first, .size = own->second.size()};
  }
  const machine::Object object =
      machine::object_at(launch_.real, memory_, stack_bytes, machine::kNoInstruction, address);
  if (object.allocation != nullptr) memory_.fill_fresh(*object.allocation);
  if (object.space != ptx::Space::Generic) return object;
  // The machine may have freed a block of the heap that a twin has yet to use.
  const machine::Allocation* near = memory_.nearest(address);
  if (near == nullptr || freed_.contains(near->base)) return {};
  const std::vector<machine::Allocation*>& freed = memory_.just_freed();
  const auto block = std::find(freed.rbegin(), freed.rend(), near);
  if (block == freed.rend()) return {};
  return {
      .space = ptx::Space::Global, .base = near->base, .size = near->size, .allocation = *block};
}

std::byte* MemoryImage::byte_at(const machine::Allocation& allocation, std::uint64_t offset) {
  const std::byte* start = allocation.data + offset / kPageBytes * kPageBytes;
  if (start != latest_.first) {
    const auto [entry, is_new] = pages_.try_emplace(start);
    if (is_new) memory_.read_checkpoint(allocation, offset / kPageBytes, entry->second);
    latest_ = {start, &entry->second};
  }
  return &(*latest_.second)[offset % kPageBytes];
}

void MemoryImage::read(const machine::Object& object, std::span<const std::byte> shared,
                       std::uint64_t address, std::span<std::byte> into) {
  std::uint64_t offset = object.start + (address - object.base);
  if (object.allocation != nullptr) {
    for (std::byte& byte : into) byte = *byte_at(*object.allocation, offset++);
    return;
  }
  std::span<const std::byte> whole = launch_.real.arguments;
  if (object.space == ptx::Space::Shared) whole = shared;
  if (object.space == ptx::Space::Constant) whole = launch_.own_variables.at(object.base);
  std::ranges::copy(whole.subspan(offset, into.size()), into.begin());
}

void MemoryImage::apply(const Event& write, std::span<std::byte> shared) {
  write.for_each_write([&](unsigned lane) {
    const std::uint64_t offset = write.offsets[lane];
    if (write.allocation == nullptr) {
      std::memcpy(&shared[offset], write.written(lane), write.bytes);
      return;
    }
    // Mapped memory may start anywhere, so even an aligned access can span two pages.
    const std::uint64_t first =
        std::min<std::uint64_t>(write.bytes, kPageBytes - offset % kPageBytes);
    std::memcpy(byte_at(*write.allocation, offset), write.written(lane), first);
    if (first == write.bytes) return;
    std::memcpy(byte_at(*write.allocation, offset + first), write.written(lane) + first,
                write.bytes - first);
  });
}

}  // namespace warpbox::debug
