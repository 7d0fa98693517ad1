// Failed calls, and whether the program noticed them.
//
// CUDA reports an error only by a return value and by cudaGetLastError, so a program that looks at
// neither carries on with garbage. One that does look may have provoked the error on purpose.
// Which of the two it is often shows only when the program ends.
#pragma once

#include <thread>

#include "runtime/core/host_source.h"

namespace warpbox::runtime {

/// "`d_v`", or "an allocation" when it has no name.
std::string name_of(const AllocationInfo& allocation);
/// Adds the lines that made the allocation and that freed it.
void add_allocation_sites(Finding& finding, const AllocationInfo& allocation);
Finding describe(const Call& call, const Failure& failure);

class Failures {
 public:
  Failures(Gpu& gpu, HostSource& source) : gpu_(gpu), source_(source) {}

  void record(const Call& call, const Failure& failure);
  /// This host thread's last error. Asking counts as having checked its earlier calls.
  cudaError_t last_error(bool clear);

  /// Makes findings of the failures that nobody has looked at.
  void report_unchecked();
  /// Explains the mistakes that the program did notice: an error if it gave up, else a warning.
  void report_noticed(bool program_failed);

 private:
  struct FailedCall {
    Call call;
    Failure failure;
    std::thread::id thread;
    bool discarded = false, reported = false;
    std::uint64_t unchecked = 0;
  };

  Gpu& gpu_;
  HostSource& source_;
  std::vector<FailedCall> entries_;  ///< One per call site, code and host thread.
  std::size_t latest_ = 0;
};

}  // namespace warpbox::runtime
