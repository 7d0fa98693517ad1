// The 32 addresses of one warp's memory instruction, and the moving of data between them and a
// register.
//
// Hardware coalesces: it serves a warp with one transaction for each 32-byte sector that any lane
// touches. Neighbouring lanes on neighbouring addresses are therefore cheap there, and the same
// shape is the fast path here.
#pragma once

#include <array>

#include "machine/events.h"

namespace warpbox::machine {

inline constexpr std::uint32_t kMaxAccessBytes = 32;  ///< Per lane.

/// Calls `use` with the size as a constant, so that copies of that size become single moves.
template <class Use>
void with_size(std::uint32_t bytes, Use use) {
  switch (bytes) {
    case 1: return use(std::integral_constant<unsigned, 1>{});
    case 2: return use(std::integral_constant<unsigned, 2>{});
    case 4: return use(std::integral_constant<unsigned, 4>{});
    case 8: return use(std::integral_constant<unsigned, 8>{});
    case 16: return use(std::integral_constant<unsigned, 16>{});
    default: return use(std::integral_constant<unsigned, kMaxAccessBytes>{});
  }
}

struct Footprint {
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;  ///< Per lane.
  /// The lowest lane's address; once that has been located, its offset in that memory.
  std::uint64_t anchor = 0;
  std::int32_t lowest = 0, highest = 0;  ///< The extremes of `delta`.
  std::uint32_t stride = 0;              ///< From one lane to the next, if `regular`.
  bool regular = false;
  bool aligned = false;
  bool too_wide = false;  ///< Some lane is gigabytes from the anchor, and the rest is void.
  std::array<std::int32_t, kWarpSize> delta;  ///< From the anchor; 0 for inactive lanes.

  std::uint64_t offset(unsigned lane) const { return anchor + delta[lane]; }
  std::uint64_t first_byte() const { return anchor + lowest; }
  std::uint64_t last_byte() const { return anchor + highest + bytes - 1; }
  bool one_address() const { return lowest == highest; }
  /// Whether consecutive lanes are a stride apart.
  bool is_run() const {
    const LaneMask run = lanes >> std::countr_zero(lanes);
    return regular && (run & (run + 1)) == 0;
  }
  /// Whether the lanes cover one unbroken range, in lane order.
  bool dense() const { return is_run() && (stride == bytes || std::has_single_bit(lanes)); }
};

/// A register of addresses, and what the instruction does to each.
struct Addresses {
  const std::uint64_t* row;
  std::uint64_t add = 0, keep = ~std::uint64_t{0};

  std::uint64_t at(unsigned lane) const { return (row[lane] + add) & keep; }
};

/// There must be at least one lane.
void measure(const Addresses& addresses, LaneMask lanes, std::uint32_t bytes, Footprint& footprint);
/// The same without vector instructions.
void measure_plainly(const Addresses& addresses, LaneMask lanes, std::uint32_t bytes,
                     Footprint& footprint);

/// The part of a footprint that lies in one cache line.
struct LineAccess {
  std::uint64_t line;  ///< Its physical address divided by kLineBytes.
  LaneMask lanes;
  std::uint8_t sectors;  ///< Bit n stands for sector n.
};

/// The number of bits set among the low four, from a table of nibbles.
inline unsigned count_sectors(unsigned sectors) {
  return 0x4332322132212110ULL >> (4 * (sectors & 15)) & 15;
}

struct LineAccesses {
  std::array<LineAccess, kWarpSize> lines;
  unsigned count = 0;

  const LineAccess* begin() const { return lines.data(); }
  const LineAccess* end() const { return lines.data() + count; }
};

/// `physical` is where offset 0 lies.
void coalesce(const Footprint& footprint, std::uint64_t physical, LineAccesses& result);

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

inline std::uint64_t read_lane(const ptx::Lanes& lanes, ptx::Operand row, unsigned lane) {
  return row.wide ? lanes.row<std::uint64_t>(row)[lane] : lanes.row<std::uint32_t>(row)[lane];
}

inline void write_lane(const ptx::Lanes& lanes, ptx::Operand row, unsigned lane,
                       std::uint64_t value) {
  if (row.wide) {
    lanes.row<std::uint64_t>(row)[lane] = value;
  } else {
    lanes.row<std::uint32_t>(row)[lane] = static_cast<std::uint32_t>(value);
  }
}

inline LaneMask read_predicate(const ptx::Lanes& lanes, ptx::Operand predicate) {
  const LaneMask value = *lanes.row<LaneMask>(predicate);
  return predicate.negated ? ~value : value;
}

/// Changes only the active lanes.
inline void write_predicate(const ptx::Lanes& lanes, ptx::Operand predicate, LaneMask value) {
  LaneMask& bits = *lanes.row<LaneMask>(predicate);
  bits = (bits & ~lanes.active) | (value & lanes.active);
}

}  // namespace warpbox::machine
