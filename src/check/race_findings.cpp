#include "check/race_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "check/wording.h"
#include "machine/launch.h"
#include "machine/names.h"

namespace warpbox::check {
namespace {

using machine::Launch;
using ptx::Op;

constexpr std::string_view kAtomicHelp =
    "make the update one indivisible step, with `atomicAdd`, `atomicMax`, `atomicInc` or their kin";

/// What the kernel's code shows of how its author meant to synchronise.
struct Habits {
  bool barrier = false, block_fence = false, device_fence = false, polls = false;
};

Habits habits_of(const Launch& launch) {
  Habits habits;
  for_each_instruction(launch, [&](const ptx::Instruction& instruction) {
    const bool fences = instruction.op == Op::Fence || instruction.order >= ptx::Order::Acquire;
    habits.barrier |= instruction.op == Op::Barrier;
    habits.block_fence |= fences && instruction.scope == ptx::Scope::Block;
    habits.device_fence |= fences && instruction.scope != ptx::Scope::Block;
    if ((instruction.op == Op::Load || instruction.op == Op::Atomic) &&
        instruction.order != ptx::Order::Weak) {
      const auto op = static_cast<ptx::AtomicOp>(instruction.variant);
      const bool filters =
          instruction.op == Op::Atomic && (op == ptx::AtomicOp::Min || op == ptx::AtomicOp::Max);
      habits.polls |= !filters && launch.program->accesses[instruction.target].steers_branch;
    }
  });
  return habits;
}

/// Everything that the wording of one race depends on.
struct Scene {
  const Launch& launch;
  const Race& race;
  const ptx::Instruction &first, &second;
  const SourceLocation &first_at, &second_at;
  std::string element;
  Habits habits;

