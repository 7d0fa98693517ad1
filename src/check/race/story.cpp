#include "check/race/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/numbers.h"
#include "check/wording.h"
#include "machine/memory/global_memory.h"
#include "machine/names.h"

namespace warpbox::check {
namespace {

using machine::Access;
using machine::kWarpSize;
using machine::LaneMask;
using ptx::Op;

constexpr std::size_t kStepsUpToRace = 4;

bool is_thread(const machine::Position& at, const machine::WarpId& who, unsigned lane) {
  return at.who.block == who.block && at.who.warp == who.warp && at.lane == lane;
}

}  // namespace

StoryTeller::StoryTeller(const Race& race, bool use_l1)
    : race_(race),
      base_(race.allocation != nullptr ? race.allocation->base : 0),
      use_l1_(use_l1),
      characters_{{{race.earlier}, {race.later}}} {
  race_.allocation = nullptr;
}

void StoryTeller::launch_started(const machine::Launch& launch) {
  launch_ = &launch;
  const ptx::Instruction &first = launch.program->code[race_.earlier.pc],
                         &second = launch.program->code[race_.later.pc];
  size_ = second.size;
  mixed_sizes_ = first.size != second.size || first.vector != second.vector;
  for (const ptx::Instruction* instruction : {&first, &second}) {
    is_float_ |= instruction->type == ptx::ValueType::Float ||
                 launch.program->accesses[instruction->target].holds_float;
  }
}

std::string StoryTeller::show(std::uint64_t value) const {
  if (size_ >= 4 && value == 0x0101010101010101U * machine::kFreshByte >> (64 - 8 * size_)) {
    return "garbage";
  }
  if (is_float_ && size_ == 8) return fmt::format("{}", std::bit_cast<double>(value));
  if (size_ != 4) return std::to_string(static_cast<std::int64_t>(value));
  if (is_float_) return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(value)));
  return std::to_string(static_cast<std::int32_t>(value));
}

LaneMask StoryTeller::lanes_on_element(const Access& access) const {
  const bool same_memory = access.allocation != nullptr
                               ? access.allocation->base == base_
                               : base_ == 0 && access.who.block == race_.later.who.block;
  if (!same_memory || access.instruction->size != size_) return 0;
  if (access.one_address()) {
    return access.first == race_.offset ? access.lanes : 0;
  }
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= static_cast<LaneMask>(access.offset(lane) == race_.offset) << lane;
  }
  return lanes & access.lanes;
}

void StoryTeller::access(const Access& access) {
  if (mixed_sizes_ || is_over()) return;
  for (LaneMask lanes = lanes_on_element(access); lanes != 0;) {
    // Of a store it is the lowest lane's value that stays, so that one comes last.
    const unsigned lane = access.reads() ? std::countr_zero(lanes) : std::bit_width(lanes) - 1;
    lanes ^= 1U << lane;
    follow(access, lane);
  }
}

// What a barrier separates from the race has no part in it.
void StoryTeller::barrier(const machine::WarpId& block) {
  if (race_.distance == Distance::OtherBlock || block.block != race_.later.who.block) return;
  if (!has_raced_) steps_.clear();
  for (Character& each : characters_) each.writes_seen.reset();
}

void StoryTeller::block_finished(const machine::WarpId& block, std::uint64_t /*cycle*/) {
  for (Character& each : characters_) {
    if (each.position.who.block == block.block) each.writes_seen.reset();
  }
}

// Keeps track of the element through any thread's access.
void StoryTeller::follow(const Access& access, unsigned lane) {
  const Op op = access.instruction->op;
  const std::uint64_t value = access.values[op == Op::Atomic ? kWarpSize + lane : lane];
  if (access.reads() && !memory_) memory_ = access.values[lane];
  const std::optional<std::uint64_t> before = memory_;
  if (access.writes()) memory_ = value;

  for (Character& each : characters_) {
    if (each.position.who.sm != access.who.sm) continue;
    if (op == Op::Load && !access.strong()) {
      if (base_ != 0 && use_l1_) each.cached = value;
    } else if (op != Op::Store) {
      each.cached.reset();
    } else if (each.cached) {
      each.cached = value;
    }
    if (is_thread(each.position, access.who, lane)) {
      take_step(each, access, lane, {.before = before ? show(*before) : ""});
    }
  }
  if (access.writes()) ++writes_;
}

