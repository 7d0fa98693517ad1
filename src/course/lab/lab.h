// A lab is a folder, and its lab.toml says what is graded and for how many points.
// docs/writing-labs.md describes every key.
#pragma once

#include <warpbox/options.h>

#include <optional>

namespace warpbox::course {

/// A published lab has this file, and no solution.
inline constexpr const char* kRecordFile = "published.json";

/// One `[[test]]`, with the lab's defaults filled in.
struct TestSpec {
  std::string name;
  double points = 0;
  bool hidden = false;  ///< Feedback leaves out inputs and expected results.

  std::string gpu = "gtx1080";  ///< A built-in profile, or a file in the lab's folder.
  std::vector<Schedule> schedules = {Schedule::Hardware, Schedule::Random};
  std::vector<std::string> allow_race;
  std::vector<std::string> suppressible;  ///< The buffers that a rule may name; empty for any.
  bool strict = false, suppression = false;
  std::uint64_t max_instructions = 10'000'000;

  double max_cycles = 0;  ///< Times the solution's; 0 for no limit.
  std::uint64_t min_blocks_per_sm = 0;

  std::vector<std::string> provided;  ///< Data files that it has on top of the lab's.

  // For a whole program.
  std::vector<std::string> arguments;
  std::vector<std::string> files;  ///< Those that the next three were read from.
  std::string input, expected_file;
  std::optional<std::string> expected;  ///< Nothing if only the file counts.
  std::string output_file, ignore_lines;
  double tolerance = 0;

  bool has_budget() const { return max_cycles > 0 || min_blocks_per_sm > 0; }
};

/// One `[[challenge]]`: find an `--order` under which a program prints a line. It earns no marks.
struct Challenge {
  std::string goal, hint;
  std::string program = "challenge.cu";  ///< In the lab's folder.
  std::vector<std::string> arguments;
  std::string prints;
  std::string order;  ///< The teacher's answer; empty in a published lab.
};

struct Lab {
  std::string folder;  ///< Absolute.
  std::string name;    ///< The folder's own name: "lab04_lost_updates".
  std::string handle;  ///< How a command line names it: the name if built in, otherwise its path.
  bool built_in = false, published = false;

  std::string title, starter_fails;
  std::vector<std::string> hints;
  std::vector<std::string> harmless_mutants;  ///< As `verify-lab --mutants` lists them.
  std::vector<TestSpec> tests;
  std::vector<Challenge> challenges;
  bool whole_program = false;
  bool relocatable = false;  ///< As with nvcc -rdc: device code may use that of another file.
  /// Kernels must be the same under nvcc. The grader waives that if the solution's are not.
  bool portable_kernels = true;
  /// The teacher's files that every test has, by their paths within the folder.
  std::vector<std::string> provided;
  /// The paths by which those include the student's file: "kernel.cu".
  std::vector<std::string> slots;
  std::string
      provided_main;  ///< The one that is built for its `main`; empty if students write that.
  std::uint64_t max_seconds = 30;  ///< Processor time for all kernel tests, or one program run.
  std::uint64_t max_memory_mb = 512;

  std::string file(const std::string& relative) const { return folder + "/" + relative; }
};

/// Reads `folder`/lab.toml. Throws UsageError with the line of a mistake.
Lab load_lab(const std::string& folder);

/// The lab's lab.toml as students get it: without hidden tests, mutants, the challenges'
/// answers or comments.
std::string published_manifest(const Lab& lab);

/// Where the course's own labs are, and their folders' names in order.
std::string course_folder();
std::vector<std::string> course_lab_names();

/// A lab by number ("4"), name ("lab04", "lost_updates") or folder. Throws UsageError.
Lab find_lab(const std::string& wanted);

}  // namespace warpbox::course
