// For tests that drive the machine themselves, with no Gpu around it.
#pragma once

#include "machine/machine.h"

namespace warpbox::testing {

/// One kernel on a machine of its own, with an array of 16 zeros.
struct Rig {
  Rig(const Kernel& kernel, const LaunchConfig& config, Schedule schedule = Schedule::Hardware)
      : options{.schedule = schedule}, program(kernel.program, profile) {
    machine::Allocation& array = *gpu.memory().allocate(16 * sizeof(int), MemoryKind::Device, {});
    gpu.memory().fill_fresh(array);
    values = {reinterpret_cast<int*>(array.data), 16};
    std::ranges::fill(values, 0);
    argument = array.base;
    launch = describe_launch(profile, program, program.program->kernels[kernel.index], config,
                             std::as_bytes(std::span(&argument, 1)));
  }

  Profile profile = load_profile("tiny");
  Options options;
  machine::Machine gpu{profile, options};
  machine::LoadedProgram program;
  std::span<int> values;
  DevicePointer argument = 0;
  machine::Launch launch;
};

}  // namespace warpbox::testing
