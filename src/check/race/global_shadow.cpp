#include "check/race/global_shadow.h"

#include <algorithm>

namespace warpbox::check {
namespace {

constexpr unsigned kMostRunsPerLine = 12;

bool same_threads(const Run& a, const Run& b) {
  return a.size_log2 == b.size_log2 &&
         a.stamp.thread - (a.begin >> a.size_log2) == b.stamp.thread - (b.begin >> b.size_log2);
}

}  // namespace

bool GlobalShadow::try_run(std::uint32_t& line, const Run& run, const HappensBefore& order,
                           const WarpId& who) {
  if ((line & kSplit) != 0) return false;
  Run* replaced = nullptr;
  std::uint32_t* link = &line;
  unsigned count = 0;
  for (; *link != 0; link = &runs_[*link - 1].next, ++count) {
    Run& old = runs_[*link - 1];
    if (old.end <= run.begin || run.end <= old.begin) continue;
    const bool ordered = same_threads(old, run) ||
                         (order.block_of(old.stamp.thread) == order.block_of(run.stamp.thread) &&
                          old.stamp.tick < order.barrier_tick(who));
    if (!ordered && (old.writes || run.writes)) return false;
    if (ordered && old.pc == run.pc && run.begin <= old.begin && old.end <= run.end) {
      replaced = &old;
    }
  }
  if (replaced != nullptr) {
    const std::uint32_t next = replaced->next;
    *replaced = run;
    replaced->next = next;
    return true;
  }
  if (count == kMostRunsPerLine) return false;
  runs_.push_back(run);
  *link = static_cast<std::uint32_t>(runs_.size());
  return true;
}

void GlobalShadow::split(std::uint32_t& line) {
  Words& words = split_lines_.emplace_back();
  for (std::uint32_t index = line; index != 0; index = runs_[index - 1].next) {
    Run& run = runs_[index - 1];
    Stamp stamp = run.stamp;
    for (unsigned at = run.begin; at < run.end; at += 1U << run.size_log2, ++stamp.thread) {
      for_each_word(at, 1U << run.size_log2, [&](std::uint64_t word, unsigned bytes) {
        ShadowEntry* entry = &words[word];
        while (entry != nullptr && (entry->pc != run.pc || entry->bytes != bytes)) {
          entry = shadow.next(*entry);
        }
        if (entry == nullptr) {
          shadow.add(words[word], stamp, run.pc, bytes, run.writes);
        } else {
          shadow.as_set(*entry).push_back(stamp);
        }
      });
    }
    run.end = run.begin;
  }
  line = kSplit | static_cast<std::uint32_t>(split_lines_.size() - 1);
}

std::size_t GlobalShadow::add_threads(LiveThreads& live) const {
  std::size_t count = size();
  const auto add_entry = [&](const ShadowEntry& entry) {
    if (entry.bytes != 0 && entry.is_set == 0) live.add(entry.stamp.thread);
  };
  const auto add_set = [&](const StampSet& set) {
    for (const Stamp stamp : set) live.add(stamp.thread);
    count += set.size();
  };
  for (const Run& run : runs_) {
    const unsigned threads = (run.end - run.begin) >> run.size_log2;
    if (threads != 0) live.add(run.stamp.thread, kAllLanes >> (kWarpSize - threads));
  }
  for (const Words& words : split_lines_) std::ranges::for_each(words, add_entry);
  std::ranges::for_each(shadow.entries, add_entry);
  std::ranges::for_each(shadow.sets, add_set);
  for (const auto& [set, forgotten] : shadow.forgotten) add_set(forgotten.blocks);
  for (const auto& [write, seen] : shadow.observations) {
    add_set(seen.readers);
    add_set(seen.waiters);
  }
  return count;
}

void GlobalShadow::clear() {
  shadow.clear();
  runs_.clear();
  split_lines_.clear();
}

}  // namespace warpbox::check
