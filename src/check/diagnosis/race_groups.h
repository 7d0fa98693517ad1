// Sorts a launch's races into mistakes: one for each pair of lines and variable.
#pragma once

#include <optional>
#include <vector>

#include "check/race/race.h"

namespace warpbox::check {

struct RaceGroup {
  Race sample;                     ///< The most telling one, with the count for the whole group.
  std::vector<const Race*> races;  ///< All of them, in the list that was grouped.
  /// Its stores that may lose updates: they race with a write, and store what a load computed.
  std::vector<std::uint32_t> updates;
  /// Threads test an element, and several then overwrite it: `if (x > best) best = x`.
  bool tests_then_stores = false;
  /// The store of such a test, if the code shows that both are on one element.
  std::optional<std::uint32_t> checked_store;
  /// An update also takes in a second raced element, as each step of a sort or an FFT does.
  bool combines_elements = false;
};

std::vector<RaceGroup> group_races(const machine::Launch& launch, const std::vector<Race>& races);

}  // namespace warpbox::check
