#include "check/tsan/tsan_fibers.h"

#include <algorithm>

#include "check/tsan/tsan_interface.h"

/// Reports show where each of their threads was created, so this name is for their readers.
extern "C" __attribute__((noinline)) void* stand_in_for_gpu_threads() {
  void* fiber = __tsan_create_fiber(0);
  __tsan_set_fiber_name(fiber, "GPU");
  return fiber;
}

namespace warpbox::check {
namespace {

constexpr unsigned kNoSync = 1;  // Otherwise each switch would order the two fibers.
/// TSan is sure to keep 512 KiB of a fiber's trace, and an access takes up to 40 bytes of it.
constexpr std::uint32_t kStepsInHistory = 12'000;

}  // namespace

TsanFibers::~TsanFibers() {
  for (const Fiber& fiber : fibers_) {
    if (fiber.handle != nullptr) __tsan_destroy_fiber(fiber.handle);
  }
}

/// The entry of the last operation up to this position, or of the oldest one that is still known.
std::uint64_t* TsanFibers::latest(History& history, std::uint64_t position) {
  const std::size_t size = history.positions.size();
  std::uint64_t* entry = nullptr;
  for (std::size_t age = 1; age <= std::min(history.count, size); ++age) {
    entry = &history.positions[(history.count - age) % size];
    if (*entry <= position) return entry;
  }
  return history.count > size ? entry : nullptr;
}

void TsanFibers::begin_operation(const Ordering& ordering) {
  ordering_ = ordering;
  ++operation_;
  borrowers_.fill(0);
  prerequisites_.clear();
  if (!ordering.concurrent) return;
  prerequisites_.push_back(&host_accesses_);
  if (streams_.size() <= ordering.stream) streams_.resize(ordering.stream + 1);
  for (std::uint32_t stream = 0; stream < streams_.size(); ++stream) {
    std::uint64_t position = ordering.position_before(stream);
    if (stream == ordering.stream) position = std::max(position, ordering.position);
    if (position == 0) continue;
    if (void* entry = latest(streams_[stream], position)) prerequisites_.push_back(entry);
  }
}

void TsanFibers::end_operation() {
  if (!ordering_.concurrent) return;
  History& history = streams_[ordering_.stream];
  // What the host itself touches comes before all that it does or starts afterwards.
  std::uint64_t* entry = ordering_.position == 0 ? &host_accesses_ : nullptr;
  for (Fiber& fiber : fibers_) {
    if (fiber.operation != operation_) continue;
    if (entry == nullptr) entry = &history.positions[history.count++ % history.positions.size()];
    *entry = ordering_.position;
    enter(fiber);
    __tsan_release(entry);
  }
  leave();
}

// A barrier orders every block that shares the group, so half of the groups are never shared.
TsanFibers::Loan TsanFibers::borrow() {
  const auto rotation = static_cast<unsigned>(++loans_ % kGroupSize);
  auto group = static_cast<unsigned>(loans_ % (kGroups / 2));
  for (unsigned step = 0; step < kGroups; ++step) {
    const auto candidate = static_cast<unsigned>((loans_ + step) % kGroups);
    if (borrowers_[candidate] != 0) continue;
    group = candidate;
    break;
  }
  ++borrowers_[group];
  return {group, rotation};
}

void TsanFibers::enter(Loan loan, unsigned thread) {
  enter(fibers_[loan.group * kGroupSize + (thread + loan.rotation) % kGroupSize]);
}

void TsanFibers::enter(Fiber& fiber) {
  if (fiber.handle == nullptr) {
    leave();  // A new fiber is ordered after its creator, which must not be another GPU thread.
    fiber.handle = stand_in_for_gpu_threads();
  }
  if (host_ == nullptr) host_ = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(fiber.handle, kNoSync);
  history_full_ |= ++fiber.steps > kStepsInHistory;
  if (fiber.operation == operation_) return;
  fiber.operation = operation_;
  for (void* prerequisite : prerequisites_) __tsan_acquire(prerequisite);
}

void TsanFibers::leave() {
  if (host_ != nullptr) __tsan_switch_to_fiber(host_, kNoSync);
  host_ = nullptr;
}

void TsanFibers::meet(Loan loan, const std::vector<unsigned>& threads) {
  std::array<bool, kGroupSize> present{};
  for (unsigned thread : threads) present[thread % kGroupSize] = true;
  for (const auto synchronize : {__tsan_release, __tsan_acquire}) {
    for (unsigned thread = 0; thread < kGroupSize; ++thread) {
      if (!present[thread]) continue;
      enter(loan, thread);
      synchronize(&borrowers_[loan.group]);
    }
  }
  leave();
}

void TsanFibers::restart_history() {
  for (Fiber& fiber : fibers_) fiber.steps = 0;
  history_full_ = false;
}

}  // namespace warpbox::check
