// The details of the mistakes that are made with atomic and volatile accesses. See check/mistake.h.
#pragma once

#include <algorithm>

#include "check/diagnosis/data_race.h"

namespace warpbox::check {

/// One access on the way from the data's writer to its reader. Values are the element's bits.
struct HandOffStep {
  std::uint64_t cycle = 0;
  ThreadId thread;
  SourceLocation location;
  AccessKind access = AccessKind::Read;
  std::string element;  ///< As in the source: "ready[3]".
  Story format;         ///< How to print its values. It has no events.
  bool is_shared = false;
  std::optional<std::uint64_t> before;  ///< What the element held, if that is known,
  std::uint64_t after = 0;              ///< and what it then holds.
  bool raises = false;                  ///< It is the write of a flag.
  /// For a flag: the fence before this write, or after this read, is missing or too narrow.
  bool lacks_fence = false, has_block_fence = false;
};

inline bool is_same_gap(const HandOffStep& one, const HandOffStep& other) {
  return one.raises == other.raises && one.location.line == other.location.line &&
         one.location.file == other.location.file;
}

/// One thread writes a flag, and another sees that.
struct Signal {
  HandOffStep write, read;
};

struct MissingFence {
  HandOffStep write, use;       ///< Of the data.
  std::vector<Signal> signals;  ///< From the writer to the reader; several if others pass it on.
  bool reads = true;            ///< The use of the data is no mere store.
  bool is_lock = false;
  bool uses_cuda_atomic = false;
  bool read_old_value = false;  ///< In this very run.
  /// The run took a lock in the harmless order, and these are its steps turned round, without
  /// values.
  bool reversed = false;
};

/// The accesses to flags that lack their fence, one for each line and side.
inline std::vector<const HandOffStep*> unfenced_steps(const MissingFence& details) {
  std::vector<const HandOffStep*> steps;
  for (const Signal& signal : details.signals) {
    for (const HandOffStep* step : {&signal.write, &signal.read}) {
      const auto is_same = [&](const HandOffStep* other) { return is_same_gap(*step, *other); };
      if (step->lacks_fence && std::ranges::none_of(steps, is_same)) steps.push_back(step);
    }
  }
  return steps;
}

struct CheckThenAct {
  std::string element;
  Cure cure;
  bool overwrote = false;               ///< In this run a write did come between the two steps.
  std::vector<SourceLocation> guarded;  ///< The other strong stores that the test decides on.
};

struct UnorderedStores {
  std::string element;
  Story format;
  std::uint64_t first = 0, second = 0;
};

struct WrappedCounter {
  std::string element;
  bool counts_up = true;
  std::uint32_t before = 0, after = 0;
};

}  // namespace warpbox::check
