// Tries an order on a challenge.
//
// The program is the lab's own copy, so it makes no difference what the student has repaired. None
// of their code runs, and so nothing is confined.
#pragma once

#include "course/lab/lab.h"

namespace warpbox::course {

struct Played {
  bool solved = false;
  std::string output;
  std::string story;  ///< The steps of the order, and whatever else went to standard error.
};

/// An empty order leaves the program to the usual schedule. Throws UsageError for an order that is
/// refused or a program that does not end, and CompileError.
Played play_challenge(const Lab& lab, const Challenge& challenge, const std::string& order);

}  // namespace warpbox::course
