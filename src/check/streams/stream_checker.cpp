#include "check/streams/stream_checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.h"
#include "check/bit_range.h"
#include "check/wording.h"
#include "machine/names.h"

namespace warpbox::check {
namespace {

constexpr std::string_view kHost = "host";

std::string stream_text(std::uint32_t stream) {
  return stream == 0 ? "the default stream" : fmt::format("stream {}", stream);
}

}  // namespace

void StreamChecker::begin(const Ordering& ordering) {
  ordering_ = ordering;
  current_.clear();
}

void StreamChecker::launch_started(const machine::Launch& launch) {
  launch_ = &launch;
  fenced_ = launch.has_fences;
}

Touch StreamChecker::first_touch(const machine::Access& access) const {
  const machine::Allocation& allocation = *access.allocation;
  const ptx::Instruction& instruction = *access.instruction;
  const std::string& kernel = launch_->kernel->name;
  const std::string& name = allocation.label.name;
  const bool seeds = !access.writes() && launch_->program->accesses[instruction.target].seeds_cas;
  const std::uint64_t offset = access.offset(std::countr_zero(access.lanes));
  const bool whole_elements =
      instruction.vector == 1 && is_whole_element(*launch_, &allocation, 0, offset, access.bytes);
  return {.stream = ordering_.stream,
          .position = ordering_.position,
          .site = {launch_->program->locations[instruction.location], access_word(instruction),
                   std::nullopt,
                   fmt::format("{} by `{}` in {}", access_verb(instruction), kernel,
                               stream_text(ordering_.stream)),
                   kernel},
          .kernel = kernel,
          .variable = name.empty() ? variable_name(*launch_, &allocation, 0) : name,
          .base = allocation.base,
          .element_bytes = whole_elements ? access.bytes : 0,
          .writes = access.writes(),
          .strong = seeds || (access.strong() && instruction.scope != ptx::Scope::Block),
          .mapped = !allocation.owns_data,
          .fenced = fenced_};
}

void StreamChecker::access(const machine::Access& access) {
  if (access.allocation == nullptr) return;
  const auto [entry, is_new] = current_.try_emplace({access.allocation->id, access.pc});
  Touch& touch = entry->second;
  if (is_new) touch = first_touch(access);
  for_each_range(access, [&](std::uint64_t offset, std::uint64_t bytes) {
    add_bytes(touch.bytes, touch.base + offset, bytes);
  });
}

void StreamChecker::touch(const machine::Allocation& allocation, DevicePointer address,
                          std::uint64_t bytes, bool writes) {
  const std::string by = ordering_.call == kHost ? "the host"
                                                 : fmt::format("`{}` in {}", ordering_.call,
                                                               stream_text(ordering_.stream));
  Touch& touch = current_[{allocation.id, writes ? 1 : 0}];
  touch = {.stream = ordering_.stream,
           .position = ordering_.position,
           .site = {ordering_.location, writes ? "write" : "read", std::nullopt,
                    fmt::format("{} by {}", writes ? "written" : "read", by), ordering_.call},
           .variable = allocation.label.name,
           .base = allocation.base,
           .writes = writes,
           .mapped = !allocation.owns_data};
  add_bytes(touch.bytes, address, bytes);
}

bool StreamChecker::is_ordered(const Touch& earlier) const {
  if (earlier.stream == ordering_.stream && ordering_.call != kHost) return true;
  const std::vector<std::uint64_t>& after = ordering_.after;
  return earlier.stream < after.size() && after[earlier.stream] >= earlier.position;
}

// Two kernels that both fence, and use a word atomically, may be holding a lock. Which accesses
// it covers is not known at this grain, so they get the benefit of the doubt.
bool StreamChecker::may_hold_a_lock() const {
  bool found = false;
  for (const auto& [key, mine] : current_) {
    if (!mine.fenced || !mine.strong) continue;
    history_.for_each_overlap(mine, [&](const Touch& theirs, DevicePointer) {
      found |= theirs.strong && theirs.fenced && !is_ordered(theirs);
    });
  }
  return found;
}

// One for each line and stream that the touch races with.
void StreamChecker::add_races(const Touch& later, bool holds_lock,
                              std::vector<Finding>& findings) const {
  std::vector<const Touch*> told;
  history_.for_each_overlap(later, [&](const Touch& earlier, DevicePointer address) {
    const bool conflict = (earlier.writes || later.writes) && !(earlier.strong && later.strong);
    if (!conflict || is_ordered(earlier) || (holds_lock && earlier.fenced)) return;
    const auto is_like = [&](const Touch* each) { return each->is_like(earlier); };
    if (std::any_of(told.begin(), told.end(), is_like)) return;
    told.push_back(&earlier);
    findings.push_back(describe(earlier, later, address));
  });
}

std::vector<Finding> StreamChecker::end() {
  std::vector<Finding> findings;
  const bool holds_lock = may_hold_a_lock();
  for (const auto& [key, touch] : current_) add_races(touch, holds_lock, findings);
  if (ordering_.call != kHost) {
    for (auto& [key, touch] : current_) history_.add(std::move(touch));
  }
  current_.clear();
  return findings;
}

Finding StreamChecker::describe(const Touch& earlier, const Touch& later,
                                DevicePointer address) const {
  const Touch& named = later.kernel.empty() ? earlier : later;
  const std::string variable = named.variable.empty() ? "buffer" : named.variable;
  const std::uint64_t offset = address - named.base;
  const std::string element =
      named.element_bytes != 0
          ? fmt::format("`{}[{}]`", variable, offset / named.element_bytes)
          : fmt::format("byte {} of `{}`", base::with_commas(offset), variable);
  Finding finding{.kind = "race",
                  .space = "global",
                  .kernel = named.kernel,
                  .variable = variable,
                  .sites = {earlier.site, later.site}};
  if (ordering_.call == kHost) {
    finding.message = fmt::format("the host accesses {} before waiting for the GPU", element);
    finding.notes = {"launches and asynchronous copies return at once, before their work is done"};
    finding.helps = {
        "call `cudaDeviceSynchronize()`, or wait for that stream or an event in it, first"};
  } else {
    finding.message = fmt::format("two streams access {} with nothing to order them", element);
    finding.notes = {"work in different streams may overlap, whatever the order of the calls"};
    if (earlier.stream == 0 || later.stream == 0) {
      finding.notes.emplace_back(
          "the default stream and one made with `cudaStreamNonBlocking` do not wait for each "
          "other");
    }
    finding.helps = {
        "put both in one stream, or record an event after the first and call "
        "`cudaStreamWaitEvent` before the second"};
  }
  return finding;
}

void StreamChecker::host_waited(const std::vector<std::uint64_t>& positions) {
  for (std::uint32_t stream = 0; stream < positions.size(); ++stream) {
    history_.forget_up_to(stream, positions[stream]);
  }
}

}  // namespace warpbox::check
