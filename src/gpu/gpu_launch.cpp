// The part of Gpu that launches kernels and collects what the observers saw.
#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.h"
#include "check/fault_findings.h"
#include "check/hang_findings.h"
#include "check/wording.h"
#include "gpu/race_details.h"
#include "gpu/state.h"
#include "machine/running_launch.h"

namespace warpbox {
namespace {

constexpr std::size_t kMostLaunchesKept = 10'000;
constexpr std::uint64_t kEpochsBetweenProgress = 256;
constexpr Dim3 kLargestGrid{0x7fffffff, 65535, 65535}, kLargestBlock{1024, 1024, 64};

bool within(Dim3 shape, Dim3 limit) {
  return shape.x <= limit.x && shape.y <= limit.y && shape.z <= limit.z;
}

std::string text(Dim3 shape) { return fmt::format("({},{},{})", shape.x, shape.y, shape.z); }

// A read that races with the write it needed is one mistake, not two.
bool is_part_of_race(const Finding& uninitialized, const std::vector<Finding>& races) {
  const SourceLocation& at = uninitialized.sites[0].location;
  return std::any_of(races.begin(), races.end(), [&](const Finding& race) {
    return race.space == uninitialized.space && race.variable == uninitialized.variable &&
           !race.lost_updates &&
           std::any_of(race.sites.begin(), race.sites.end(), [&](const Site& site) {
             return site.location.line == at.line && site.location.file == at.file;
           });
  });
}

Finding output_cut(const machine::Launch& launch, std::uint64_t limit, std::uint64_t left_out) {
  return {.kind = "limit",
          .severity = Severity::Warning,
          .kernel = launch.kernel->name,
          .message = fmt::format("`{}` printed more than {}; the other {} are dropped",
                                 launch.kernel->name, base::counted(limit, "byte"),
                                 base::with_commas(left_out)),
          .helps = {"print from fewer threads, or raise `cudaLimitPrintfFifoSize`"}};
}

}  // namespace

std::vector<machine::Observer*> Gpu::State::observers(const Ordering& ordering) const {
  std::vector<machine::Observer*> all{
      races.get(),         ordering.concurrent ? streams.get() : nullptr,
      tsan.get(),          uninitialized.get(),
      hot_addresses.get(), timeline.get()};
  std::erase(all, nullptr);
  return all;
}

Occupancy Gpu::occupancy(const Kernel& kernel, const LaunchConfig& config) const {
  const ptx::Program& program = *kernel.program;
  return warpbox::occupancy(
      profile(), machine::block_needs(profile(), program, program.kernels[kernel.index], config));
}

std::string Gpu::launch_problem(const Kernel& kernel, const LaunchConfig& config) const {
  const Profile& gpu = profile();
  if (!within(config.block, kLargestBlock) || config.block.volume() > gpu.threads_per_block) {
    return fmt::format("a block of {} threads is too large: the limits are {} in all, and {} in z",
                       text(config.block), gpu.threads_per_block, kLargestBlock.z);
  }
  if (!within(config.grid, kLargestGrid)) {
    return fmt::format("a grid of {} blocks is too large: the limit is {}", text(config.grid),
                       text(kLargestGrid));
  }
  if (config.block.volume() == 0 || config.grid.volume() == 0) {
    return fmt::format("a grid of {} blocks of {} threads is empty", text(config.grid),
                       text(config.block));
  }
  if (kernel.max_threads != 0 && config.block.volume() > kernel.max_threads) {
    return fmt::format(
        "a block of {} threads is more than the {} of the kernel's __launch_bounds__",
        config.block.volume(), kernel.max_threads);
  }
  const std::uint64_t most_shared = std::max(gpu.shared_per_block, gpu.shared_per_block_optin);
  if (config.dynamic_shared_bytes > most_shared ||
      kernel.static_shared_bytes + config.dynamic_shared_bytes > most_shared) {
    return fmt::format(
        "{} static and {} dynamic bytes of shared memory are more than the {} a block can have",
        kernel.static_shared_bytes, config.dynamic_shared_bytes, most_shared);
  }
  const Occupancy fit = occupancy(kernel, config);
  if (fit.blocks_per_sm == 0) {
    return fmt::format("one block needs more {} than an SM has", fit.limited_by == Limiter::Shared
                                                                     ? "shared memory"
                                                                     : to_string(fit.limited_by));
  }
  const std::uint64_t slots = std::uint64_t{fit.blocks_per_sm} * gpu.sms;
  if (config.cooperative && config.grid.volume() > slots) {
    return fmt::format(
        "a cooperative grid must be resident all at once, and only {} of its {} blocks fit", slots,
        config.grid.volume());
  }
  const std::uint64_t resident =
      std::min(slots, config.grid.volume()) * fit.warps_per_block * ptx::kWarpSize;
  if (resident * kernel.local_bytes > gpu.memory_bytes) {
    return fmt::format(
        "{} bytes of local memory for each of {} resident threads are more than the GPU has",
        kernel.local_bytes, resident);
  }
  return {};
}

LaunchResult Gpu::launch(const Kernel& kernel, const LaunchConfig& config,
                         std::span<const std::byte> arguments, const Ordering& ordering) {
  State& state = *state_;
  const ptx::Kernel& code = kernel.program->kernels[kernel.index];
  if (!code.unsupported.empty()) throw CompileError(code.unsupported);
  if (const std::string problem = launch_problem(kernel, config); !problem.empty()) {
    throw UsageError(fmt::format("cannot launch `{}`: {}", kernel.name, problem));
  }
  if (arguments.size() < kernel.parameter_bytes) {
    throw UsageError(fmt::format("`{}` takes {} bytes of arguments, not {}", kernel.signature,
                                 kernel.parameter_bytes, arguments.size()));
  }

  machine::LoadedProgram& program = state.load(kernel.program);
  const machine::Launch launch = describe_launch(state.profile, program, code, config, arguments);
  const machine::RunOptions run{.number = state.launch_count++,
                                .first_cycle = state.cycles,
                                .limits = state.limits,
                                .observers = state.observers(ordering)};
  if (state.streams) state.streams->begin(ordering);
  if (state.tsan) state.tsan->order_next_launch(ordering);
  if (state.races) state.machine.memory().checkpoint();
  machine::RunningLaunch running(state.machine, program, launch, run);
  while (state.on_progress && running.resume(kEpochsBetweenProgress)) {
    if (!state.on_progress(running.progress())) running.interrupt();
  }
  machine::RunResult outcome = running.finish();

  for (const machine::Fault& fault : outcome.faults) {
    if (auto finding = check::describe_fault(launch, fault, state.options.check)) {
      state.findings.add(std::move(*finding));
    }
  }
  std::vector<Finding> races;
  if (state.tsan) races = state.tsan->take_findings();
  if (state.races) {
    const bool repeatable =
        outcome.status != LaunchStatus::OverBudget && outcome.status != LaunchStatus::Interrupted;
    races = race_findings({state.machine, program, launch, run, state.options.l1, repeatable},
                          state.races->take_races(), state.findings);
    state.machine.memory().drop_checkpoint();
  }
  if (state.streams) {
    const std::vector<Finding> between_streams = state.streams->end();
    if (!state.tsan) races.insert(races.end(), between_streams.begin(), between_streams.end());
  }
  state.add_findings(races);
  if (state.uninitialized) {
    for (Finding& finding : state.uninitialized->take_findings()) {
      if (!is_part_of_race(finding, races)) state.findings.add(std::move(finding));
    }
  }
  if (outcome.output_left_out != 0) {
    state.findings.add(output_cut(launch, state.limits.printf_bytes, outcome.output_left_out));
  }
  if (outcome.hung()) {
    state.findings.add(check::describe_hang(launch, outcome, state.options.max_instructions));
  }
  state.release_freed();

  outcome.stats.stream = ordering.stream;
  if (state.hot_addresses) outcome.stats.hot_addresses = state.hot_addresses->take();
  if (state.timeline) outcome.stats.timeline = state.timeline->take();
  state.cycles += outcome.stats.cycles + state.profile.launch_latency;
  if (state.launches.size() < kMostLaunchesKept) state.launches.push_back(outcome.stats);
  return std::move(static_cast<LaunchResult&>(outcome));
}

}  // namespace warpbox
