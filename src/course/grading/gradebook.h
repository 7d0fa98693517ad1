// Results as text for people and as files for other tools. Nothing here prints.
#pragma once

#include "course/grading/marks.h"

namespace warpbox::course {

/// One student's view: a line per test, and the feedback of the first that failed, or of all.
std::string feedback_text(const Result& result, bool every_failure, bool colour);
/// The teacher's view: a line per submission.
std::string table_text(const std::vector<Result>& results);
/// "12.5", without a needless ".0".
std::string points_text(double points);

/// For spreadsheets: no cell that a student chose can be taken for a formula.
std::string to_csv(const std::vector<Result>& results);
std::string to_junit(const Lab& lab, const std::vector<Result>& results);
std::string to_json(const Lab& lab, std::uint64_t seed, const std::vector<Result>& results);
std::string to_gradescope(const Result& result);

}  // namespace warpbox::course
