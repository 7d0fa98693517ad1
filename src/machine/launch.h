// What is settled about a launch before it runs: its code, its occupancy and its shared memory.
#pragma once

#include <memory>

#include "machine/events.h"
#include "machine/warp/warp.h"

namespace warpbox::machine {

/// A program with what one machine adds to it.
struct LoadedProgram {
  LoadedProgram(std::shared_ptr<const ptx::Program> source, const Profile& profile);

  std::shared_ptr<const ptx::Program> program;
  std::vector<PlannedInstruction> plan;
  RowStorage constants;
  std::vector<DevicePointer> variables;
};

/// The registers that a thread of this kernel is likely to need on hardware.
std::uint32_t estimate_registers(const ptx::Program& program, const ptx::Kernel& kernel);

/// What one block needs. The registers are capped, so that an estimate never rules a launch out.
BlockNeeds block_needs(const Profile& profile, const ptx::Program& program,
                       const ptx::Kernel& kernel, const LaunchConfig& config);

Launch describe_launch(const Profile& profile, const LoadedProgram& program,
                       const ptx::Kernel& kernel, const LaunchConfig& config,
                       std::span<const std::byte> arguments);

/// Calls `visit(instruction)` for all the code that the launch can reach.
template <class Visit>
void for_each_instruction(const Launch& launch, Visit visit) {
  for (const std::uint32_t index : launch.kernel->functions) {
    const ptx::Function& function = launch.program->functions[index];
    for (std::uint32_t pc = function.entry; pc < function.end; ++pc) {
      visit(launch.program->code[pc]);
    }
  }
}

}  // namespace warpbox::machine
