// A student's copy of the course, and the record of their progress in it.
//
// The record is one small text file at the top of the copy. Every change locks the folder, reads
// the file and replaces it in one step: two processes lose nothing, and a kill or a full disk
// leaves the old file whole.
#pragma once

#include <functional>
#include <map>

#include "course/marks.h"

namespace warpbox::course {

struct LabProgress {
  double best_score = 0, max_score = 0;  ///< Both 0 until the lab has been graded.
  std::uint64_t hints_seen = 0;

  bool done() const { return max_score > 0 && best_score >= max_score; }
};

/// By the lab's name.
using Progress = std::map<std::string, LabProgress>;

/// Empty if there is no record yet. Throws UsageError for one that is damaged or from a newer
/// warpbox, which is then never overwritten.
Progress read_progress(const std::string& folder);
/// Throws UsageError if the change cannot be saved.
void update_progress(const std::string& folder, const std::function<void(Progress&)>& change);
/// Keeps the best score.
void record_score(const std::string& folder, const Lab& lab, const Result& result);

/// The nearest folder at or above `path` that `start_course` made.
std::optional<std::string> find_workspace(const std::string& path);
/// A file of one lab's copy, as the student would type its path in the current folder.
std::string lab_file(const std::string& workspace, const std::string& lab, const char* name);

struct Started {
  std::size_t copied = 0, kept = 0;
};

/// Copies each lab's lesson, demo and exercise into `folder`. A file that exists is left alone.
Started start_course(const std::string& folder, const std::vector<Lab>& labs);

}  // namespace warpbox::course
