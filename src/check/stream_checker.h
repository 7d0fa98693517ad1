// Finds races between whole operations: kernels and copies in different streams, and the host.
//
// We run operations one at a time, but a real GPU may overlap any two that no stream, event or wait
// orders. So each one leaves a record of the bytes it touched, until the host has waited for it.
#pragma once

#include <warpbox/finding.h>

#include <deque>
#include <map>

#include "check/byte_set.h"
#include "machine/events.h"

namespace warpbox::check {

class StreamChecker : public machine::Observer {
 public:
  /// Starts a launch, a copy or a host access. Only a concurrent one needs checking.
  void begin(const Ordering& ordering);
  /// For all but a launch, whose accesses arrive as events.
  void touch(const machine::Allocation& allocation, DevicePointer address, std::uint64_t bytes,
             bool writes);
  /// Returns the operation's races with earlier ones.
  std::vector<Finding> end();

  machine::Interests interests() const override { return {.accesses = true}; }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;

  void host_waited(const std::vector<std::uint64_t>& positions);
  void freed(const machine::Allocation& allocation) { history_.erase(allocation.id); }
  std::vector<Gpu::BusyPage> busy_host_pages() const;

 private:
  /// What one line of one operation did to one allocation.
  struct Touch {
    std::uint32_t stream = 0;
    std::uint64_t position = 0;
    Site site;
    std::string kernel, variable;
    DevicePointer base = 0;
    std::uint32_t element_bytes = 0;  ///< 0 where that is not known.
    bool writes = false, strong = false, mapped = false;
    bool fenced = false;  ///< By a kernel that has fences.
    ByteSet bytes;
  };
  using TouchKey = std::pair<std::uint32_t, std::uint32_t>;  ///< An allocation and an instruction.

  bool is_ordered(const Touch& earlier) const;
  bool shares_a_lock_with(const Touch& earlier) const;
  void remember(std::uint32_t allocation, Touch touch);
  Finding describe(const Touch& earlier, const Touch& later, DevicePointer address) const;

  Ordering ordering_;
  const machine::Launch* launch_ = nullptr;
  bool fenced_ = false;
  std::map<TouchKey, Touch> current_;
  std::map<std::uint32_t, std::deque<Touch>> history_;  ///< By allocation.
};

}  // namespace warpbox::check
