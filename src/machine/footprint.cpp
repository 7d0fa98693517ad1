#include "machine/footprint.h"

#include <algorithm>
#include <cstring>

namespace warpbox::machine {
namespace {

std::uint8_t sector_span(std::uint64_t first, std::uint64_t last) {
  const unsigned low = first % kLineBytes / kSectorBytes, high = last % kLineBytes / kSectorBytes;
  return static_cast<std::uint8_t>((2U << high) - (1U << low));
}

// For consecutive lanes whose stride is too short to skip a sector.
void coalesce_run(const Footprint& footprint, std::uint64_t physical, LineAccesses& result) {
  const unsigned end = std::bit_width(footprint.lanes);
  for (unsigned lane = std::countr_zero(footprint.lanes); lane < end;) {
    const std::uint64_t at = physical + footprint.offset(lane);
    const auto room = static_cast<std::uint32_t>(kLineBytes - 1 - at % kLineBytes);
    const unsigned count = std::min(end - lane, room / footprint.stride + 1);
    const auto lanes = static_cast<LaneMask>(((std::uint64_t{1} << count) - 1) << lane);
    result.lines[result.count++] = {at / kLineBytes, lanes,
                                    sector_span(at, at + (count - 1) * footprint.stride)};
    lane += count;
  }
}

// For lanes within 32 neighbouring lines, as in a histogram: a table, and no search.
void coalesce_nearby(const Footprint& footprint, std::uint64_t physical, LineAccesses& result) {
  const std::uint64_t first_line = (physical + footprint.first_byte()) / kLineBytes;
  const auto start =
      static_cast<std::uint32_t>(physical + footprint.anchor - first_line * kLineBytes);
  std::array<std::uint64_t, kWarpSize> touched{};  // The sectors, then the lanes.
  std::uint32_t lines = 0;
  for (const unsigned lane : EachLane{footprint.lanes}) {
    const std::uint32_t at = start + footprint.delta[lane];
    touched[at / kLineBytes] |=
        std::uint64_t{1} << lane | std::uint64_t{1} << (kWarpSize + at % kLineBytes / kSectorBytes);
    lines |= 1U << at / kLineBytes;
  }
  for (const unsigned line : EachLane{lines}) {
    result.lines[result.count++] = {first_line + line, static_cast<LaneMask>(touched[line]),
                                    static_cast<std::uint8_t>(touched[line] >> kWarpSize)};
  }
}

// Zero-extends or sign-extends a whole row's worth of packed values.
template <class Packed, class Row>
void widen(Row* __restrict row, const std::byte* __restrict packet) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Packed value;
    std::memcpy(&value, packet + lane * sizeof value, sizeof value);
    row[lane] = value;  // NOLINT(bugprone-signed-char-misuse): extending the sign is the point.
  }
}

template <class Unsigned>
void widen(const ptx::Instruction& load, const ptx::Lanes& lanes, const std::byte* packet) {
  const auto into = [&](auto* row) {
    if (load.type == ptx::ValueType::Signed)
      return widen<std::make_signed_t<Unsigned>>(row, packet);
    widen<Unsigned>(row, packet);
  };
  if (load.dst[0].wide) return into(lanes.row<std::uint64_t>(load.dst[0]));
  into(lanes.row<std::uint32_t>(load.dst[0]));
}

// Free of branches, so that it vectorises.
void blend(std::uint32_t* __restrict row, const std::byte* __restrict packet, LaneMask lanes) {
  static constexpr auto kLaneBits = [] {
    std::array<LaneMask, kWarpSize> bits{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = 1U << lane;
    return bits;
  }();
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    std::uint32_t value = 0;
    std::memcpy(&value, packet + lane * sizeof value, sizeof value);
    const std::uint32_t keep = (lanes & kLaneBits[lane]) == 0 ? ~0U : 0;
    row[lane] = (row[lane] & keep) | (value & ~keep);
  }
}

bool is_whole_row(const ptx::Instruction& instruction, ptx::Operand row) {
  return instruction.vector == 1 && instruction.size == (row.wide ? 8 : 4);
}

}  // namespace

void coalesce(const Footprint& footprint, std::uint64_t physical, LineAccesses& result) {
  result.count = 0;
  if (footprint.is_run() && footprint.stride != 0 && footprint.stride <= kSectorBytes) {
    return coalesce_run(footprint, physical, result);
  }
  const std::uint64_t first = physical + footprint.first_byte(),
                      last = physical + footprint.last_byte();
  if (first / kLineBytes == last / kLineBytes && last / kSectorBytes - first / kSectorBytes < 2) {
    result.lines[result.count++] = {first / kLineBytes, footprint.lanes, sector_span(first, last)};
    return;
  }
  if (last / kLineBytes - first / kLineBytes < kWarpSize)
    return coalesce_nearby(footprint, physical, result);
  // A small table remembers where each line went. Only lines that collide in it need a search.
  std::array<std::uint8_t, 64> place;
  std::uint64_t used = 0;
  for (const unsigned lane : EachLane{footprint.lanes}) {
    const std::uint64_t at = physical + footprint.offset(lane), line = at / kLineBytes;
    const unsigned hash = line * 0x9e3779b97f4a7c15 >> 58;
    unsigned index = result.count;
    if ((used >> hash & 1) != 0) {
      index = place[hash];
      while (index < result.count && result.lines[index].line != line) ++index;
    } else {
      used |= std::uint64_t{1} << hash;
      place[hash] = static_cast<std::uint8_t>(index);
    }
    if (index == result.count) result.lines[result.count++] = {line, 0, 0};
    result.lines[index].lanes |= 1U << lane;
    result.lines[index].sectors |= 1U << (at % kLineBytes / kSectorBytes);
  }
}

