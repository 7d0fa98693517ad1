// The `random` schedule: seeded delays, to reach legal outcomes that hardware rarely shows.
#include "machine/schedule/policy.h"

namespace warpbox::machine {
namespace {

constexpr unsigned kBlockDelayBits = 12, kStartDelayBits = 13;
constexpr unsigned kAccessDelayBits = 10;
constexpr std::uint64_t kShortestHold = 1024, kHoldDoublings = 5;

class RandomSchedule final : public SchedulePolicy {
 public:
  BlockOrder block_order(std::uint64_t blocks, Random& random) override {
    return {.first = random.below(blocks), .shuffle = random.next()};
  }

  std::uint64_t block_delay(Random& random) override { return random.delay(kBlockDelayBits); }

  std::uint64_t warp_delay(Sm& sm) const override {
    return sm.random.one_in(4) ? 0 : sm.random.delay(kStartDelayBits);
  }

  std::optional<std::uint64_t> delay_after_access(Sm& sm) const override {
    if (!sm.random.one_in(6)) return std::nullopt;
    return sm.random.delay(kAccessDelayBits);
  }

  bool runs_past_join(Sm& sm) const override { return sm.random.one_in(3); }

  bool delays_accesses() const override { return true; }

  // Plain loads are most of what a kernel does, and only a racy one can tell, so few are held.
  // To be seen late, an access has to outlast another thread's two trips to L2.
  std::optional<std::uint64_t> access_delay(const Issue& access, bool shared) const override {
    Random& random = access.sm.random;
    const unsigned odds = !access.instruction().is_plain_load() ? 2 : shared ? 64 : 8;
    if (!random.one_in(odds)) return std::nullopt;
    const std::uint64_t trip = access.launch().profile->l2_latency;
    return trip + random.below(kShortestHold << random.below(kHoldDoublings));
  }
};

}  // namespace

std::unique_ptr<SchedulePolicy> make_random_schedule() {
  return std::make_unique<RandomSchedule>();
}

}  // namespace warpbox::machine
