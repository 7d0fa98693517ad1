// What a teacher does with a lab before any student sees it.
#pragma once

#include "course/grading/grader.h"

namespace warpbox::course {

enum class Scaffold {
  Kernels,
  Program,
  Assignment,  ///< A whole program whose `main` and data are provided.
};

/// Makes `folder`, which must not exist, a small working lab. Throws UsageError.
void scaffold_lab(const std::string& folder, Scaffold kind);

/// One promise that a lab makes about itself.
struct Claim {
  std::string text;  ///< "near_misses/one_thread.cu fails for too-slow".
  bool holds = false;
  std::string detail;  ///< What happened instead.
};

struct VerifySettings {
  std::uint64_t seeds = 3;
  bool mutants = false;
};

/// Checks that on every seed the solution and each right answer earn full marks, and that the
/// starter and each near miss do not, for their declared reasons. Nor may a mutant of the solution,
/// unless the lab calls it harmless. Each challenge must have an answer that takes some thought.
std::vector<Claim> verify_lab(const Lab& lab, const GradeSettings& settings,
                              const VerifySettings& verify);

/// Writes a Gradescope autograder for the lab. `warpbox` is the source tree, or a .deb package,
/// that the autograder installs; empty means the tree that this warpbox was built from.
void pack_autograder(const Lab& lab, std::uint64_t seed, const std::string& warpbox,
                     const std::string& zip);

struct Published {
  base::Words files;
  bool has_warpbox = false;  ///< If not, the workflow lacks one to install.
};

/// Makes `folder`, which must be new or empty, a copy of the lab without its answers and hidden
/// tests, once the solution has passed there too. `warpbox` is as above. Throws UsageError.
Published publish_lab(const Lab& lab, const GradeSettings& settings, const std::string& warpbox,
                      const std::string& folder);

}  // namespace warpbox::course
