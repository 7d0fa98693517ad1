// Grades submissions against one lab.
//
// Marks come from results, findings and modelled cycles, so they follow from the submission and the
// seed and not from the machine's load. The solution is graded first: that proves that the lab and
// the tools work, and gives the cycles that budgets refer to.
//
// After construction a Grader is immutable, so any number of threads may use one.
#pragma once

#include "course/grading/sandbox.h"
#include "course/grading/submission.h"

namespace warpbox::course {

struct GradeSettings {
  std::uint64_t seed = 1;
  std::uint64_t only_test = 0;  ///< Its number; 0 for all.
  std::string confinement = kDefaultConfinement;
  bool html = false;
  std::vector<std::string> secrets;  ///< Paths that submissions must not read, besides the lab.
};

class Grader {
 public:
  /// Throws UsageError if confinement is impossible or the lab's own solution fails.
  Grader(Lab lab, GradeSettings settings);

  /// Whatever is wrong with the submission is in the result. Throws UsageError only for trouble
  /// that is not the student's, such as a full disk.
  Result grade(const Submission& submission) const;
  /// Changes whenever `grade` could answer differently.
  std::string fingerprint(const Submission& submission) const;

  const Lab& lab() const { return lab_; }
  std::size_t test_count() const { return plan_.size(); }
  const std::string& confinement() const { return sandbox_.means(); }

 private:
  std::vector<TestResult> run_tests(const Snapshot& snapshot) const;
  std::string replay_command(const Submission& submission, const PlannedTest& test) const;

  Lab lab_;
  GradeSettings settings_;
  Sandbox sandbox_;
  std::vector<PlannedTest> plan_;
  std::string plug_in_, fingerprint_;
};

}  // namespace warpbox::course
