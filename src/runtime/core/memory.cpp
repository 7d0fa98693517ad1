#include "runtime/core/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace warpbox::runtime {
namespace {

/// Past this many, freed blocks stay readable: Linux limits how often a mapping may be split.
constexpr std::size_t kMaxSealedBlocks = 8192;

std::size_t whole_pages(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  return (bytes + page - 1) / page * page;
}

Failure out_of_memory(std::size_t bytes) {
  const bool negative = static_cast<std::ptrdiff_t>(bytes) < 0;
  return {cudaErrorMemoryAllocation, fmt::format("asks for {} bytes, more than is left", bytes),
          negative ? "the size is negative: did a product of `int`s overflow?"
                   : "`cudaMemGetInfo` says how much device memory is left"};
}

}  // namespace

void* Memory::allocate_device(std::size_t bytes, const AllocationLabel& label) {
  if (bytes == 0) return nullptr;
  const DevicePointer base = gpu_.allocate(bytes, label);
  if (base == 0) throw out_of_memory(bytes);
  blocks_[base] = {Origin::Device, bytes};
  return pointer_to(base);
}

void* Memory::allocate_host(std::size_t bytes, MemoryKind kind, unsigned flags,
                            const AllocationLabel& label) {
  if (bytes == 0) return nullptr;
  if (bytes > SIZE_MAX / 2) throw out_of_memory(bytes);
  // The spare page keeps a kernel's overrun out of the next block.
  const std::size_t mapped = whole_pages(bytes) + whole_pages(1);
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw out_of_memory(bytes);
  if (!gpu_.map_host(start, bytes, kind, label)) {
    munmap(start, mapped);
    throw out_of_memory(bytes);
  }
  const DevicePointer base = address_of(start);
  blocks_[base] = {kind == MemoryKind::Managed ? Origin::Managed : Origin::Pinned, bytes, flags};
  guard_.add_range({base, base + whole_pages(bytes)});
  ++host_blocks_;
  return start;
}

void Memory::register_host(void* start, std::size_t bytes, unsigned flags,
                           const AllocationLabel& label) {
  const DevicePointer base = address_of(start);
  require(start != nullptr && bytes != 0 && base + bytes > base && !Gpu::is_device_address(base),
          "is not given a range of host memory");
  const std::size_t lead = base % whole_pages(1);
  require(msync(pointer_to(base - lead), lead + bytes, MS_ASYNC) == 0,
          "is given a range that reaches outside the program's memory");
  require(gpu_.map_host(start, bytes, MemoryKind::Pinned, label),
          "is given memory that is pinned already", cudaErrorHostMemoryAlreadyRegistered);
  blocks_[base] = {Origin::Registered, bytes, flags};
  if ((flags & cudaHostRegisterReadOnly) == 0) guard_.add_range({base, base + bytes});
  ++host_blocks_;
}

Memory::LiveBlock* Memory::block_at(const void* pointer) {
  const auto found = blocks_.find(address_of(pointer));
  return found != blocks_.end() ? &found->second : nullptr;
}

void Memory::release(void* pointer, const SourceLocation& location) {
  const auto node = blocks_.extract(address_of(pointer));
  if (!node) return;
  const LiveBlock& block = node.mapped();
  gpu_.free(node.key(), location);
  if (block.origin == Origin::Device) return;
  guard_.remove_range(node.key());
  --host_blocks_;
  if (block.origin == Origin::Registered) return;
  // Give back the memory, but keep the addresses.
  retired_.insert(node.key());
  madvise(pointer, whole_pages(block.bytes), MADV_DONTNEED);
  if (retired_.size() <= kMaxSealedBlocks) mprotect(pointer, whole_pages(block.bytes), PROT_NONE);
}

void Memory::release_all(const SourceLocation& location) {
  while (!blocks_.empty()) {
    reset_.insert(blocks_.begin()->first);
    release(pointer_to(blocks_.begin()->first), location);
  }
}

std::optional<AllocationInfo> Memory::owner(DevicePointer address) const {
  auto allocation = gpu_.find(address);
  if (!allocation || address - allocation->base >= allocation->size) return std::nullopt;
  const bool unregistered =
      allocation->freed && !Gpu::is_device_address(address) && !retired_.contains(allocation->base);
  return unregistered ? std::nullopt : allocation;
}

}  // namespace warpbox::runtime
