// `warpbox hint`: one more step from a question towards the answer.
#include <fmt/core.h>

#include <algorithm>

#include "cli/course_arguments.h"
#include "compile/files.h"
#include "course/strings.h"
#include "course/workspace.h"

namespace warpbox::cli {
namespace {

/// The earlier hints come along: each builds on them.
std::string hints_up_to(const course::Lab& lab, std::uint64_t step) {
  if (lab.hints.empty()) return fmt::format("{} has no hints.\n", lab.name);
  std::string text;
  for (std::size_t i = 0; i < step; ++i) {
    text += fmt::format("Hint {} of {}: {}\n", i + 1, lab.hints.size(), course::trim(lab.hints[i]));
  }
  return text;
}

/// Outside a copy of the course, the count is kept with the user's other program state.
std::string state_folder() {
  std::string state = compile::environment("XDG_STATE_HOME");
  if (const std::string home = compile::environment("HOME"); state.empty() && !home.empty()) {
    state = home + "/.local/state";
  }
  if (state.empty()) return "";
  compile::make_folders(state + "/warpbox");
  return state + "/warpbox";
}

}  // namespace

std::string next_hint(const course::Lab& lab, const std::string& place) {
  const std::optional<std::string> workspace = course::find_workspace(place);
  const std::string folder = workspace ? *workspace : state_folder();
  std::uint64_t step = 1;
  try {
    if (folder.empty()) throw UsageError("HOME is not set");
    course::update_progress(folder, [&](course::Progress& progress) {
      std::uint64_t& seen = progress[lab.name].hints_seen;
      step = seen = std::min<std::uint64_t>(seen + 1, lab.hints.size());
    });
  } catch (const UsageError& error) {
    fmt::print(stderr,
               "warpbox: {}\nwarpbox: this hint was not counted; `--step {}` shows the next\n",
               error.what(), step + 1);
  }
  return hints_up_to(lab, step);
}

int hint_command(const Arguments& arguments) {
  const auto parsed = parse_course_arguments(
      arguments, {"hint [LAB]",
                  "Shows one more hint each time. In a lab's folder, LAB may be left out.",
                  0,
                  1,
                  {{"step", "N", "show the first N hints"}}});
  if (!parsed) return 0;
  const course::Lab lab = course::find_lab(parsed->words.empty() ? "." : parsed->words[0]);
  if (parsed->has("step") && !lab.hints.empty()) {
    fmt::print("{}", hints_up_to(lab, parsed->number("step", 1, 1, lab.hints.size())));
    return 0;
  }
  fmt::print("{}", next_hint(lab, "."));
  return 0;
}

}  // namespace warpbox::cli
