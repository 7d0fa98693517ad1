#include "classroom.h"

#include "base/files/file_system.h"
#include "base/files/output_file.h"
#include "base/files/paths.h"

namespace warpbox::test {

std::string text_of(const std::string& path) {
  const std::optional<std::string> contents = base::read_file(path);
  REQUIRE_MESSAGE(contents, path);
  return *contents;
}

std::string add_all(const std::string& body) {
  return "__global__ void add_all(const int* values, int* total, int n) {\n"
         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  " +
         body + "\n}\n";
}

std::string Classroom::write(const std::string& name, const std::string& contents) const {
  base::make_folders(base::folder_of(path(name)));
  base::write_file(path(name), contents);
  return path(name);
}

ToolResult Classroom::run(const std::string& command) const {
  const std::string script = R"(cd "$1" && PATH="$2:$PATH" && export XDG_STATE_HOME="$1/.state")"
                             "\n" +
                             command;
  const std::string programs = WARPBOX_BUILD_DIR "/bin";
  return run_tool(
      {.command = {"bash", "-c", script, "bash", folder_.path(), programs}, .max_seconds = 600});
}

course::Result Classroom::grade(const course::Grader& grader, const std::string& source,
                                const std::string& name) const {
  return grader.grade({name, write(name, source)});
}

const course::Grader& lab4_grader() {
  static const course::Grader grader(course::find_lab("4"), {});
  return grader;
}

}  // namespace warpbox::test
