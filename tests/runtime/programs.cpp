#include "programs.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

namespace warpbox::testing {

bool Found::names(int line) const { return std::count(lines.begin(), lines.end(), line) != 0; }

Scratch& workshop() {
  static Scratch scratch;
  return scratch;
}

std::string built(const std::string& name, const std::string& flags) {
  static std::map<std::string, std::string> commands;
  const auto [entry, is_new] =
      commands.try_emplace(name + flags, "./" + name + std::to_string(commands.size()));
  if (is_new) {
    const Outcome outcome = workshop().run("cp " + shell_word(kPrograms) + "scenario.h " +
                                           shell_word(kPrograms) + name + ".cu . && warpbox cc " +
                                           flags + " " + name + ".cu -o " + entry->second);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  }
  return entry->second;
}

Run run_with(const std::string& options, const std::string& command) {
  Run run{workshop().run("rm -f report.json; ulimit -c 0; export WARPBOX_OPTIONS=" +
                         shell_word("--json report.json " + options) + "; " + command)};
  const std::string json = workshop().read("report.json");
  run.has_json = !json.empty();
  if (!run.has_json) return run;
  const auto report = nlohmann::json::parse(json);
  for (const auto& finding : report["findings"]) {
    run.findings.push_back(
        {finding["kind"], finding["severity"], finding["message"], finding["count"]});
    for (const auto& site : finding["sites"]) run.findings.back().lines.push_back(site["line"]);
  }
  return run;
}

Run mistake(const std::string& scenario, const std::string& options) {
  return run_with(options, built("mistakes") + " " + scenario);
}

int line_of(const std::string& mark) {
  const std::string source = file_text(kPrograms + "mistakes.cu");
  const std::size_t at = source.find("// @" + mark + "\n");
  REQUIRE(at != std::string::npos);
  return 1 + occurrences(source.substr(0, at), "\n");
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace warpbox::testing