void StoryTeller::take_step(Character& who, const Access& access, unsigned lane, Step step) {
  const Op op = access.instruction->op;
  const std::optional<std::uint64_t> writes_seen = std::exchange(who.writes_seen, std::nullopt);
  if (has_raced_ && (!writes_seen || op == Op::Load)) return;

  const bool from_l1 = (access.from_l1 >> lane & 1) != 0;
  const std::uint64_t value = access.values[op == Op::Atomic ? kWarpSize + lane : lane];
  const bool is_latest = memory_ == value;
  step.shown = {.cycle = access.cycle,
                .thread = machine::thread_id(*launch_, access.who, lane),
                .location = launch_->program->locations[access.instruction->location],
                .access = access_word(*access.instruction),
                .value = show(value),
                .level = from_l1 ? "L1" : "L2",
                .memory = show(memory_.value_or(value)),
                .cached = who.cached ? show(*who.cached) : "",
                .stale = from_l1 && !is_latest};
  if (base_ == 0) step.shown.level = "shared";
  step.who = &who;
  step.pc = access.pc;
  step.writes_before = writes_;
  if (op == Op::Store && writes_seen && *writes_seen < other(who).write_number) {
    step.shown.loses_update = true;
    step.missed = show(other(who).written);
  }

  if (op == Op::Load) {
    who.writes_seen = is_latest || writes_ == 0 ? writes_ : writes_ - 1;
  } else {
    who.write_number = writes_ + 1;
    who.written = value;
  }
  keep(std::move(step));
  has_raced_ |=
      &who == &characters_[1] && access.pc == race_.later.pc && access.cycle == race_.cycle;
}

void StoryTeller::keep(Step step) {
  // A polling loop is one step for as long as it reads the same.
  if (!steps_.empty() && step.shown.access == "read") {
    const Step& last = steps_.back();
    if (last.who == step.who && last.pc == step.pc && last.shown.value == step.shown.value &&
        last.shown.memory == step.shown.memory) {
      steps_.pop_back();
    }
  }
  steps_.push_back(std::move(step));
  if (has_raced_ || steps_.size() <= kStepsUpToRace) return;
  // The oldest step goes, unless it is the first half of the race.
  const auto is_first_half = [&](const Step& each) {
    return each.who == characters_.data() && each.pc == race_.earlier.pc;
  };
  const bool needed =
      is_first_half(steps_[0]) && std::none_of(steps_.begin() + 1, steps_.end(), is_first_half);
  steps_.erase(steps_.begin() + (needed ? 1 : 0));
}

std::string StoryTeller::narrate(const Step& step, const Step* previous) const {
  const StoryStep& shown = step.shown;
  const bool shared = base_ == 0;
  const std::string place = shared ? "shared memory" : shown.level;
  std::string who = thread_text(shown.thread);
  if (!shared) who += fmt::format(" on SM {}", shown.thread.sm);

  if (shown.access == "write") {
    if (!shown.loses_update) return fmt::format("{} writes {} to {}", who, shown.value, place);
    const machine::Position& at = other(*step.who).position;
    const std::string rival = thread_text(machine::thread_id(*launch_, at.who, at.lane));
    if (step.missed != step.before) {
      return fmt::format("{} writes {}, without having seen the {} from {}", who, shown.value,
                         step.missed, rival);
    }
    return fmt::format("{} writes {} over the {} from {}, which it never saw", who, shown.value,
                       step.missed, rival);
  }

  if (previous != nullptr && previous->shown.memory != step.before) {
    const std::uint64_t told = previous->writes_before + (previous->shown.access == "read" ? 0 : 1);
    if (step.writes_before > told) {
      who =
          fmt::format("after {}, {}", base::counted(step.writes_before - told, "other write"), who);
    }
  }
  if (shown.access == "atomic") {
    return fmt::format("{} atomically turns {} into {} in {}", who, step.before, shown.value,
                       place);
  }
  if (shown.value == shown.memory) {
    return fmt::format("{} reads {} from {}", who, shown.value, place);
  }
  if (shown.stale) {
    return fmt::format("{} reads a stale {} from L1, while L2 holds {}", who, shown.value,
                       shown.memory);
  }
  return fmt::format("{} reads {} from L2, just before {} arrives", who, shown.value, shown.memory);
}

void StoryTeller::tell(Finding& finding) const {
  if (!has_raced_) return;
  // Before a write, memory may hold what a lane of the very same instruction left.
  if (steps_.front().shown.access != "write") finding.initial_value = steps_.front().before;
  const Step* previous = nullptr;
  for (const Step& step : steps_) {
    finding.story.push_back(step.shown);
    finding.story.back().text = narrate(step, previous);
    previous = &step;
  }
}

}  // namespace warpbox::check
