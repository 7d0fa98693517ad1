// A student's copy of the course. The record of their progress marks its top folder.
#pragma once

#include <optional>

#include "course/lab/lab.h"
#include "course/source/outline.h"

namespace warpbox::course {

/// The nearest folder at or above `path` that `start_course` made.
std::optional<std::string> find_workspace(const std::string& path);
/// A file of one lab's copy, as the student would type its path in the current folder.
std::string lab_file(const std::string& workspace, const std::string& lab, const char* name);

struct Started {
  std::size_t copied = 0, kept = 0;
};

/// What students get of a lab: its lesson, demo, challenges and exercise, and what is provided to
/// the tests that are not hidden. Throws UsageError.
Files handout_of(const Lab& lab);

/// Copies each lab's handout into `folder`. A file that exists is left alone.
Started start_course(const std::string& folder, const std::vector<Lab>& labs);

}  // namespace warpbox::course
