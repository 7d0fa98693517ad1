// The story of a race: what two threads read and wrote, and what memory held meanwhile.
//
// Runs repeat exactly, so the story costs nothing until a race has been found. Then the launch runs
// again with that one element watched.
#pragma once

#include <warpbox/finding.h>

#include <unordered_map>

#include "check/race.h"

namespace warpbox::check {

class StoryTeller : public machine::Observer {
 public:
  /// The race's allocation need not outlive this call.
  StoryTeller(const Race& race, bool use_l1);

  machine::Interests interests() const override { return {.values = true}; }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;

  void tell(Finding& finding) const;

 private:
  struct Character {
    machine::Position position;
    std::optional<std::uint64_t> writes_when_read;  ///< Of those to the element, when it last read.
  };

  machine::LaneMask lanes_on_element(const machine::Access& access) const;
  Character* character(const machine::WarpId& who, unsigned lane);
  void take_step(const machine::Access& access, unsigned lane);
  std::string narrate(const StoryStep& step, const std::string& before) const;
  std::string show(std::uint64_t value) const;

  const machine::Launch* launch_ = nullptr;
  Race race_;
  DevicePointer base_;  ///< Of the allocation; 0 for shared memory.
  bool use_l1_;
  unsigned size_ = 0;
  bool is_float_ = false, mixed_sizes_ = false;
  std::array<Character, 2> characters_;

  std::optional<std::uint64_t> memory_;
  std::uint64_t writes_ = 0;
  ThreadId last_writer_;
  std::unordered_map<std::uint32_t, std::uint64_t> cached_;  ///< By SM.

  std::vector<StoryStep> steps_;
  std::vector<std::string> before_;  ///< What memory held before each step.
  std::size_t steps_wanted_ = 0;     ///< Set once the race has happened.
};

}  // namespace warpbox::check
