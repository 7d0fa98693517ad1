#include "ptx/passes/liveness.h"

#include <algorithm>
#include <utility>

namespace warpbox::ptx {
namespace {

/// Walks back from each read of one register until it meets a write. The cost is the size of the
/// lifetime, so the many short-lived registers of a long function stay cheap.
class LifetimeFinder {
 public:
  LifetimeFinder(Body& body, Budget& work)
      : body_(body), flow_(body), work_(work), marks_(body.blocks.size()) {
    std::uint32_t time = 2;
    for (const BasicBlock& block : body.blocks) {
      starts_.push_back(time);
      time += 2 * block.operations.size();
    }
    starts_.push_back(time);
    starts_[0] = 0;
  }

  Lifetime find(std::uint32_t number) {
    number_ = number;
    spans_.clear();
    const auto writes = flow_.writes(number);
    for (const Mention& write : writes) {
      marks_[write.block].written = number;
      marks_[write.block].last_write = write_time(write);
      spans_.push_back({write_time(write), write_time(write) + 1});
    }
    std::size_t earlier = 0;
    for (const Mention& read : flow_.reads(number)) {
      while (earlier < writes.size() && writes[earlier].position < read.position) ++earlier;
      // Only arithmetic may write its result over a source.
      const std::uint32_t end = write_time(read) + (read.operation->op == Op::Arithmetic ? 0 : 1);
      const bool local = earlier > 0 && writes[earlier - 1].block == read.block;
      spans_.push_back({local ? write_time(writes[earlier - 1]) : starts_[read.block], end});
      if (!local) spread_from(read.block);
    }
    return merged();
  }

 private:
  /// Each field names the last register of which it was true, so nothing needs clearing.
  struct Marks {
    std::uint32_t live_in = kNone, live_out = kNone, written = kNone;
    std::uint32_t last_write = 0;
  };

  static std::uint32_t write_time(const Mention& mention) { return 2 * mention.position + 3; }

  void spread_from(std::uint32_t first) {
    for (pending_.push_back(first); !pending_.empty();) {
      const std::uint32_t block = pending_.back();
      pending_.pop_back();
      if (std::exchange(marks_[block].live_in, number_) == number_) continue;
      for (const std::uint32_t from : body_.blocks[block].predecessors) {
        work_.spend(4);
        Marks& marks = marks_[from];
        if (std::exchange(marks.live_out, number_) == number_) continue;
        const Span span{marks.written == number_ ? marks.last_write : starts_[from],
                        starts_[from + 1]};
        if (!spans_.empty() && spans_.back().begin == span.end) {
          spans_.back().begin = span.begin;
        } else if (span.begin != span.end) {
          spans_.push_back(span);
        }
        if (marks.written != number_) pending_.push_back(from);
      }
    }
  }

  Lifetime merged() {
    std::sort(spans_.begin(), spans_.end());
    Lifetime lifetime;
    for (const Span& span : spans_) {
      if (lifetime.empty() || lifetime.back().end < span.begin) lifetime.push_back(span);
      lifetime.back().end = std::max(lifetime.back().end, span.end);
    }
    return lifetime;
  }

  const Body& body_;
  DataFlow flow_;
  Budget& work_;
  std::vector<std::uint32_t> starts_;  ///< By block.
  std::vector<Marks> marks_;
  std::uint32_t number_ = 0;
  std::vector<Span> spans_;
  std::vector<std::uint32_t> pending_;
};

}  // namespace

std::vector<Lifetime> find_lifetimes(Body& body, Budget& work) {
  LifetimeFinder finder(body, work);
  std::vector<Lifetime> lifetimes(body.registers.size());
  for (std::uint32_t number = 0; number < lifetimes.size(); ++number) {
    lifetimes[number] = finder.find(number);
  }
  return lifetimes;
}

}  // namespace warpbox::ptx
