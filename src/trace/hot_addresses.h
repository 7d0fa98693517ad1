// Counts the atomics on each address. Memory serves those on one address one by one, so the
// hottest address sets the least time that a launch can take.
//
// A shared address is counted over all blocks, although each block has its own.
#pragma once

#include <unordered_map>

#include "trace/recorder.h"

namespace warpbox::trace {

class HotAddresses : public Recorder {
 public:
  static constexpr std::size_t kReported = 32;

  /// Counts are exact up to `capacity` addresses. Past that the colder half is forgotten whenever
  /// the table fills: a hot address stays, and a count can only be too low.
  explicit HotAddresses(std::size_t capacity = 1 << 18) : capacity_(capacity) {}

  /// The hottest addresses of the launch that has just finished, hottest first.
  std::vector<HotAddress> take();
  void add_to(LaunchStats& stats) override { stats.hot_addresses = take(); }

  machine::Interests interests() const override { return {.accesses = true}; }
  void launch_started(const machine::Launch& launch) override { launch_ = &launch; }
  void launch_finished() override;
  void access(const machine::Access& access) override;

 private:
  struct Place {
    const machine::Allocation* allocation = nullptr;  ///< Null for shared memory.
    std::uint64_t offset = 0;

    bool operator==(const Place&) const = default;
  };
  struct PlaceHash {
    std::size_t operator()(const Place& place) const;
  };
  struct Tally {
    std::uint64_t atomics = 0;
    std::uint32_t shared_variable = 0, bytes = 0;
  };

  void forget_colder_half();

  std::size_t capacity_;
  const machine::Launch* launch_ = nullptr;
  std::unordered_map<Place, Tally, PlaceHash> tallies_;
  std::vector<HotAddress> hottest_;
};

}  // namespace warpbox::trace
