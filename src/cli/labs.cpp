// `warpbox labs`: the course, and how far the student has come.
#include <fmt/core.h>

#include "cli/course_arguments.h"
#include "compile/files.h"
#include "course/gradebook.h"
#include "course/strings.h"
#include "course/workspace.h"

namespace warpbox::cli {
namespace {

std::string standing(const course::LabProgress& lab) {
  if (lab.done()) return "done";
  if (lab.max_score == 0) return "";
  return course::points_text(lab.best_score) + "/" + course::points_text(lab.max_score);
}

std::string next_step(const std::string& workspace) {
  course::Progress progress = course::read_progress(workspace);
  for (const std::string& name : course::course_lab_names()) {
    if (progress[name].done()) continue;
    const std::string lesson = course::lab_file(workspace, name, "README.md");
    if (compile::exists(lesson)) return fmt::format("Next: read {}\n", lesson);
    return fmt::format("Next: warpbox start {} {}\n", course::shell_word(workspace), name);
  }
  return "You have finished the course.\n";
}

}  // namespace

std::string note_progress(const course::Lab& lab, const std::string& file,
                          const course::Result& result) {
  std::string advice;
  if (!result.passed() && !lab.hints.empty()) {
    advice = fmt::format("For a hint: warpbox hint {}\n", course::shell_word(lab.handle));
  }
  const std::optional<std::string> workspace = course::find_workspace(file);
  if (!workspace) return advice;
  try {
    course::record_score(*workspace, lab, result);
    return result.passed() && lab.built_in ? next_step(*workspace) : advice;
  } catch (const UsageError& error) {
    fmt::print(stderr, "warpbox: this score was not recorded: {}\n", error.what());
    return advice;
  }
}

int labs_command(const Arguments& arguments) {
  const auto parsed = parse_course_arguments(
      arguments, {"labs [DIR]",
                  "Lists the labs. Within a folder that `warpbox start` made, or given one, it\n"
                  "shows your best scores too.",
                  0, 1});
  if (!parsed) return 0;
  const auto workspace = course::find_workspace(parsed->words.empty() ? "." : parsed->words[0]);
  if (!workspace && !parsed->words.empty()) {
    throw UsageError(fmt::format("{} is no folder that `warpbox start` made", parsed->words[0]));
  }
  course::Progress progress = workspace ? course::read_progress(*workspace) : course::Progress{};
  const std::vector<std::string> names = course::course_lab_names();
  std::size_t done = 0;
  for (const std::string& name : names) {
    const course::Lab lab = course::load_lab(course::course_folder() + "/" + name);
    const std::string score = workspace ? fmt::format("{:>7}  ", standing(progress[name])) : "";
    fmt::print("{}{:<26}{}\n", score, name, lab.title);
    done += progress[name].done() ? 1 : 0;
  }
  if (workspace) {
    fmt::print("\n{} of {} done. {}", done, names.size(), next_step(*workspace));
  } else {
    fmt::print("\nTo begin: warpbox start my-course\n");
  }
  return 0;
}

}  // namespace warpbox::cli
