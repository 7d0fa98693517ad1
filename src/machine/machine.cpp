#include "machine/machine.h"

#include <sched.h>

#include <algorithm>
#include <cstring>

#include "machine/launch_summary.h"
#include "machine/memory/memory_server.h"
#include "machine/schedule/block_scheduler.h"
#include "machine/schedule/deadlock.h"
#include "machine/timing/requests.h"
#include "machine/timing/warp_scheduler.h"
#include "machine/warp/special_registers.h"

namespace warpbox::machine {
namespace {

// An epoch with less work than this is not worth handing to other threads.
constexpr std::uint64_t kInstructionsWorthSharing = 200;
constexpr std::uint64_t kEpochsBetweenProgress = 256;

unsigned host_threads(const Options& options, const Profile& profile) {
  unsigned threads = options.jobs;
  cpu_set_t allowed;
  if (threads == 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    threads = std::min(CPU_COUNT(&allowed), 8);  // Past that, the serial end of an epoch dominates.
  }
  return std::clamp(threads, 1U, profile.sms + 1);
}

LaunchContext make_context(LoadedProgram& program, const Launch& launch, const Options& options,
                           const RunOptions& run, GlobalMemory& memory) {
  LaunchContext context{launch, program.steps.data(), program.constants.data(), &memory};
  context.warps_per_block = (launch.threads_per_block + kWarpSize - 1) / kWarpSize;
  for (auto& axis : context.thread_index) axis.resize(context.warps_per_block * kWarpSize);
  for (std::uint32_t thread = 0; thread < launch.threads_per_block; ++thread) {
    const Dim3 index = launch.config.block.coordinates(thread);
    context.thread_index[0][thread] = index.x;
    context.thread_index[1][thread] = index.y;
    context.thread_index[2][thread] = index.z;
  }
  context.first_cycle = run.first_cycle;
  context.schedule = options.schedule;
  context.use_l1 = options.l1;
  context.count_lines = options.hot_spots;
  context.find_stale = run.find_stale;
  for (const Observer* observer : run.observers) {
    const Interests interests = observer->interests();
    context.interests.accesses |= interests.accesses || interests.values;
    context.interests.values |= interests.values;
    context.interests.warp_spans |= interests.warp_spans;
  }
  fill_launch_rows(context);
  return context;
}

// Most inputs are only read, and were written whole before. Their loads need not be logged at all.
void mark_unwatched(const LaunchContext& launch, std::span<Observer* const> observers) {
  DevicePointer pointer = 0;
  for (std::size_t at = 0; at + sizeof pointer <= launch.arguments.size(); at += sizeof pointer) {
    std::memcpy(&pointer, &launch.arguments[at], sizeof pointer);
    Allocation* allocation = launch.memory->find(pointer);
    const auto watches = [&](Observer* observer) { return observer->watches_loads(*allocation); };
    if (allocation != nullptr && std::none_of(observers.begin(), observers.end(), watches)) {
      allocation->unwatched_in = launch.run;
    }
  }
}

}  // namespace

/// One launch, from its first block to its last.
class EpochLoop {
 public:
  EpochLoop(Machine& machine, LaunchContext& launch, const RunOptions& options, Random seeds)
      : machine_(machine),
        launch_(launch),
        options_(options),
        services_{options.limits},
        blocks_(machine.sms_, launch, seeds.next()),
        server_(machine.l2_, services_, machine.pool_, seeds.next()) {}

  Outcome run() {
    std::optional<LaunchStatus> cut_short;
    while (!cut_short && blocks_done_ < launch_.config.grid.volume()) {
      launch_.epoch_start = now_;
      launch_.epoch_end = now_ + launch_.profile->l2_latency;
      blocks_.deal(now_, launch_.epoch_end);
      run_sms();
      end_epoch();
      cut_short = reason_to_stop();
      now_ = std::max(launch_.epoch_end, next_event());
    }
    tell_observers();
    return outcome(cut_short);
  }

 private:
  void run_sms() {
    running_.clear();
    if (launch_.schedule == Schedule::Serial) {
      tell_observers();
      if (const auto [sm, warp] = blocks_.next_serial_warp(); warp != nullptr) {
        run_alone(*sm, *warp, now_, launch_.epoch_end);
      }
      running_.assign(blocks_.used_sms().begin(), blocks_.used_sms().end());
      return;
    }
    for (Sm* sm : blocks_.used_sms()) {
      if (sm->next_wake < launch_.epoch_end) running_.push_back(sm);
    }
    const auto run_sm = [this](std::size_t i) { run_epoch(*running_[i], launch_.epoch_end); };
    const std::size_t tasks = running_.size() + (heard_.empty() ? 0 : 1);
    if (tasks > 1 && recent_work_ >= kInstructionsWorthSharing) {
      machine_.pool_.run(running_.size(), run_sm, [this] { tell_observers(); });
    } else {
      tell_observers();
      for (std::size_t i = 0; i < running_.size(); ++i) run_sm(i);
    }
  }

