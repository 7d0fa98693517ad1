// How many blocks of a kernel fit on one SM.
//
// A resident block holds four things until it ends: warps, a block slot, registers and shared
// memory. Each allows some number of blocks, and the smallest number wins. Hardware hands them out
// in units, so a block of 33 threads costs two whole warps.
#include "profile/occupancy.h"

#include <algorithm>
#include <limits>

namespace warpbox {
namespace {

constexpr std::uint64_t kWarpSize = 32;
constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

/// A warp's registers all lie in one partition of the register file, so what is left over in each
/// partition is wasted.
std::uint64_t warps_with_registers(const Profile& profile, std::uint64_t registers_per_warp) {
  return profile.registers_per_sm / profile.warp_unit / registers_per_warp * profile.warp_unit;
}

/// The smallest size that the shared part of the store can take and that holds `bytes`.
std::uint32_t carveout_for(const Profile& profile, std::uint64_t bytes) {
  for (std::uint32_t size : profile.carveouts) {
    if (size >= bytes) return size;
  }
  return profile.shared_per_sm;
}

/// A preference is only a hint: it gives way when not even one block would fit.
std::uint32_t shared_on_offer(const Profile& profile, int percent, std::uint64_t block_bytes) {
  if (percent < 0) return profile.shared_per_sm;
  const std::uint64_t preferred = std::uint64_t{profile.shared_per_sm} * percent / 100;
  return carveout_for(profile, std::max(preferred, block_bytes));
}

}  // namespace

const char* to_string(Limiter limiter) {
  switch (limiter) {
    case Limiter::Threads: return "threads";
    case Limiter::Blocks: return "blocks";
    case Limiter::Registers: return "registers";
    case Limiter::Shared: break;
  }
  return "shared";
}

const char* limiter_text(Limiter limiter) {
  if (limiter == Limiter::Blocks) return "block slots";
  return limiter == Limiter::Shared ? "shared memory" : to_string(limiter);
}

std::uint64_t resident_blocks(const Profile& profile, const Occupancy& fit) {
  return std::uint64_t{profile.sms} * fit.blocks_per_sm;
}

Occupancy occupancy(const Profile& profile, const BlockNeeds& needs) {
  const std::uint64_t warps =
      std::max<std::uint64_t>(1, (needs.threads + kWarpSize - 1) / kWarpSize);
  const std::uint64_t warp_registers =
      round_up(needs.registers_per_thread * kWarpSize, profile.register_unit);
  const std::uint64_t shared =
      round_up(std::min(needs.shared_bytes, kUnlimited) + profile.shared_reserved_per_block,
               profile.shared_unit);
  const std::uint32_t offered = shared_on_offer(profile, needs.carveout_percent, shared);

  std::uint64_t by_threads = profile.threads_per_sm / kWarpSize / warps;
  std::uint64_t by_registers =
      warp_registers == 0 ? kUnlimited : warps_with_registers(profile, warp_registers) / warps;
  std::uint64_t by_shared = shared == 0 ? kUnlimited : offered / shared;
  if (needs.threads == 0 || needs.threads > profile.threads_per_block) by_threads = 0;
  if (needs.registers_per_thread > profile.registers_per_thread) by_registers = 0;
  if (needs.shared_bytes > profile.shared_per_block_optin) by_shared = 0;

  Occupancy result;
  result.allowed = {static_cast<std::uint32_t>(by_threads), profile.blocks_per_sm,
                    static_cast<std::uint32_t>(by_registers),
                    static_cast<std::uint32_t>(by_shared)};
  const auto* least = std::ranges::min_element(result.allowed);  // The first, in a tie.
  result.blocks_per_sm = *least;
  result.limited_by = static_cast<Limiter>(least - result.allowed.data());
  result.warps_per_block = warps;
  result.registers_per_block = std::min(warps * std::min(warp_registers, kUnlimited), kUnlimited);
  result.shared_per_block = std::min(shared, kUnlimited);

  // With no preference, L1 gets whatever the resident blocks do not need.
  result.shared_per_sm =
      needs.carveout_percent < 0 ? carveout_for(profile, shared * result.blocks_per_sm) : offered;
  result.l1_bytes = profile.l1_bytes - (profile.carveouts.empty() ? 0 : result.shared_per_sm);
  return result;
}

}  // namespace warpbox
