// What a student is told to do next. Several commands share it, and it keeps their record.
#pragma once

#include "course/grading/marks.h"
#include "course/student/progress.h"

namespace warpbox::cli {

bool has_open_challenge(const course::Lab& lab, const course::LabProgress& progress);
/// Points to the first lab that is not done.
std::string next_step(const std::string& workspace);
/// Saves the score if the file is a student's own copy of the exercise, and says what to do next.
std::string note_progress(const course::Lab& lab, const std::string& file,
                          const course::Result& result);

/// The earlier hints come along: each builds on them.
std::string hints_up_to(const course::Lab& lab, std::uint64_t step);
/// The student's next hint for this lab, ready to print. `place` is where they are working.
std::string next_hint(const course::Lab& lab, const std::string& place);

}  // namespace warpbox::cli
