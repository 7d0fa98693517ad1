// What is noted of one array during a launch, and how that becomes its ArrayTouches.
#pragma once

#include <unordered_map>

#include "machine/names.h"
#include "trace/touches/shadow.h"
#include "trace/touches/touch_log.h"

namespace warpbox::trace {

struct TouchLimits {
  // For each launch.
  std::size_t arrays = 32;
  std::size_t lane_runs = 1 << 19;  ///< In all logs together, 24 bytes each.
  /// For global memory: 2 for each element, 14 if written.
  std::uint64_t shadow_bytes = 384 << 20;

  // For each array.
  std::size_t patterns = 16'384;
  std::size_t element_runs = 8192;  ///< In one picture.
  std::size_t pictures = 32;        ///< Then only those of the first, last and clashing blocks.
  std::uint64_t pictured_blocks = 65'536;
  std::size_t double_writes = 16;

  // For the run.
  std::size_t launches = 200;  ///< And each kernel's first, and some whose grid or block is new.
  std::size_t kept_bytes = 16 << 20;  ///< Later launches keep their counts, and little else.
};

class ArrayRecord {
 public:
  /// For the bytes from `begin` to `end` of an allocation or, if that is null, of shared memory.
  ArrayRecord(const machine::Launch& launch, const TouchLimits& limits,
              const machine::Allocation* allocation, machine::Name name, std::uint64_t begin,
              std::uint64_t end);

  std::uint64_t end() const { return end_; }
  std::uint64_t begin() const { return begin_; }
  TouchLog& log() { return log_; }
  /// Of a global array.
  std::uint64_t shadow_bytes() const { return global_.memory_used(); }

  /// These lanes of the access reach at least one byte of the array.
  void add(const machine::Access& access, machine::LaneMask lanes, const WriteOrder& order);
  void block_finished(const machine::WarpId& block);
  /// Frees its memory, and records no more.
  void give_up();
  ArrayTouches finish();

 private:
  void log_lanes(const machine::Access& access, machine::LaneMask lanes,
                 std::uint32_t first_thread);
  std::uint64_t struct_bytes() const;
  void settle_elements();
  void count(const Shadow& shadow, std::uint64_t block);
  void count_run(ElementRun run, ElementPlace& place, std::vector<ElementRun>& picture);
  void keep_double_writes(const Shadow& shadow, std::uint64_t block);
  void keep_picture(std::vector<ElementRun> runs, std::uint64_t block);
  std::uint32_t site_of(std::uint32_t pc);

  const machine::Launch& launch_;
  const TouchLimits& limits_;
  machine::Name name_;
  std::uint64_t begin_, end_;
  std::uint64_t pitch_ = 0, row_bytes_ = 0;
  std::uint32_t smallest_access_ = UINT32_MAX;

  Shadow global_;
  std::vector<Shadow> shared_;  ///< By block slot.
  /// Blocks that finished before any access could tell the size of an element.
  std::vector<std::uint64_t> idle_blocks_;
  TouchLog log_;
  ArrayTouches result_;
  std::unordered_map<std::uint32_t, std::uint32_t> sites_;  ///< By pc.
};

}  // namespace warpbox::trace
