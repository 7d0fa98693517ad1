// The `random` schedule: seeded delays, to reach legal outcomes that hardware rarely shows.
#include <numeric>

#include "machine/schedule/policy.h"

namespace warpbox::machine {
namespace {

constexpr unsigned kBlockDelayBits = 12, kStartDelayBits = 13;
constexpr unsigned kAccessDelayBits = 10, kStoreDelayBits = 12;
constexpr std::size_t kMostHeldStores = 16;

class RandomSchedule final : public SchedulePolicy {
 public:
  // Steps of a size that shares no factor with the grid reach every block once, with no table.
  BlockOrder block_order(std::uint64_t blocks, Random& random) override {
    BlockOrder order{.first = random.below(blocks)};
    do {
      order.step = 1 + random.below(blocks);
    } while (std::gcd(order.step, blocks) != 1);
    return order;
  }

  std::uint64_t block_delay(Random& random) override { return random.delay(kBlockDelayBits); }

  std::uint64_t warp_delay(Sm& sm) const override {
    return sm.random.one_in(4) ? 0 : sm.random.delay(kStartDelayBits);
  }

  std::optional<std::uint64_t> delay_after_access(Sm& sm) const override {
    if (!sm.random.one_in(6)) return std::nullopt;
    return sm.random.delay(kAccessDelayBits);
  }

  std::optional<std::uint64_t> store_delay(const Issue& store) const override {
    Sm& sm = store.sm;
    // Observers hear of a store when it is made. With fences about they must know exactly which
    // volatile store a read has seen, so there those are never late.
    if (store.instruction().order != ptx::Order::Weak && sm.launch->has_fences) return std::nullopt;
    if (sm.queue.held.size() >= kMostHeldStores || !sm.random.one_in(2)) return std::nullopt;
    return sm.random.delay(kStoreDelayBits);
  }
};

}  // namespace

std::unique_ptr<SchedulePolicy> make_random_schedule() {
  return std::make_unique<RandomSchedule>();
}

}  // namespace warpbox::machine
