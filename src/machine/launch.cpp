#include "machine/launch.h"

#include <algorithm>
#include <cstring>

#include "profile/occupancy.h"

namespace warpbox::machine {
namespace {

// Hardware code keeps a few registers for itself, and no kernel gets by with fewer than eight.
constexpr std::uint32_t kReservedRegisters = 4, kFewestRegisters = 8, kMostRegisters = 255;
constexpr std::uint32_t kDynamicSharedAlignment = 16;

std::uint32_t dynamic_shared_offset(const ptx::Kernel& kernel) {
  return (kernel.shared_bytes + kDynamicSharedAlignment - 1) & ~(kDynamicSharedAlignment - 1);
}

}  // namespace

LoadedProgram::LoadedProgram(std::shared_ptr<const ptx::Program> source, const Profile& profile)
    : program(std::move(source)), plan(plan_issue(*program, profile)) {
  constants.grow(program->constants.size());
  std::memcpy(constants.data(), program->constants.data(), program->constants.size());
}

std::uint32_t estimate_registers(const ptx::Program& program, const ptx::Kernel& kernel) {
  std::uint32_t live = 0;
  for (const std::uint32_t function : kernel.functions) {
    live = std::max(live, program.functions[function].live_registers);
  }
  return std::clamp(live + kReservedRegisters, kFewestRegisters, kMostRegisters);
}

BlockNeeds block_needs(const Profile& profile, const ptx::Program& program,
                       const ptx::Kernel& kernel, const LaunchConfig& config) {
  BlockNeeds needs{static_cast<std::uint32_t>(config.block.volume()),
                   std::min(estimate_registers(program, kernel), profile.registers_per_thread),
                   kernel.shared_bytes + config.dynamic_shared_bytes, config.carveout_percent};
  // As the real compiler would for __launch_bounds__, spill until the blocks asked for fit.
  const std::uint32_t wanted = std::max(1U, kernel.min_blocks);
  for (; needs.registers_per_thread > 1; --needs.registers_per_thread) {
    const Occupancy result = occupancy(profile, needs);
    if (result.blocks_per_sm >= wanted || result.limited_by != Limiter::Registers) break;
  }
  return needs;
}

Launch describe_launch(const Profile& profile, const LoadedProgram& program,
                       const ptx::Kernel& kernel, const LaunchConfig& config,
                       std::span<const std::byte> arguments) {
  Launch launch{.profile = &profile,
                .program = program.program.get(),
                .kernel = &kernel,
                .config = config,
                .arguments = arguments,
                .variables = program.variables};
  launch.occupancy = occupancy(profile, block_needs(profile, *launch.program, kernel, config));
  launch.block_slots = resident_blocks(profile, launch.occupancy);
  launch.threads_per_block = static_cast<std::uint32_t>(config.block.volume());
  launch.shared.resize(std::max<std::size_t>(1, launch.program->shared_variables.size()));
  for (const ptx::Kernel::SharedSlot& slot : kernel.shared) {
    launch.shared[slot.variable] = {slot.offset,
                                    launch.program->shared_variables[slot.variable].size};
  }
  launch.shared[0] = {dynamic_shared_offset(kernel),
                      static_cast<std::uint32_t>(config.dynamic_shared_bytes)};
  launch.shared_bytes = launch.shared[0].offset + launch.shared[0].size;
  for_each_instruction(launch, [&](const ptx::Instruction& instruction) {
    launch.has_fences |= instruction.orders_memory();
  });
  return launch;
}

}  // namespace warpbox::machine
