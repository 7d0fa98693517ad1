// Tells the story of a race, one sentence for each access.
#pragma once

#include <warpbox/finding.h>

#include "check/diagnosis/data_race.h"

namespace warpbox::explain {

void tell_story(const check::Story& story, Finding& finding);

}  // namespace warpbox::explain
