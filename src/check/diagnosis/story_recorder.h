// The story of a race: what two threads read and wrote, and what memory held meanwhile.
//
// Runs repeat exactly, so the story costs nothing until a race has been found. Then the launch runs
// again with that one element watched. Other threads stay out of the story: where their writes
// explain a value, a step says how many there were.
#pragma once

#include "check/race/race.h"

namespace warpbox::check {

class StoryRecorder : public machine::Observer {
 public:
  /// The race's allocation need not outlive this call.
  StoryRecorder(const Race& race, bool use_l1);

  machine::Interests interests() const override { return {.accesses = true, .values = true}; }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;
  void barrier(const machine::WarpId& block) override;
  void block_finished(const machine::WarpId& block, std::uint64_t cycle) override;

  /// Without events if the second run did not show the race.
  Story story() const;

 private:
  struct Character {
    machine::Position position;
    std::optional<std::uint64_t> cached;  ///< The element in its SM's L1.
    /// How many of the writes to the element it had seen, if its last step was a read.
    std::optional<std::uint64_t> writes_seen;
    std::uint64_t write_number = 0, written = 0;  ///< Of its last write; 0 if it has made none.
  };
  struct Moment {
    StoryEvent event;
    const Character* who = nullptr;
    std::uint32_t pc = 0;
    std::uint64_t writes_before = 0;
  };

  machine::LaneMask lanes_on_element(const machine::Access& access) const;
  void follow(const machine::Access& access, unsigned lane);
  void add_moment(Character& who, const machine::Access& access, unsigned lane,
                  std::optional<std::uint64_t> before);
  bool is_racing(const Character& who, const machine::Access& access) const;
  std::size_t place_early_read(Moment& read);
  void keep(Moment moment);
  std::uint64_t canonical(std::uint64_t value) const;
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
  std::vector<Moment> moments_;
};

}  // namespace warpbox::check