  void end_epoch() {
    const std::vector<Turn>& order = server_.serve(running_, launch_);
    for (Sm* sm : running_) {
      // The serial schedule's next turn depends on the answers.
      if (launch_.schedule == Schedule::Serial) complete_requests(*sm);
      blocks_done_ += retire_blocks(*sm);
    }
    if (options_.observers.empty()) {
      for (Sm* sm : running_) sm->log.clear();
      return;
    }
    heard_order_ = order;
    for (Sm* sm : running_) {
      heard_.push_back(&machine_.heard_logs_[sm->id]);
      std::swap(sm->log, *heard_.back());
    }
  }

  void tell_observers() {
    for (const Turn& turn : heard_order_) {
      heard_[turn.sm]->deliver(turn.events_before, launch_, options_.observers);
    }
    for (EventLog* log : heard_) log->drain(launch_, options_.observers);
    heard_order_.clear();
    heard_.clear();
  }

  std::optional<LaunchStatus> reason_to_stop() {
    std::uint64_t instructions = 0;
    bool fatal = false;
    for (const Sm* sm : blocks_.used_sms()) {
      instructions += sm->stats.warp_instructions;
      fatal |= sm->fatal;
    }
    recent_work_ = (recent_work_ + instructions - instructions_) / 2;
    instructions_ = instructions;

    if (fatal) return LaunchStatus::Trapped;
    if (instructions > machine_.options_.max_instructions) return LaunchStatus::OverBudget;
    if (deadlock_.deadlocked(blocks_.used_sms(), launch_)) return LaunchStatus::Deadlock;
    if (++epochs_ % kEpochsBetweenProgress == 0 && options_.on_progress &&
        !options_.on_progress(
            {launch_.kernel->name, blocks_done_, launch_.config.grid.volume(), instructions})) {
      return LaunchStatus::Interrupted;
    }
    return std::nullopt;
  }

  // Idle cycles are skipped.
  std::uint64_t next_event() {
    std::uint64_t next = blocks_.next_deal();
    if (launch_.schedule == Schedule::Serial) {
      const Warp* warp = blocks_.next_serial_warp().warp;
      if (warp != nullptr) next = std::min(next, warp->wakes_at);
    } else {
      for (const Sm* sm : blocks_.used_sms()) next = std::min(next, sm->next_wake);
    }
    return next == kNever ? 0 : next;
  }

  Outcome outcome(std::optional<LaunchStatus> cut_short) {
    const std::span<Sm* const> sms = blocks_.used_sms();
    std::uint64_t cycles = cut_short ? launch_.epoch_end : 0;
    for (Sm* sm : sms) {
      finish_launch(*sm);
      cycles = std::max(cycles, sm->quiet_at);
    }

    Outcome result;
    result.stats = sum_stats(launch_, sms, server_.counters(), cycles);
    result.faults = merge_faults(sms);
    result.status = status_after(result.faults);
    if (cut_short && *cut_short != LaunchStatus::Trapped) {
      result.status = *cut_short;
      result.whereabouts = find_whereabouts(sms);
    }
    result.blocks_waiting = blocks_.blocks_waiting();
    result.output = std::move(services_.output);
    result.errors = std::move(services_.errors);
    result.output_left_out = services_.output_left_out;
    return result;
  }

  Machine& machine_;
  LaunchContext& launch_;
  const RunOptions& options_;
  Services services_;
  BlockScheduler blocks_;
  MemoryServer server_;
  DeadlockDetector deadlock_;

  std::uint64_t now_ = 0, epochs_ = 0, blocks_done_ = 0;
  std::uint64_t instructions_ = 0, recent_work_ = 0;
  std::vector<Sm*> running_;
  // The last epoch's events, which the observers have yet to hear.
  std::vector<EventLog*> heard_;
  std::vector<Turn> heard_order_;
};

Machine::Machine(const Profile& profile, const Options& options)
    : options_(options),
      l2_(profile),
      sms_(profile.sms),
      heard_logs_(profile.sms),
      pool_(host_threads(options, profile)) {}

Outcome Machine::run(LoadedProgram& program, const Launch& launch, const RunOptions& options) {
  memory_.fill_all_fresh(pool_);
  l2_.start_launch();
  for (EventLog& log : heard_logs_) log.clear();
  LaunchContext context = make_context(program, launch, options_, options, memory_);
  context.l2 = &l2_;
  context.run = ++runs_;
  Random seeds{Random{options_.seed}.next() + options.number};
  seeds.state = seeds.next();

  for (Observer* observer : options.observers) observer->launch_started(launch);
  mark_unwatched(context, options.observers);
  Outcome outcome = EpochLoop(*this, context, options, seeds).run();
  for (Observer* observer : options.observers) observer->launch_finished();
  return outcome;
}

void Machine::roll_back() {
  memory_.roll_back();
  l2_.roll_back();
}

}  // namespace warpbox::machine
