// The story of a race: what two threads read and wrote, and what memory held meanwhile.
//
// Runs repeat exactly, so the story costs nothing until a race has been found. Then the launch runs
// again with that one element watched. Other threads stay out of the story: where their writes
// explain a value, a step says how many there were.
#pragma once

#include <warpbox/finding.h>

#include "check/race/race.h"

namespace warpbox::check {

class StoryTeller : public machine::Observer {
 public:
  /// The race's allocation need not outlive this call.
  StoryTeller(const Race& race, bool use_l1);

  machine::Interests interests() const override { return {.accesses = true, .values = true}; }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;
  void barrier(const machine::WarpId& block) override;
  void block_finished(const machine::WarpId& block, std::uint64_t cycle) override;

  void tell(Finding& finding) const;

 private:
  struct Character {
    machine::Position position;
    std::optional<std::uint64_t> cached;  ///< The element in its SM's L1.
    /// How many of the writes to the element it had seen, if its last step was a read.
    std::optional<std::uint64_t> writes_seen;
    std::uint64_t write_number = 0, written = 0;  ///< Of its last write; 0 if it has made none.
  };
  struct Step {
    StoryStep shown;  ///< All but the text.
    const Character* who = nullptr;
    std::uint32_t pc = 0;
    std::string before;  ///< What memory held.
    std::string missed;  ///< What the other character wrote, if this write never saw it.
    std::uint64_t writes_before = 0;
  };

  machine::LaneMask lanes_on_element(const machine::Access& access) const;
  void follow(const machine::Access& access, unsigned lane);
  void take_step(Character& who, const machine::Access& access, unsigned lane, Step step);
  void keep(Step step);
  std::string narrate(const Step& step, const Step* previous) const;
  std::string show(std::uint64_t value) const;
  const Character& other(const Character& one) const {
    return characters_[&one == characters_.data() ? 1 : 0];
  }
  /// After the race, the story only waits for the writes that complete an update.
  bool is_over() const {
    return has_raced_ && !characters_[0].writes_seen && !characters_[1].writes_seen;
  }

  const machine::Launch* launch_ = nullptr;
  Race race_;
  DevicePointer base_;  ///< Of the allocation; 0 for shared memory.
  bool use_l1_;
  unsigned size_ = 0;
  bool is_float_ = false, mixed_sizes_ = false, has_raced_ = false;
  std::array<Character, 2> characters_;

  std::optional<std::uint64_t> memory_;
  std::uint64_t writes_ = 0;
  std::vector<Step> steps_;
};

}  // namespace warpbox::check
