// Moving a warp's data between its registers and the addresses of a footprint.
#pragma once

#include "machine/memory/footprint.h"
#include "machine/warp/registers.h"

namespace warpbox::machine {

/// A warp's data in transit: lane n's bytes start at n * Footprint::bytes.
struct alignas(32) Packet {
  std::array<std::byte, kWarpSize * kMaxAccessBytes> bytes;

  std::byte* data() { return bytes.data(); }
};

// In these two, `memory` points at offset `start`, and only `lanes` take part.
void gather(const Footprint& footprint, LaneMask lanes, const std::byte* memory,
            std::uint64_t start, std::byte* packet);
/// Where lanes share an address the lowest lane's value stays, as on an H200.
void scatter(const Footprint& footprint, LaneMask lanes, std::byte* memory, std::uint64_t start,
             const std::byte* packet);

/// Fills a packet from a store's source registers.
void pack(const ptx::Instruction& store, const ptx::Lanes& lanes, std::byte* packet);
/// Where a load should gather to: its destination register if that has a packet's layout and may be
/// written whole, which leaves `unpack` nothing to do. Otherwise `spare`.
std::byte* landing_place(const ptx::Instruction& load, const ptx::Lanes& lanes, Packet& spare);
/// Writes a packet to the destination registers of a load, for the active lanes.
void unpack(const ptx::Instruction& load, const ptx::Lanes& lanes, const std::byte* packet);

/// Copies each lane's elements from a packet to the values of an event.
void log_values(const ptx::Instruction& instruction, LaneMask lanes, const std::byte* packet,
                std::uint64_t* values);

/// Whether storing the packet would change memory, which points at offset 0.
bool would_change(const Footprint& footprint, const std::byte* memory, const std::byte* packet);

}  // namespace warpbox::machine
