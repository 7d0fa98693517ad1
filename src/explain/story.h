// Tells the story of a race, one sentence for each access.
#pragma once

#include <warpbox/finding.h>

#include "check/diagnosis/data_race.h"

namespace warpbox::explain {

/// As the story prints it. Empty for a value that is not known.
std::string value_text(const check::Story& story, std::optional<std::uint64_t> bits);

void tell_story(const check::Story& story, Finding& finding);

}  // namespace warpbox::explain
