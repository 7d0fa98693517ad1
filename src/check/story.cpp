#include "check/story.h"

#include <fmt/core.h>

#include "check/wording.h"
#include "machine/global_memory.h"
#include "machine/names.h"

namespace warpbox::check {
namespace {

using machine::Access;
using machine::kWarpSize;
using machine::LaneMask;
using ptx::Op;

constexpr std::size_t kStepsBeforeRace = 4, kStepsAfterRace = 2;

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
    return "(never written)";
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
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= static_cast<LaneMask>(access.offset(lane) == race_.offset) << lane;
  }
  return lanes & access.lanes;
}

StoryTeller::Character* StoryTeller::character(const machine::WarpId& who, unsigned lane) {
  for (Character& each : characters_) {
    const machine::Position& at = each.position;
    if (at.who.block == who.block && at.who.warp == who.warp && at.lane == lane) return &each;
  }
  return nullptr;
}

void StoryTeller::access(const Access& access) {
  if (mixed_sizes_ || (steps_wanted_ != 0 && steps_.size() >= steps_wanted_)) return;
  for (LaneMask lanes = lanes_on_element(access); lanes != 0;) {
    // Of a store it is the lowest lane's value that stays, so that one comes last.
    const unsigned lane = access.reads() ? std::countr_zero(lanes) : std::bit_width(lanes) - 1;
    lanes ^= 1U << lane;
    take_step(access, lane);
  }
}

void StoryTeller::take_step(const Access& access, unsigned lane) {
  const Op op = access.instruction->op;
  const bool from_l1 = (access.from_l1 >> lane & 1) != 0;
  const std::uint64_t value = access.values[op == Op::Atomic ? kWarpSize + lane : lane];
  if (access.reads() && !memory_) memory_ = access.values[lane];
  const std::optional<std::uint64_t> before = memory_;
  if (access.writes()) memory_ = value;

  const std::uint32_t sm = access.who.sm;
  if (op == Op::Load && !access.strong()) {
    if (base_ != 0 && use_l1_) cached_[sm] = value;
  } else if (op != Op::Store) {
    cached_.erase(sm);
  } else if (cached_.contains(sm)) {
    cached_[sm] = value;
  }

  Character* who = character(access.who, lane);
  if (who != nullptr && (steps_wanted_ == 0 || steps_.size() < steps_wanted_)) {
    StoryStep step{.cycle = access.cycle,
                   .thread = machine::thread_id(*launch_, access.who, lane),
                   .location = launch_->program->locations[access.instruction->location],
                   .access = access_word(*access.instruction),
                   .value = show(value),
                   .level = from_l1 ? "L1" : "L2",
                   .memory = show(memory_.value_or(value)),
                   .cached = cached_.contains(sm) ? show(cached_[sm]) : "",
                   .stale = from_l1 && memory_ != value};
    if (base_ == 0) step.level = "shared";
    step.loses_update = op == Op::Store && who->writes_when_read &&
                        *who->writes_when_read != writes_ && !(last_writer_ == step.thread);
    // A read that did not get the latest value has not seen the latest write.
    who->writes_when_read.reset();
    if (op == Op::Load) who->writes_when_read = memory_ == value ? writes_ : writes_ - 1;
    before_.push_back(before ? show(*before) : "");
    step.text = narrate(step, before_.back());
    steps_.push_back(std::move(step));

    if (steps_wanted_ == 0 && who == &characters_[1] && access.pc == race_.later.pc &&
        access.cycle == race_.cycle) {
      steps_wanted_ = steps_.size() + kStepsAfterRace;
    } else if (steps_wanted_ == 0 && steps_.size() > kStepsBeforeRace) {
      steps_.erase(steps_.begin());
      before_.erase(before_.begin());
    }
  }
  if (access.writes()) {
    ++writes_;
    last_writer_ = machine::thread_id(*launch_, access.who, lane);
  }
}

std::string StoryTeller::narrate(const StoryStep& step, const std::string& before) const {
  const bool shared = base_ == 0;
  const std::string who =
      shared ? thread_text(step.thread)
             : fmt::format("{} on SM {}", thread_text(step.thread), step.thread.sm);
  const std::string place = shared ? "shared memory" : step.level;
  if (step.access == "atomic") {
    return fmt::format("{} atomically turns {} into {} in {}", who, before, step.value, place);
  }
  if (step.access == "read") {
    if (step.value == step.memory)
      return fmt::format("{} reads {} from {}", who, step.value, place);
    if (step.stale) {
      return fmt::format("{} reads a stale {} from L1, while L2 holds {}", who, step.value,
                         step.memory);
    }
    return fmt::format("{} reads {} from L2, just before {} arrives", who, step.value, step.memory);
  }
  if (!step.loses_update) return fmt::format("{} writes {} to {}", who, step.value, place);
  return fmt::format("{} writes {} over the {} from {}, which it never saw", who, step.value,
                     before, thread_text(last_writer_));
}

void StoryTeller::tell(Finding& finding) const {
  if (steps_wanted_ == 0) return;
  finding.initial_value = before_.front();
  finding.story = steps_;
}

}  // namespace warpbox::check
