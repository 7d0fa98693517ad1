// The two ways of testing a submission: its kernels alone, or as a whole program.
#pragma once

#include "course/grading/grader.h"

namespace warpbox::course {

/// One submission, copied and ready to be tested.
struct Attempt {
  const Lab& lab;
  const GradeSettings& settings;
  const Sandbox& sandbox;
  const Snapshot& snapshot;
  std::string folder;             ///< Holds the copy.
  std::vector<PlannedTest> plan;  ///< Profile files are named by their copies in `folder`.

  /// A job with the lab's limits.
  Job job(const std::string& activity, std::vector<std::string> command) const;
  /// Runs every tool in the sandbox, and throws Rejection if one meets a limit.
  /// Only a linker has to write, and then to `folder`.
  CompileOptions confined_compiler(bool may_write) const;
};

/// Each returns one result per planned test, or throws Rejection.
std::vector<TestResult> test_kernels(const Attempt& attempt, const std::string& plug_in);
std::vector<TestResult> test_program(const Attempt& attempt);

/// The lab's test.cpp as a shared object: the one built with warpbox, or one compiled now and
/// cached. Throws UsageError.
std::string plug_in_for(const Lab& lab);

Rejection compile_error(const std::string& messages);

}  // namespace warpbox::course
