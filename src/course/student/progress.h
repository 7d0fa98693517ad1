// The record of a student's scores, hints and challenges.
//
// The record is one small text file at the top of their workspace. Every change locks the folder,
// reads the file and replaces it in one step: two processes lose nothing, and a kill or a full disk
// leaves the old file whole.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "course/grading/marks.h"

namespace warpbox::course {

struct LabProgress {
  double best_score = 0, max_score = 0;  ///< Both 0 until the lab has been graded.
  std::uint64_t hints_seen = 0;
  std::set<std::size_t> solved;  ///< Challenges, counted from 1. A lab is done without them.

  bool done() const { return max_score > 0 && best_score >= max_score; }
};

/// By the lab's name.
using Progress = std::map<std::string, LabProgress>;

bool has_progress(const std::string& folder);
/// Empty if there is no record yet. Throws UsageError for one that is damaged or from a newer
/// warpbox, which is then never overwritten.
Progress read_progress(const std::string& folder);
/// Throws UsageError if the change cannot be saved.
void update_progress(const std::string& folder, const std::function<void(Progress&)>& change);
/// Keeps the best score.
void record_score(const std::string& folder, const Lab& lab, const Result& result);

}  // namespace warpbox::course