void gather(const Footprint& footprint, LaneMask lanes, const std::byte* memory,
            std::uint64_t start, std::byte* packet) {
  const unsigned first = std::countr_zero(lanes);
  if (footprint.dense()) {
    std::memcpy(packet + first * footprint.bytes, memory + (footprint.offset(first) - start),
                (std::bit_width(lanes) - first) * footprint.bytes);
    return;
  }
  const std::uint64_t anchor = footprint.anchor - start;
  const std::int32_t* delta = footprint.delta.data();
  const bool all = lanes == footprint.lanes;
  with_size(footprint.bytes, [=](auto size) {
    if (all) {  // Inactive lanes harmlessly read the anchor.
      const std::byte* base = memory + anchor;
#pragma GCC unroll 8
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        std::memcpy(packet + lane * size, base + delta[lane], size);
      }
      return;
    }
    for (const unsigned lane : EachLane{lanes}) {
      std::memcpy(packet + lane * size, memory + (anchor + delta[lane]), size);
    }
  });
}

void scatter(const Footprint& footprint, LaneMask lanes, std::byte* memory, std::uint64_t start,
             const std::byte* packet) {
  const unsigned first = std::countr_zero(lanes);
  if (footprint.dense() || footprint.one_address()) {
    const unsigned count = footprint.one_address() ? 1 : std::bit_width(lanes) - first;
    std::memcpy(memory + (footprint.offset(first) - start), packet + first * footprint.bytes,
                count * footprint.bytes);
    return;
  }
  const std::uint64_t anchor = footprint.anchor - start;
  const std::int32_t* delta = footprint.delta.data();
  with_size(footprint.bytes, [=](auto size) {
    for (LaneMask rest = lanes; rest != 0;) {
      const unsigned lane = std::bit_width(rest) - 1;
      rest ^= 1U << lane;
      std::memcpy(memory + (anchor + delta[lane]), packet + lane * size, size);
    }
  });
}

void pack(const ptx::Instruction& store, const ptx::Lanes& lanes, std::byte* packet) {
  with_size(store.size, [&](auto size) {
    if (is_whole_row(store, store.src[1])) {
      std::memcpy(packet, lanes.row<std::byte>(store.src[1]), kWarpSize * size);
      return;
    }
    for (unsigned element = 0; element < store.vector; ++element) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const std::uint64_t value = read_lane(lanes, store.src[1 + element], lane);
        std::memcpy(packet + (lane * store.vector + element) * size, &value,
                    std::min<unsigned>(size, sizeof value));
      }
    }
  });
}

std::byte* landing_place(const ptx::Instruction& load, const ptx::Lanes& lanes, Packet& spare) {
  const bool direct = lanes.whole_row && load.dst_count != 0 && is_whole_row(load, load.dst[0]);
  return direct ? lanes.row<std::byte>(load.dst[0]) : spare.data();
}

void unpack(const ptx::Instruction& load, const ptx::Lanes& lanes, const std::byte* packet) {
  if (load.dst_count == 0 || packet == lanes.row<std::byte>(load.dst[0])) return;
  const unsigned unused_bits = load.type == ptx::ValueType::Signed ? 64 - 8 * load.size : 0;
  with_size(load.size, [&](auto size) {
    if (lanes.whole_row && is_whole_row(load, load.dst[0])) {
      std::memcpy(lanes.row<std::byte>(load.dst[0]), packet, kWarpSize * size);
      return;
    }
    if (lanes.whole_row && load.vector == 1 && size <= 4) {
      if (size == 1) return widen<std::uint8_t>(load, lanes, packet);
      if (size == 2) return widen<std::uint16_t>(load, lanes, packet);
      return widen<std::uint32_t>(load, lanes, packet);
    }
    if (load.vector == 1 && load.size == 4 && !load.dst[0].wide) {
      return blend(lanes.row<std::uint32_t>(load.dst[0]), packet, lanes.active);
    }
    for (unsigned element = 0; element < load.vector; ++element) {
      for (const unsigned lane : EachLane{lanes.active}) {
        std::uint64_t value = 0;
        std::memcpy(&value, packet + (lane * load.vector + element) * size,
                    std::min<unsigned>(size, sizeof value));
        write_lane(lanes, load.dst[element], lane,
                   static_cast<std::int64_t>(value << unused_bits) >> unused_bits);
      }
    }
  });
}

}  // namespace warpbox::machine
