#include "runtime/linux/host_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/call.h"

namespace warpbox::runtime {
namespace {

constexpr int kOpen = PROT_READ | PROT_WRITE;
constexpr unsigned kStepsPerArming = 64, kStepsPerRun = 10'000;
/// Each stretch of pages splits a mapping, and Linux allows a process only so many.
constexpr unsigned kMaxStretches = 4096;

using Pages = std::map<std::uintptr_t, int>;

/// The end of the stretch of neighbouring pages with the same protection.
Pages::const_iterator stretch_end(const Pages& pages, Pages::const_iterator first) {
  auto page = first;
  for (std::uintptr_t next = first->first;
       page != pages.end() && page->first == next && page->second == first->second; ++page) {
    next += HostGuard::kPageBytes;
  }
  return page;
}

void protect(Pages::const_iterator first, Pages::const_iterator end, int protection) {
  mprotect(pointer_to(first->first), std::distance(first, end) * HostGuard::kPageBytes, protection);
}

}  // namespace

void HostGuard::add_range(AddressRange range) {
  const std::lock_guard guard(ranges_lock_);
  if (getpagesize() == kPageBytes) ranges_[range.start] = range;
}

void HostGuard::remove_range(std::uintptr_t start) {
  lift();
  const std::lock_guard guard(ranges_lock_);
  ranges_.erase(start);
}

bool HostGuard::may_protect(std::uintptr_t address) const {
  const std::uintptr_t page = address & ~(kPageBytes - 1);
  const std::lock_guard guard(ranges_lock_);
  const auto after = ranges_.upper_bound(page);
  return after != ranges_.begin() && std::prev(after)->second.holds(page + kPageBytes - 1);
}

void HostGuard::arm(const std::vector<Gpu::BusyPage>& busy) {
  lifted_ = false;
  steps_since_arming_ = 0;
  allowance_ -= std::ssize(busy);
  for (const Gpu::BusyPage& page : busy) {
    if (!may_protect(page.address)) continue;
    int& protection = pages_.emplace_hint(pages_.end(), page.address, PROT_READ)->second;
    if (page.written) protection = PROT_NONE;
  }
  armed_ = !pages_.empty();
  auto first = pages_.cbegin();
  for (unsigned stretches = 0; first != pages_.end() && stretches < kMaxStretches; ++stretches) {
    const auto end = stretch_end(pages_, first);
    protect(first, end, first->second);
    first = end;
  }
  pages_.erase(first, pages_.cend());
}

void HostGuard::lift() {
  for (auto first = pages_.cbegin(), end = first; first != pages_.end(); first = end) {
    end = stretch_end(pages_, first);
    protect(first, end, kOpen);
  }
  pages_.clear();
  lifted_ = true;
  armed_ = false;
}

bool HostGuard::open(std::uintptr_t address, bool can_step) {
  const std::uintptr_t page = address & ~(kPageBytes - 1);
  if (mprotect(pointer_to(page), kPageBytes, kOpen) != 0) lift();
  if (can_step && steps_since_arming_ < kStepsPerArming && steps_ < kStepsPerRun) {
    ++steps_since_arming_;
    ++steps_;
    stepped_.push_back(page);
    return true;
  }
  pages_.erase(page);
  return false;
}

void HostGuard::close_stepped() {
  for (std::uintptr_t page : stepped_) {
    if (protects(page)) mprotect(pointer_to(page), kPageBytes, pages_[page]);
  }
  stepped_.clear();
}

}  // namespace warpbox::runtime
