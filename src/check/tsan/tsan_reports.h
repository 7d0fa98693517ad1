// What makes ThreadSanitizer's reports speak of CUDA source lines and GPU threads.
//
// No machine code exists for a kernel's lines. Each access carries a made-up PC instead, which
// TSan hands back to be named when it reports:
//
//   60       59      40 39                      0
//   | external | origin | thread within the grid |
//
// TSan calls `symbolize`, `hides` and `summary` with its locks held, so those must not allocate.
#pragma once

#include <map>
#include <tuple>
#include <utility>

#include "check/mistake.h"
#include "check/suppressions.h"
#include "check/tsan/tsan_interface.h"

namespace warpbox::check {

/// Who makes an access, short of the thread's number.
struct TsanActor {
  std::string function;  ///< A kernel, a call such as "cudaMemcpyAsync", or "host".
  SourceLocation location;
  bool is_kernel = false;
  Dim3 grid, block;
};

class TsanReports {
 public:
  explicit TsanReports(const Options& options);

  std::uint32_t origin(const TsanActor& actor);
  /// Each race costs TSan a search through its history, even one that it does not print. A line
  /// that has repeated its races often enough is no longer shown to it.
  bool muted(std::uint32_t origin) const;
  static void* pc(std::uint32_t origin, std::uint64_t thread);

  /// Brackets the accesses to one variable, whose name must stay valid in between.
  void begin(const std::string& variable, MemorySpace space);
  void end();
  std::vector<Mistake> take_races() { return std::exchange(mistakes_, {}); }

  void symbolize(std::uintptr_t pc, WarpboxAddFrame add_frame, void* context) const;
  bool hides(void* report, bool suppressed);
  /// TSan's own names the top frame, which for an atomic is ours. This one names the kernel.
  const char* summary(const char* tsans_own);

 private:
  struct Line {
    std::uint32_t number = 0;  ///< Counts distinct source lines.
    std::uint32_t races = 0;
  };
  struct Origin {
    TsanActor actor;
    Line* line;
  };
  struct Side {
    std::uintptr_t pc = 0;
    bool write = false, atomic = false;
  };
  struct Race {
    Side earlier, later;
    std::pair<std::uint32_t, std::uint32_t> lines;
  };

  static Side side_of(void* report, int index);
  const Origin& origin_of(std::uintptr_t pc) const;
  ThreadId thread_of(std::uintptr_t pc) const;
  Place place_of(const Side& side) const;
  bool covered(const Side& side) const;

  Suppressions suppressions_;
  std::map<std::tuple<std::string, std::string, std::uint32_t>, Line> lines_;
  std::map<std::string, std::uint32_t> origin_numbers_;
  std::vector<Origin> origins_;
  std::vector<Race> races_;  ///< One per pair of lines; never outgrows what was reserved.
  std::size_t races_described_ = 0;
  std::vector<Mistake> mistakes_;
  const std::string* variable_ = nullptr;
  MemorySpace space_ = MemorySpace::None;
  char summary_[1024] = "";
};

}  // namespace warpbox::check
