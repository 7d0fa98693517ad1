// A scratch folder in which tests run the real `warpbox` command.
#pragma once

#include <doctest/doctest.h>
#include <warpbox/compile.h>

#include "base/files/temporary_folder.h"
#include "course/grading/grader.h"

namespace warpbox::test {

inline const std::string kLabs = WARPBOX_SOURCE_DIR "/labs";
inline const std::string kLab4 = kLabs + "/lab04_lost_updates";

/// The text of a file that must exist.
std::string text_of(const std::string& path);
/// Lab 4's kernel with this body.
std::string add_all(const std::string& body);
inline const std::string kRight = add_all("if (i < n) atomicAdd(total, values[i]);");
inline const std::string kRacy = add_all("if (i < n) total[0] += values[i];");

/// Passes to CHECK as a comparison, so that a failure shows the text.
inline doctest::Contains has(const std::string& part) { return doctest::Contains(part.c_str()); }
inline doctest::String text(const std::string& whole) { return whole.c_str(); }

class Classroom {
 public:
  std::string path(const std::string& name) const { return folder_.file(name); }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const { return text_of(path(name)); }
  /// Runs a shell command here, with the build's programs first on the PATH.
  ToolResult run(const std::string& command) const;
  /// Grades `source`, saved as a file of this name.
  course::Result grade(const course::Grader& grader, const std::string& source,
                       const std::string& name = "student.cu") const;

 private:
  base::TemporaryFolder folder_;
};

/// One grader for all the tests that need nothing special.
const course::Grader& lab4_grader();

}  // namespace warpbox::test
