// Follows one suspect through a replay, to find the flags and the fences on its way.
//
// The news of the write to the data spreads from its thread: through barriers, into each flag that
// an informed thread writes, and on to whoever reads that. Each thread remembers the way by which
// it heard, and the widest fence since. The way that ends at the use of the data is the story.
#pragma once

#include <unordered_map>

#include "check/atomics/hand_offs.h"

namespace warpbox::check {

class HandOffTracer : public machine::Observer {
 public:
  /// The order only turns threads into numbers. All three must outlive the replay.
  HandOffTracer(const Suspect& suspect, const Describer& describe, const AtomicsPlan& plan)
      : suspect_(suspect), describe_(describe), plan_(plan) {}

  machine::Interests interests() const override { return {.accesses = true, .values = true}; }
  bool watches_loads(const machine::Allocation& /*allocation*/) override { return false; }
  void launch_started(const Launch& launch) override;
  void access_held(const Access& access) override;
  void access(const Access& access) override;
  void fence(const WarpId& who, LaneMask lanes, ptx::Scope scope) override;
  void barrier(const WarpId& block) override;
  void warp_sync(const WarpId& who, LaneMask lanes) override;
  void block_finished(const WarpId& block, std::uint64_t cycle) override;

  /// Nothing if no way was found, or if it has all its fences and something else is wrong.
  std::optional<MissingFence> hand_off() const;

 private:
  static constexpr std::uint32_t kStart = ~std::uint32_t{0};

  /// How a thread has heard.
  struct Way {
    std::uint32_t link = kStart;  ///< Its last, in `links_`.
    Fenced fenced = Fenced::No;   ///< Since then.
  };
  /// A write or a read of a flag. They alternate along a way.
  struct Link {
    Trace access;
    Way before;
    std::uint32_t length = 0, element = 0;  ///< Of the way so far; a place in `elements_`.
    std::uint64_t cycle = 0, value_before = 0, value_after = 0;
    bool is_shared = false;
  };
  using Ways = std::vector<Way>;  ///< One for each instruction that has read a flag.
  struct BlockWays {
    Ways all;  ///< From before the last barrier.
    std::map<std::uint32_t, Ways> threads;
  };

  StrongAccess lane_of(const Access& access, unsigned lane) const;
  bool is_at(const Trace& wanted, const StrongAccess& access) const;
  std::uint32_t length(Way way) const { return way.link == kStart ? 0 : links_[way.link].length; }
  std::uint32_t read_of(Way way) const {
    return way.link == kStart ? kStart : links_[way.link].access.pc;
  }
  void add_way(Ways& ways, Way way) const;
  Ways ways_of(std::uint32_t thread) const;
  void inform(std::uint32_t thread, Way way);
  std::uint32_t add_link(const StrongAccess& access, Way before);

  void made(const StrongAccess& access);
  void served(const StrongAccess& access);
  void follow_data(const StrongAccess& access);
  void read_flag(const StrongAccess& read);
  void write_flag(const StrongAccess& write);
  HandOffStep step_of(const Link& link) const;

  const Suspect& suspect_;
  const Describer& describe_;
  const AtomicsPlan& plan_;

  std::uint32_t events_ = 0;
  std::vector<Link> links_;
  std::vector<std::string> elements_;
  std::unordered_map<std::uint64_t, std::uint32_t> element_places_;  ///< By address.
  std::unordered_map<std::uint32_t, BlockWays> blocks_;
  std::unordered_map<std::uint64_t, std::uint32_t> flags_;  ///< The link that wrote each address.
  /// By thread and address: writes of flags that have been made, and not yet served.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Way> raising_;

  bool is_written_ = false;
  std::optional<Way> arrival_;         ///< At the use of the data.
  std::optional<std::uint64_t> data_;  ///< What it holds now.
  std::optional<HandOffStep> write_, use_;
};

}  // namespace warpbox::check
