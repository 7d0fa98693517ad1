// For tests that use warpbox as a user does: a scratch folder, and shell commands run in it.
//
//   Scratch scratch;
//   scratch.write("a.cu", "...");
//   Outcome outcome = scratch.run("warpbox check a.cu");
//
// A suite that runs the command needs `add_dependencies(test_NAME warpbox_command)`.
#pragma once

#include <warpbox/compile.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

namespace warpbox::testing {

struct Outcome {
  int status = 0;  ///< 128 + N after signal N.
  std::string out, err;
};

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) count++;
  return count;
}

/// The text as one word for the shell.
inline std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

inline std::string file_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A temporary folder that is removed with everything in it.
class Scratch {
 public:
  Scratch() {
    if (mkdtemp(folder_.data()) == nullptr) throw Error("cannot make a scratch folder");
  }
  ~Scratch() { run_tool({.command = {"rm", "-rf", folder_}}); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::string& folder() const { return folder_; }
  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  std::string read(const std::string& name) const { return file_text(path(name)); }

  /// Makes the folders on the way too. Returns the file's full path.
  std::string write(const std::string& name, const std::string& text) const {
    if (contains(name, "/")) run("mkdir -p " + shell_word(name.substr(0, name.rfind('/'))));
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }

  /// Runs a shell command in this folder, with this build's programs first on the PATH and its
  /// own compile cache. A command that takes over five minutes is killed.
  Outcome run(const std::string& command, const std::string& input = "") const {
    const std::string script =
        "cd \"$1\" || exit; unset WARPBOX_OPTIONS\n"
        "export PATH=\"$2/bin:$PATH\" WARPBOX_CACHE_DIR=\"${WARPBOX_CACHE_DIR:-$2/cache}\"\n" +
        command;
    ToolResult result = run_tool({.command = {"sh", "-c", script, "sh", folder_, WARPBOX_BUILD_DIR},
                                  .input = input,
                                  .max_seconds = 300});
    return {result.status, result.output, result.errors};
  }

 private:
  std::string folder_ = "/tmp/warpbox-test-XXXXXX";
};

}  // namespace warpbox::testing
