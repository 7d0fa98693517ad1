// Finds races between whole operations: kernels and copies in different streams, and the host.
//
// We run operations one at a time, but a real GPU may overlap any two that no stream, event or wait
// orders. So each one leaves a record of the bytes it touched, until the host has waited for it.
#pragma once

#include "check/streams/touch_history.h"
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
  void freed(const machine::Allocation& allocation) { history_.forget_allocation(allocation); }
  std::vector<Gpu::BusyPage> busy_host_pages() const { return history_.busy_host_pages(); }

 private:
  using TouchKey = std::pair<std::uint32_t, std::uint32_t>;  ///< An allocation and an instruction.

  Touch first_touch(const machine::Access& access) const;
  bool is_ordered(const Touch& earlier) const;
  bool may_hold_a_lock() const;
  void add_races(const Touch& later, bool holds_lock, std::vector<Finding>& findings) const;
  Finding describe(const Touch& earlier, const Touch& later, DevicePointer address) const;

  Ordering ordering_;
  const machine::Launch* launch_ = nullptr;
  bool fenced_ = false;
  std::map<TouchKey, Touch> current_;
  TouchHistory history_;
};

}  // namespace warpbox::check
