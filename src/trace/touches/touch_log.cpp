#include "trace/touches/touch_log.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

namespace warpbox::trace {
namespace {

using Step = TouchPattern::Step;

/// Numbers each list of steps, so that patterns are small and quick to compare. 0 is the empty one.
class Shapes {
 public:
  std::uint32_t repeated(std::uint32_t shape, const Step& step) {
    const auto [entry, is_new] = numbers_.try_emplace({shape, step}, parts_.size() + 1);
    if (is_new) parts_.push_back(entry->first);
    return entry->second;
  }
  std::vector<Step> steps(std::uint32_t shape) const {
    std::vector<Step> all;
    for (; shape != 0; shape = parts_[shape - 1].first) all.push_back(parts_[shape - 1].second);
    std::ranges::reverse(all);
    return all;
  }

 private:
  std::map<std::pair<std::uint32_t, Step>, std::uint32_t> numbers_;
  std::vector<std::pair<std::uint32_t, Step>> parts_;
};

struct Folded {
  std::uint32_t pc = 0, shape = 0, thread = 0;
  std::uint64_t offset = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0.
  auto operator<=>(const Folded&) const = default;
};

/// The step from one item to the next, if those two could be parts of one pattern.
std::optional<Step> step_after(std::span<const Folded> items, std::size_t i) {
  if (i + 1 >= items.size()) return std::nullopt;
  const Folded &from = items[i], &to = items[i + 1];
  if (from.pc != to.pc || from.shape != to.shape || from.thread > to.thread) return std::nullopt;
  return Step{.count = 2,
              .threads = to.thread - from.thread,
              .bytes = static_cast<std::int64_t>(to.offset - from.offset)};
}

/// Makes one item of each row of items that lie equally far apart.
void fold_neighbours(std::vector<Folded>& items, Shapes& shapes) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < items.size();) {
    Folded item = items[i];
    std::uint32_t count = 1;
    if (const std::optional<Step> step = step_after(items, i)) {
      for (count = 2; step_after(items, i + count - 1) == step;) ++count;
      // Any two would fold, and the second may be the start of a longer row.
      if (count == 2 && step_after(items, i + 2) != step) count = 1;
      if (count > 1) item.shape = shapes.repeated(item.shape, {count, step->threads, step->bytes});
    }
    items[kept++] = item;
    i += count;
  }
  items.resize(kept);
}

}  // namespace

void TouchLog::add(const LaneRun& run) {
  if (run.thread >= complete_threads_) return;
  const std::uint64_t mixed = (run.offset << 24 ^ std::uint64_t{run.pc} << 48 ^ run.thread);
  std::uint32_t& recent = recent_[(mixed * 0x9e3779b97f4a7c15 >> 52) % recent_.size()];
  if (recent < runs_.size() && runs_[recent] == run) return;
  recent = static_cast<std::uint32_t>(runs_.size());
  runs_.push_back(run);
}

void TouchLog::halve() {
  if (runs_.empty()) return;
  std::vector<std::uint32_t> threads;
  threads.reserve(runs_.size());
  for (const LaneRun& run : runs_) threads.push_back(run.thread);
  const auto median = threads.begin() + std::ssize(threads) / 2;
  std::ranges::nth_element(threads, median);
  complete_threads_ = *median;
  // If the very first thread did too much, its earliest accesses are better than none.
  std::erase_if(runs_, [&](const LaneRun& run) { return run.thread >= std::max(*median, 1U); });
  runs_.resize(std::min(runs_.size(), threads.size() / 2));
  runs_.shrink_to_fit();
}

std::vector<TouchPattern> TouchLog::patterns(std::size_t most) const {
  Shapes shapes;
  std::vector<Folded> items;
  items.reserve(runs_.size());
  for (const LaneRun& run : runs_) {
    const std::uint32_t shape = run.count > 1 ? shapes.repeated(0, {run.count, 1, run.stride}) : 0;
    items.push_back({run.pc, shape, run.thread, run.offset});
  }
  // In the order of threads, loops and rows fold. In that of offsets, what every block does alike.
  for (std::size_t before = SIZE_MAX; items.size() < before - before / 4;) {
    before = items.size();
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
    fold_neighbours(items, shapes);
    if (items.size() < before - before / 4) continue;
    std::ranges::sort(items, {}, [](const Folded& item) {
      return std::tuple{item.pc, item.shape, item.offset, item.thread};
    });
    fold_neighbours(items, shapes);
  }
  std::ranges::stable_sort(items, {}, &Folded::thread);
  items.resize(std::min(items.size(), most));

  std::vector<TouchPattern> all;
  all.reserve(items.size());
  for (const Folded& item : items) {
    all.push_back({item.pc, item.thread, item.offset, shapes.steps(item.shape)});
  }
  return all;
}

}  // namespace warpbox::trace
