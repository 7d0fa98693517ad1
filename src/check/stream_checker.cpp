#include "check/stream_checker.h"

#include <fmt/core.h>

#include "check/bit_range.h"
#include "check/wording.h"
#include "machine/launch.h"
#include "machine/names.h"

namespace warpbox::check {
namespace {

constexpr std::size_t kMostTouchesPerAllocation = 2048;
constexpr std::string_view kHost = "host";

std::string stream_text(std::uint32_t stream) {
  return stream == 0 ? "the default stream" : fmt::format("stream {}", stream);
}

bool has_passed(const std::vector<std::uint64_t>& positions, std::uint32_t stream,
                std::uint64_t position) {
  return stream < positions.size() && positions[stream] >= position;
}

}  // namespace

void StreamChecker::begin(const Ordering& ordering) {
  ordering_ = ordering;
  current_.clear();
}

void StreamChecker::launch_started(const machine::Launch& launch) {
  launch_ = &launch;
  fenced_ = machine::has_fences(launch);
}

void StreamChecker::access(const machine::Access& access) {
  if (access.allocation == nullptr) return;
  const machine::Allocation& allocation = *access.allocation;
  const auto [entry, is_new] = current_.try_emplace({allocation.id, access.pc});
  Touch& touch = entry->second;
  if (is_new) {
    const ptx::Instruction& instruction = *access.instruction;
    const bool seeds = !access.writes() && launch_->program->accesses[instruction.target].seeds_cas;
    const std::string& kernel = launch_->kernel->name;
    touch = {
        ordering_.stream,
        ordering_.position,
        {launch_->program->locations[instruction.location], access_word(instruction), std::nullopt,
         fmt::format("{} by `{}` in {}", access_verb(instruction), kernel,
                     stream_text(ordering_.stream)),
         kernel},
        kernel,
        allocation.label.name,
        allocation.base,
        access.bytes,
        access.writes(),
        seeds || (access.strong() && instruction.scope != ptx::Scope::Block),
        !allocation.owns_data,
        fenced_};
    if (touch.variable.empty()) touch.variable = variable_name(*launch_, &allocation, 0);
  }
  for_each_range(access, [&](std::uint64_t offset, std::uint64_t bytes) {
    touch.bytes.add(allocation.base + offset, bytes);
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
  touch.bytes.add(address, bytes);
}

bool StreamChecker::is_ordered(const Touch& earlier) const {
  return (earlier.stream == ordering_.stream && ordering_.call != kHost) ||
         has_passed(ordering_.after, earlier.stream, earlier.position);
}

// Two kernels that both fence, and use a word atomically, may be holding a lock. Which accesses
// it covers is not known at this grain, so they get the benefit of the doubt.
bool StreamChecker::shares_a_lock_with(const Touch& earlier) const {
  if (!earlier.fenced) return false;
  for (const auto& [key, mine] : current_) {
    const auto history = history_.find(key.first);
    if (!mine.fenced || !mine.strong || history == history_.end()) continue;
    for (const Touch& theirs : history->second) {
      if (theirs.strong && theirs.fenced && !is_ordered(theirs) &&
          theirs.bytes.first_shared(mine.bytes)) {
        return true;
      }
    }
  }
  return false;
}

std::vector<Finding> StreamChecker::end() {
  std::vector<Finding> findings;
  for (const auto& [key, later] : current_) {
    const auto history = history_.find(key.first);
    if (history == history_.end()) continue;
    for (const Touch& earlier : history->second) {
      const bool conflict = (earlier.writes || later.writes) && !(earlier.strong && later.strong);
      if (!conflict || is_ordered(earlier)) continue;
      const auto address = earlier.bytes.first_shared(later.bytes);
      if (address && !shares_a_lock_with(earlier))
        findings.push_back(describe(earlier, later, *address));
    }
  }
  if (ordering_.call != kHost) {
    for (auto& [key, touch] : current_) remember(key.first, std::move(touch));
  }
  current_.clear();
  return findings;
}

// Whatever races with an operation also races with a later one of its stream that does the same.
void StreamChecker::remember(std::uint32_t allocation, Touch touch) {
  std::deque<Touch>& history = history_[allocation];
  const auto alike = [&](const Touch& old) {
    return old.stream == touch.stream && old.writes == touch.writes && old.strong == touch.strong &&
           old.site.location == touch.site.location;
  };
  if (!history.empty() && alike(history.back()) && history.back().position == touch.position) {
    return history.back().bytes.add(touch.bytes);  // Another row of the same copy.
  }
  std::erase_if(history,
                [&](const Touch& old) { return alike(old) && touch.bytes.contains(old.bytes); });
  if (history.size() == kMostTouchesPerAllocation) history.pop_front();
  history.push_back(std::move(touch));
}

Finding StreamChecker::describe(const Touch& earlier, const Touch& later,
                                DevicePointer address) const {
  const Touch& named = later.kernel.empty() ? earlier : later;
  const std::string variable = named.variable.empty() ? "buffer" : named.variable;
  const std::uint64_t offset = address - named.base;
  const std::string element = named.element_bytes != 0
                                  ? fmt::format("`{}[{}]`", variable, offset / named.element_bytes)
                                  : fmt::format("byte {} of `{}`", grouped(offset), variable);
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
    finding.helps = {
        "put both in one stream, or record an event after the first and call "
        "`cudaStreamWaitEvent` before the second"};
  }
  return finding;
}

void StreamChecker::host_waited(const std::vector<std::uint64_t>& positions) {
  for (auto entry = history_.begin(); entry != history_.end();) {
    std::erase_if(entry->second, [&](const Touch& touch) {
      return has_passed(positions, touch.stream, touch.position);
    });
    entry = entry->second.empty() ? history_.erase(entry) : std::next(entry);
  }
}

std::vector<Gpu::BusyPage> StreamChecker::busy_host_pages() const {
  std::map<DevicePointer, bool> pages;
  for (const auto& [allocation, touches] : history_) {
    for (const Touch& touch : touches) {
      if (!touch.mapped) continue;
      for (const auto& [address, page] : touch.bytes.pages()) pages[address] |= touch.writes;
    }
  }
  std::vector<Gpu::BusyPage> result;
  result.reserve(pages.size());
  for (const auto& [address, written] : pages) result.push_back({address, written});
  return result;
}

}  // namespace warpbox::check
