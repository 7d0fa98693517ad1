// Puts a checker's mistake into words. All the checkers' English is in this folder.
#pragma once

#include <warpbox/report.h>

#include "check/mistake.h"

namespace warpbox::explain {

Finding to_finding(const check::Mistake& mistake);
/// Says what its `other_variables` are, if it has any.
void note_other_variables(Finding& finding);
/// For what is only worth a note, and is no finding.
std::optional<Note> to_note(const check::Mistake& mistake);

}  // namespace warpbox::explain
