#include "machine/timing/l2_cache.h"

#include <algorithm>
#include <bit>

#include "machine/memory/footprint.h"

namespace warpbox::machine {

L2Cache::L2Cache(const Profile& profile)
    : profile_(profile),
      lines_(std::max(1U, profile.l2_bytes / kLineBytes)),
      slices_(profile.l2_slices),
      interleave_shift_(std::countr_zero(profile.l2_interleave / kLineBytes)),
      dram_sector_cycles_(kSectorBytes * (profile.clock_mhz / 1e3) / profile.dram_gb_per_second),
      // calloc's pages cost nothing until they are used, and a large L2 has megabytes of tags.
      tags_(static_cast<TagEntry*>(std::calloc(lines_.value, sizeof(TagEntry)))) {
  if (!tags_) throw std::bad_alloc();
}

void L2Cache::start_launch() {
  launch_ = launch_ % ((1U << 24) - 1) + 1;
  replaced_.clear();
  slice_free_.assign(profile_.l2_slices, 0);
  dram_free_ = 0;
}

void L2Cache::roll_back() {
  for (const auto& [index, entry] : replaced_) tags_[index] = entry;
}

Transaction L2Cache::locate(std::uint64_t line, std::uint8_t sectors) const {
  // Each tag starts at another index, so equally large arrays do not evict each other.
  const auto tag = static_cast<std::uint32_t>(lines_.divide(line).quotient);
  const auto index = static_cast<std::uint32_t>(lines_.divide(line + tag * 40503ULL).remainder);
  // Folding in the high bits spreads a power-of-two stride over the slices.
  const auto stretch = static_cast<std::uint32_t>(line >> interleave_shift_);
  const std::uint64_t slice = slices_.divide(stretch + (stretch >> 7) + (stretch >> 14)).remainder;
  return {.line = line,
          .index = index,
          .tag = tag,
          .slice = static_cast<std::uint8_t>(slice),
          .sectors = sectors,
          .reads = true};
}

std::uint64_t L2Cache::serve(const Transaction& transaction, std::uint64_t cycle,
                             LaunchStats& stats) {
  const double now = to_double(cycle);
  const unsigned sectors = count_sectors(transaction.sectors);

  double& slice = slice_free_[transaction.slice];
  slice = std::max(slice, now) + (transaction.atomic_steps != 0
                                      ? transaction.atomic_steps * profile_.atomic_step_cycles
                                      : sectors * profile_.l2_sector_cycles);
  double done = slice + profile_.l2_latency;

  TagEntry& entry = tags_[transaction.index];
  if (entry.launch != launch_) replaced_.emplace_back(transaction.index, entry);
  unsigned written_back = 0;
  if (entry.tag != transaction.tag) {
    written_back = count_sectors(entry.dirty);
    entry = {.tag = transaction.tag};
  }
  const unsigned fetched =
      transaction.reads ? count_sectors(transaction.sectors & ~entry.present) : 0;
  entry.launch = launch_;
  entry.present |= transaction.sectors;
  if (transaction.writes) entry.dirty |= transaction.sectors;

  if (fetched + written_back != 0) {
    dram_free_ = std::max(dram_free_, now) + (fetched + written_back) * dram_sector_cycles_;
    done = std::max(done, dram_free_ + (fetched != 0 ? profile_.dram_latency : 0));
  }
  if (transaction.reads) stats.l2_hits += sectors - fetched;
  stats.l2_misses += fetched;
  stats.dram_bytes += (fetched + written_back) * kSectorBytes;
  stats.atomic_steps += transaction.atomic_steps;
  return to_cycle(done);
}

}  // namespace warpbox::machine
