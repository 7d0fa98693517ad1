// Adds up what the SMs counted and saw during a launch.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

/// What is known before it runs: its shape and its occupancy.
LaunchStats describe_stats(const Launch& launch);
LaunchStats sum_stats(const LaunchContext& launch, std::span<Sm* const> sms, const LaunchStats& l2,
                      std::uint64_t cycles);

/// One fault for each kind and instruction, earliest first.
std::vector<Fault> merge_faults(std::span<Sm* const> sms);

/// How hardware would have ended a launch with these faults.
LaunchStatus status_after(const std::vector<Fault>& faults);

}  // namespace warpbox::machine
