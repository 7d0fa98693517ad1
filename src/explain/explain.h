// Puts a checker's mistake into words. All the checkers' English is in this folder.
#pragma once

#include <warpbox/finding.h>

#include "check/mistake.h"

namespace warpbox::explain {

Finding to_finding(const check::Mistake& mistake);

}  // namespace warpbox::explain
