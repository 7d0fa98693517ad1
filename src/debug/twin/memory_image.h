// Global memory as of the latest event that the debugger has played.
//
// The machine is up to an epoch further on, so its own memory would show the future. This starts
// from the launch's checkpoint instead, and takes each write from its event.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "debug/twin/twin_launch.h"
#include "machine/memory/address_check.h"

namespace warpbox::debug {

class MemoryImage {
 public:
  /// `memory` must have a checkpoint from the start of the launch.
  MemoryImage(const TwinLaunch& launch, machine::GlobalMemory& memory)
      : launch_(launch), memory_(memory) {}

  /// What the address belongs to, for a thread whose stack has so many bytes.
  machine::Object object_at(std::uint64_t address, std::uint64_t stack_bytes);
  const machine::Allocation* nearest(std::uint64_t address) const {
    return memory_.nearest(address);
  }
  /// For any object but a local one. `shared` is the block's shared memory.
  void read(const machine::Object& object, std::span<const std::byte> shared, std::uint64_t address,
            std::span<std::byte> into);
  void apply(const Event& write, std::span<std::byte> shared);
  void note_free(DevicePointer block) { freed_.insert(block); }

 private:
  using Page = machine::GlobalMemory::Page;
  std::byte* byte_at(const machine::Allocation& allocation, std::uint64_t offset);

  const TwinLaunch& launch_;
  machine::GlobalMemory& memory_;
  std::unordered_map<const std::byte*, Page> pages_;  ///< By where the machine keeps them.
  std::pair<const std::byte*, Page*> latest_;
  std::unordered_set<DevicePointer> freed_;  ///< The blocks of the heap that twins have freed.
};

}  // namespace warpbox::debug
