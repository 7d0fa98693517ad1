// Notices when the host touches managed or pinned memory that the GPU may still be using.
//
// Host code is not emulated, so we cannot see its accesses. Instead, the pages that unfinished
// operations use are protected, and the first touch raises SIGSEGV. The checker then decides by the
// exact byte, since a program may well use one half of a page while the GPU has the other.
//
// Only pages that hold nothing but such memory are protected. All but `may_protect` needs the
// runtime's lock.
#pragma once

#include <warpbox/gpu.h>

#include <atomic>
#include <map>
#include <mutex>

#include "runtime/linux/debug_info.h"

namespace warpbox::runtime {

class HostGuard {
 public:
  static constexpr std::uintptr_t kPageBytes = 4096;

  void add_range(AddressRange range);
  void remove_range(std::uintptr_t start);
  /// Whether the address is on a page that is ours to protect.
  bool may_protect(std::uintptr_t address) const;

  /// Protects these pages: from writes if the GPU only reads them, else from reads too.
  void arm(const std::vector<Gpu::BusyPage>& busy);
  /// Opens all pages, until the next `arm`.
  void lift();
  bool lifted() const { return lifted_; }
  /// A hint that needs no lock: whether any page is protected.
  static bool any_armed() { return armed_.load(std::memory_order_relaxed); }
  bool protects(std::uintptr_t address) const {
    return pages_.contains(address & ~(kPageBytes - 1));
  }

  // Each call protects all busy pages anew, which is quadratic for a long queue of small copies.
  // So the guard may handle only so many pages until the GPU is idle, and more if kernels take
  // long.
  void renew_allowance() { allowance_ = kAllowance; }
  void earn_allowance(std::uint64_t warp_instructions) {
    allowance_ += static_cast<std::int64_t>(warp_instructions / 8);
  }
  bool has_allowance() const { return allowance_ > 0; }

  /// Opens the page of this address. Returns true if it should be closed again after one
  /// instruction, by `close_stepped`: that is slow, so only the first few touches get it.
  bool open(std::uintptr_t address, bool can_step);
  void close_stepped();

 private:
  static constexpr std::int64_t kAllowance = 500'000;

  mutable std::mutex ranges_lock_;
  std::map<std::uintptr_t, AddressRange> ranges_;
  std::map<std::uintptr_t, int> pages_;  ///< The protection of each page that has one.
  std::vector<std::uintptr_t> stepped_;
  bool lifted_ = false;
  std::int64_t allowance_ = kAllowance;  ///< Below zero, it is a debt for kernels to work off.
  unsigned steps_since_arming_ = 0, steps_ = 0;
  static inline std::atomic<bool> armed_{false};
};

}  // namespace warpbox::runtime
