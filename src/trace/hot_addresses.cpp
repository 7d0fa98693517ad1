#include "trace/hot_addresses.h"

#include <warpbox/kinds.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "machine/names.h"

namespace warpbox::trace {
namespace {

/// Shared memory, then allocations in the order they were made. Unlike a pointer, this repeats.
std::uint64_t rank(const machine::Allocation* allocation) {
  return allocation == nullptr ? 0 : std::uint64_t{allocation->id} + 1;
}

}  // namespace

std::size_t HotAddresses::PlaceHash::operator()(const Place& place) const {
  return rank(place.allocation) << 40 ^ place.offset;
}

void HotAddresses::access(const machine::Access& access) {
  if (!access.reads() || !access.writes()) return;
  for (unsigned lane : machine::EachLane{access.lanes}) {
    Tally& tally = tallies_[{access.allocation, access.offset(lane)}];
    tally = {tally.atomics + 1, access.shared_variable, access.bytes};
  }
  if (tallies_.size() > capacity_) forget_colder_half();
}

void HotAddresses::forget_colder_half() {
  std::vector<std::pair<std::uint64_t, std::size_t>> heat;  // The hash only breaks ties.
  heat.reserve(tallies_.size());
  for (const auto& [place, tally] : tallies_) heat.emplace_back(tally.atomics, ~PlaceHash{}(place));
  const auto median = heat.begin() + std::ssize(heat) / 2;
  std::nth_element(heat.begin(), median, heat.end());
  std::erase_if(tallies_, [&](const auto& entry) {
    return std::pair{entry.second.atomics, ~PlaceHash{}(entry.first)} < *median;
  });
}

void HotAddresses::launch_finished() {
  using Tallied = std::pair<Place, Tally>;
  std::vector<Tallied> top(std::min(tallies_.size(), kReported));
  std::partial_sort_copy(
      tallies_.begin(), tallies_.end(), top.begin(), top.end(), [](const auto& a, const auto& b) {
        return std::tuple{b.second.atomics, rank(a.first.allocation), a.first.offset} <
               std::tuple{a.second.atomics, rank(b.first.allocation), b.first.offset};
      });
  hottest_.clear();
  for (const auto& [place, tally] : top) {
    hottest_.push_back(
        {machine::element_name(*launch_, place.allocation, tally.shared_variable, place.offset,
                               tally.bytes),
         to_string(place.allocation == nullptr ? MemorySpace::Shared : MemorySpace::Global),
         tally.atomics});
  }
  tallies_ = decltype(tallies_)();  // clear() would keep the buckets, and walk them every launch.
}

std::vector<HotAddress> HotAddresses::take() { return std::exchange(hottest_, {}); }

}  // namespace warpbox::trace