  bool steers(const ptx::Instruction& instruction) const {
    return instruction.op == Op::Load && launch.program->accesses[instruction.target].steers_branch;
  }
  std::string between() const {
    if (first_at.file != second_at.file || first_at.line == second_at.line) {
      return "between the two accesses";
    }
    return fmt::format("between lines {} and {}", std::min(first_at.line, second_at.line),
                       std::max(first_at.line, second_at.line));
  }
};

void help_within_block(const Scene& scene, Finding& finding) {
  finding.message =
      fmt::format("two threads access `{}` with no barrier between them", scene.element);
  finding.notes.emplace_back(
      scene.race.distance == Distance::SameWarp
          ? "these threads are in one warp, but its lanes are not promised to run in step"
          : "warps advance independently, so either access can come first");
  const char* barrier = scene.race.distance == Distance::SameWarp
                            ? "`__syncwarp()` or `__syncthreads()`"
                            : "`__syncthreads()`";
  if (scene.first_at.line == scene.second_at.line) {
    finding.helps.push_back(fmt::format(
        "call {} between one thread's access and the other's: at the end of each round of a loop, "
        "or after reading into a local variable and before storing",
        barrier));
  } else if (scene.first_at.file == scene.second_at.file &&
             scene.first_at.line > scene.second_at.line && scene.habits.barrier) {
    finding.helps.push_back(fmt::format(
        "call {} {}; in a loop, one is also needed after line {}, before the next round starts",
        barrier, scene.between(), scene.first_at.line));
  } else {
    finding.helps.push_back(fmt::format("call {} {}", barrier, scene.between()));
  }
}

void help_across_blocks(const Scene& scene, Finding& finding) {
  finding.notes.emplace_back(
      "blocks run in any order, on SMs whose L1 caches do not see each other");
  if (scene.habits.block_fence) {
    finding.helps.emplace_back(
        "`__threadfence_block()` and block scope order memory for one block only; between blocks "
        "use `__threadfence()` or device scope");
  } else if (scene.habits.polls) {
    finding.helps.emplace_back(
        "an atomic flag or lock orders nothing by itself: call `__threadfence()` before setting or "
        "releasing it, and again after seeing or taking it, in every thread that passes it on");
  } else {
    if (scene.habits.barrier) {
      finding.notes.emplace_back(
          "a barrier covers one block only: `__syncthreads()` cannot order these");
    }
    finding.helps.emplace_back(
        "end this kernel after the first step and do the second in another: only the end of a "
        "kernel waits for every block");
    finding.helps.emplace_back("if the kernel works in place, write to a second buffer");
  }
}

void explain_unordered(const Scene& scene, Finding& finding) {
  finding.message =
      fmt::format("two threads access `{}` with nothing to order them", scene.element);
  const bool one_atomic = (scene.first.op == Op::Atomic) != (scene.second.op == Op::Atomic);
  const bool both_store = scene.first.op == Op::Store && scene.second.op == Op::Store;
  const bool decides = scene.steers(scene.first) || scene.steers(scene.second);
  const bool far = scene.race.distance == Distance::OtherBlock;

  if (one_atomic && far) {
    finding.notes.emplace_back(
        "an atomic protects only against other atomics; this plain access races with it");
    finding.helps.emplace_back(
        "use the value that the atomic returns, or make the other access atomic too (`atomicExch` "
        "to store, `atomicAdd(p, 0)` to read), or move it to another kernel");
    return;
  }
  if (both_store && scene.race.earlier.pc == scene.race.later.pc && !scene.habits.polls) {
    finding.message =
        fmt::format("two threads write `{}` with nothing to order them", scene.element);
    finding.notes.emplace_back(
        "either write may be the one that stays; it is a race even if the values are equal");
    finding.helps.emplace_back(
        "give each thread an element of its own, let one thread do the write, or use `atomicExch`");
    return;
  }
  if (far && decides && !scene.habits.polls) {
    finding.notes.emplace_back(
        "the value can change between one thread's test and what it does next, and a plain read "
        "may come from a stale L1 cache");
    finding.helps.emplace_back(
        "test and update in one atomic, such as `atomicMax` or `atomicCAS`; for a flag, use "
        "atomics with `__threadfence()`");
    return;
  }
  if (far) return help_across_blocks(scene, finding);
  help_within_block(scene, finding);
}

void explain_missing_acquire(const Scene& scene, Finding& finding) {
  finding.message =
      fmt::format("`{}` is handed over with a fence on the writer's side only", scene.element);
  finding.notes.emplace_back(
      scene.race.hazard == Hazard::StaleRead
          ? "without a fence of its own the second thread read an old value from its SM's L1 cache"
          : "this run got the right value, but without a fence of its own the second thread may "
            "read an old one from its SM's L1 cache");
  finding.helps.push_back(fmt::format(
      "add the missing `__threadfence()` after the atomic or volatile read that sees the signal, "
      "before {}",
      line_text(scene.second_at, scene.second_at)));
}

void explain(const Scene& scene, Finding& finding) {
  switch (scene.race.hazard) {
    case Hazard::Unordered: return explain_unordered(scene, finding);
    case Hazard::StaleRead:
    case Hazard::MissingAcquire: return explain_missing_acquire(scene, finding);
    case Hazard::NarrowScope:
      finding.message =
          fmt::format("threads of different blocks access `{}` with block scope", scene.element);
      finding.notes.emplace_back("an atomic is indivisible only for the threads within its scope");
      finding.helps.emplace_back(
          "widen the scope: drop `_block`, or use `cuda::thread_scope_device`");
      return;
    case Hazard::VolatileUpdate:
      finding.kind = "lost-update";
      finding.message =
          fmt::format("`volatile` does not make the update of `{}` atomic", scene.element);
      finding.notes.emplace_back(
          "`volatile` only makes each read and write go to memory; another thread can still write "
          "between the two");
      finding.helps.emplace_back(kAtomicHelp);
      return;
    case Hazard::MixedSizes:
      finding.message =
          fmt::format("`{}` is accessed atomically with two different sizes", scene.element);
      finding.notes.emplace_back(
          "CUDA promises atomicity only between accesses to exactly the same bytes");
      finding.helps.emplace_back("use one type for every atomic and volatile access to it");
      return;
    case Hazard::WarpSynchronous:
      finding.message =
          fmt::format("lanes exchange `{}` with no `__syncwarp()` between them", scene.element);
      finding.notes.emplace_back(
          "`volatile` was enough while a warp's lanes ran in step; since sm_70 they need not");
      finding.helps.emplace_back(
          "call `__syncwarp()` between the reads and writes of each step, or use "
          "`__shfl_down_sync`");
      return;
  }
}

// A read against a write says more than two writes, and distant threads more than neighbours.
auto rank(const ptx::Program& program, const Race& race) {
  const bool has_read =
      program.code[race.earlier.pc].op == Op::Load || program.code[race.later.pc].op == Op::Load;
  return std::tuple(race.hazard, race.distance, has_read);
}

}  // namespace

std::vector<RaceGroup> group_races(const Launch& launch, const std::vector<Race>& races) {
  const ptx::Program& program = *launch.program;
  using Line = std::pair<std::string_view, std::uint32_t>;
  const auto line_of = [&](std::uint32_t pc) {
    const SourceLocation& location = program.locations[program.code[pc].location];
    return Line{location.file, location.line};
  };

  std::vector<RaceGroup> groups;
  std::map<std::pair<Line, Line>, std::size_t> places;
  for (const Race& race : races) {
    const Line a = line_of(race.earlier.pc), b = line_of(race.later.pc);
    const std::size_t place =
        places.try_emplace({std::min(a, b), std::max(a, b)}, groups.size()).first->second;
    if (place == groups.size()) groups.push_back({race});
    RaceGroup& group = groups[place];
    // One access may race with several instructions of a line, so the counts do not add up.
    const std::uint64_t count = std::max(group.sample.count, race.count);
    if (rank(program, race) > rank(program, group.sample)) group.sample = race;
    group.sample.count = count;

    for (const auto& [pc, other] :
         {std::pair(race.earlier.pc, race.later.pc), std::pair(race.later.pc, race.earlier.pc)}) {
      const ptx::Instruction& store = program.code[pc];
      if (store.op != Op::Store) continue;
      const std::vector<std::uint32_t>& fed_by = program.accesses[store.target].fed_by;
      if (fed_by.empty() || std::count(group.updates.begin(), group.updates.end(), pc) != 0)
        continue;
      if (program.code[other].op != Op::Load ||
          std::count(fed_by.begin(), fed_by.end(), other) != 0) {
        group.updates.push_back(pc);
      }
    }
  }
  return groups;
}

Finding describe_race(const Launch& launch, const RaceGroup& group) {
  const Race& race = group.sample;
  const ptx::Program& program = *launch.program;
  const ptx::Instruction &first = program.code[race.earlier.pc],
                         &second = program.code[race.later.pc];
  const Scene scene{
      launch,
      race,
      first,
      second,
      program.locations[first.location],
      program.locations[second.location],
      element_name(launch, race.allocation, race.shared_variable, race.offset, race.bytes),
      habits_of(launch)};
  Finding finding{
      .kind = "race",
      .severity = race.hazard <= Hazard::MissingAcquire ? Severity::Warning : Severity::Error,
      .space = space_word(race.allocation),
      .kernel = launch.kernel->name,
      .variable = variable_name(launch, race.allocation, race.shared_variable),
      .count = race.count,
      .sites = {site_at(launch, race.earlier, access_verb(first)),
                site_at(launch, race.later, access_verb(second))}};
  explain(scene, finding);
  return finding;
}

void explain_lost_updates(const Launch& launch, const Race& race, std::uint64_t lost,
                          Finding& finding) {
  finding.lost_updates = lost;
  if (race.hazard == Hazard::Unordered) {
    finding.notes = {
        "an update is a read, some arithmetic and a write, and other threads get in between"};
    // With a lock in sight, the cure that was meant is the lock.
    if (!habits_of(launch).polls) finding.helps.clear();
    finding.helps.emplace_back(kAtomicHelp);
  }
  if (lost == 0) {
    finding.notes.emplace_back("no update was lost in this run, but only by luck of timing");
  }
}

}  // namespace warpbox::check
