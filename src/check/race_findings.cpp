#include "check/race_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/race/habits.h"
#include "check/wording.h"
#include "machine/names.h"

namespace warpbox::check {
namespace {

using machine::Launch;
using ptx::Op;

constexpr std::string_view kAtomicHelp =
    "make the update one indivisible step, with `atomicAdd`, `atomicMax`, `atomicInc` or their kin";
constexpr std::string_view kSettledNote =
    "counting stopped once this race was beyond doubt: it happened at least as often as stated";
constexpr std::string_view kBarrierNote =
    "a barrier covers one block only: `__syncthreads()` cannot order these";

/// Everything that the wording of one race depends on.
struct Scene {
  const Launch& launch;
  const Race& race;
  const ptx::Instruction &first, &second;
  const SourceLocation &first_at, &second_at;
  std::string element;
  Habits habits;
  bool tests_then_stores;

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

void help_with_signal(const Scene& scene, std::string_view fence, Finding& finding) {
  finding.helps.push_back(fmt::format(
      "an atomic flag or lock orders nothing by itself: call `{}` before setting or releasing it, "
      "and again after seeing or taking it, in every thread that passes it on (with "
      "`cuda::atomic`, use release and acquire)",
      fence));
  if (scene.habits.device_fence) {
    finding.helps.emplace_back(
        "if those fences are there, check that a lock is taken with one atomic, that one and the "
        "same lock or flag covers both accesses, and that a `__syncthreads()` comes before one "
        "thread signals for its block");
  }
}

// What the kernel has in place of a barrier, and why that is not enough.
void note_stand_ins(const Scene& scene, Finding& finding) {
  const Habits& habits = scene.habits;
  if ((habits.block_fence || habits.device_fence) && !habits.polls) {
    finding.notes.emplace_back("a fence is no barrier: it makes no thread wait for another");
  }
  if (habits.warp_sync && !habits.barrier && scene.race.distance == Distance::SameBlock) {
    finding.notes.emplace_back("`__syncwarp()` covers one warp only, and these threads are in two");
  }
}

void place_barrier(const Scene& scene, Finding& finding) {
  const ptx::Program& program = *scene.launch.program;
  const std::uint32_t first = scene.race.earlier.pc, second = scene.race.later.pc;
  const char* barrier = scene.race.distance == Distance::SameWarp
                            ? "`__syncwarp()` or `__syncthreads()`"
                            : "`__syncthreads()`";
  if (scene.first_at.line == scene.second_at.line) {
    finding.helps.push_back(fmt::format(
        "call {} between one thread's access and the other's: at the end of each round of a loop, "
        "or after reading into a local variable and before storing",
        barrier));
    return;
  }
  // In an unrolled loop, the next round's earlier lines come later in the code.
  const bool next_round = scene.first_at.file == scene.second_at.file &&
                          scene.first_at.line > scene.second_at.line &&
                          (first < second || share_a_loop(program, first, second));
  if (next_round && scene.habits.barrier) {
    finding.helps.push_back(fmt::format(
        "call {} {}; in a loop, one is also needed after line {}, before the next round starts",
        barrier, scene.between(), scene.first_at.line));
  } else if (const auto skipped = barrier_between(program, first, second)) {
    finding.helps.push_back(
        fmt::format("the barrier on line {} did not come between them: every thread of the block "
                    "must reach that "
                    "`__syncthreads()`, so move it out of any condition that some of them skip",
                    *skipped));
  } else {
    finding.helps.push_back(fmt::format("call {} {}", barrier, scene.between()));
  }
}

void help_within_block(const Scene& scene, Finding& finding) {
  // A barrier inside a critical section would hang.
  const bool guarded =
      scene.race.allocation != nullptr ? scene.habits.waits : scene.habits.waits_in_block;
  if (guarded) {
    help_with_signal(scene,
                     scene.race.allocation == nullptr ? "__threadfence_block()" : "__threadfence()",
                     finding);
    if (scene.habits.device_fence || scene.habits.block_fence) {
      finding.helps.push_back(fmt::format(
          "if no lock or flag is meant to cover them, call `__syncthreads()` {}", scene.between()));
    }
    return;
  }
  finding.message =
      fmt::format("two threads access `{}` with no barrier between them", scene.element);
  finding.notes.emplace_back(
      scene.race.distance == Distance::SameWarp
          ? "these threads are in one warp, but its lanes are not promised to run in step"
          : "warps advance independently, so either access can come first");
  note_stand_ins(scene, finding);
  place_barrier(scene, finding);
}

void help_across_blocks(const Scene& scene, Finding& finding) {
  finding.notes.emplace_back(
      "blocks run in any order, on SMs whose L1 caches do not see each other");
  note_stand_ins(scene, finding);
  if (scene.habits.block_fence && scene.habits.polls) {
    finding.helps.emplace_back(
        "`__threadfence_block()` and block scope order memory for one block only; between blocks "
        "use `__threadfence()` or device scope");
    return;
  }
  if (scene.habits.polls) help_with_signal(scene, "__threadfence()", finding);
  if (scene.habits.waits) return;
  if (scene.habits.barrier) finding.notes.emplace_back(kBarrierNote);
  finding.helps.emplace_back(
      "end this kernel after the first step and do the second in another: only the end of a "
      "kernel waits for every block");
  if (!scene.habits.polls) {
    finding.helps.emplace_back("if the kernel works in place, write to a second buffer");
  }
}

void help_atomic_with_plain(const Scene& scene, bool has_store, Finding& finding) {
  if (has_store && !scene.habits.polls) {
    finding.notes.emplace_back(
        "an atomic protects only against other atomics; this plain write can wipe out its work");
    if (scene.habits.barrier) finding.notes.emplace_back(kBarrierNote);
    finding.helps.emplace_back(
        "set the starting value before the launch, with `cudaMemset` or in an earlier kernel; "
        "within this one, update it with atomics only");
    return;
  }
  finding.notes.emplace_back(
      "an atomic protects only against other atomics; this plain access races with it");
  finding.helps.emplace_back(
      has_store ? "write with `atomicExch`; to release a lock or raise a flag, call "
                  "`__threadfence()` first"
                : "use the value that the atomic returns, or make the read atomic too, as "
                  "`atomicAdd(p, 0)`, or move it to another kernel");
}

std::string unordered_message(const std::string& element) {
  return fmt::format("two threads access `{}` with nothing to order them", element);
}

void explain_unordered(const Scene& scene, Finding& finding) {
  finding.message = unordered_message(scene.element);
  const bool one_atomic = (scene.first.op == Op::Atomic) != (scene.second.op == Op::Atomic);
  const bool both_store = scene.first.op == Op::Store && scene.second.op == Op::Store;
  const bool decides = scene.steers(scene.first) || scene.steers(scene.second);
  const bool far = scene.race.distance == Distance::OtherBlock;
  const bool has_store = scene.first.op == Op::Store || scene.second.op == Op::Store;

  if (one_atomic && far) return help_atomic_with_plain(scene, has_store, finding);
  if (both_store && scene.race.earlier.pc == scene.race.later.pc && !scene.habits.waits) {
    finding.message =
        fmt::format("two threads write `{}` with nothing to order them", scene.element);
    finding.notes.emplace_back(
        "either write may be the one that stays; it is a race even if the values are equal");
    finding.helps.emplace_back(
        "give each thread an element of its own, let one thread do the write, or use `atomicExch`");
    return;
  }
  if (scene.tests_then_stores && !scene.habits.waits) {
    finding.notes.emplace_back(
        "several threads can pass the test before any of them stores, and the last store wins");
    finding.helps.emplace_back(
        "test and update in one atomic, such as `atomicMax`, `atomicMin` or `atomicCAS`; for a "
        "flag, use atomics with `__threadfence()`");
    return;
  }
  if (far && decides && !scene.habits.polls) {
    finding.notes.emplace_back(
        "the value can change between one thread's test and what it does next, and a plain read "
        "may come from a stale L1 cache");
    finding.helps.emplace_back(
        "test and update in one atomic, such as `atomicMax` or `atomicCAS`; for a flag, use "
        "atomics with `__threadfence()`");
    if (scene.habits.barrier) finding.notes.emplace_back(kBarrierNote);
    finding.helps.emplace_back(
        "if one step needs what another block wrote, give it a kernel of its own");
    return;
  }
  if (far) return help_across_blocks(scene, finding);
  help_within_block(scene, finding);
  if (one_atomic && !has_store) {
    finding.helps.emplace_back(
        "if the read is for this thread's own update, drop it and use the value that the atomic "
        "returns");
  }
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
      "before line {}",
      scene.second_at.line));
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
      if (scene.second.order != ptx::Order::Volatile) {
        finding.message =
            fmt::format("an atomic load and an atomic store do not make the update of `{}` atomic",
                        scene.element);
        finding.notes.emplace_back("another thread can still write between the two");
        finding.helps.emplace_back("use `fetch_add` or its kin, or a `compare_exchange_weak` loop");
        return;
      }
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

}  // namespace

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
      habits_of(launch),
      group.tests_then_stores};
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
  if (race.settled) finding.notes.emplace_back(kSettledNote);
  return finding;
}

void explain_lost_updates(const Launch& launch, const RaceGroup& group, std::uint64_t lost,
                          Finding& finding) {
  const Race& race = group.sample;
  finding.lost_updates = lost;
  if (race.settled) finding.count = std::max(finding.count, lost);
  if (race.hazard == Hazard::Unordered && group.combines_elements) {
    finding.helps.emplace_back("if many threads are meant to add to one element, use `atomicAdd`");
  } else if (race.hazard == Hazard::Unordered) {
    finding.message = unordered_message(
        element_name(launch, race.allocation, race.shared_variable, race.offset, race.bytes));
    finding.notes = {
        "an update is a read, some arithmetic and a write, and other threads get in between"};
    if (race.settled) finding.notes.emplace_back(kSettledNote);
    // With a lock in sight, the cure that was meant is the lock.
    if (!habits_of(launch).waits) finding.helps.clear();
    finding.helps.emplace_back(kAtomicHelp);
  }
  if (lost == 0) {
    finding.notes.emplace_back("no update was lost in this run, but only by luck of timing");
  }
}

}  // namespace warpbox::check
