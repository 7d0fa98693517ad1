// Checks every pair of programs here against labels.tsv, through the command line.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "support/process.h"

using namespace warpbox::testing;

namespace {

constexpr const char* kFolder = WARPBOX_SOURCE_DIR "/tests/defects/";
constexpr const char* kSettings[] = {"", "--schedule random", "--schedule serial", "--gpu tiny",
                                     "--no-l1"};

struct Label {
  std::string file, kind, space;
  std::set<int> lines;
};

std::vector<Label> labels() {
  std::istringstream table(file_text(std::string(kFolder) + "labels.tsv"));
  std::vector<Label> result;
  std::string row;
  std::getline(table, row);
  while (std::getline(table, row)) {
    Label& label = result.emplace_back();
    std::istringstream cells(row);
    cells >> label.file >> label.kind >> label.space;
    for (int line = 0; cells >> line;) {
      label.lines.insert(line);
      if (cells.get() != ',') break;
    }
  }
  REQUIRE(result.size() >= 60);
  return result;
}

bool matches(const nlohmann::json& finding, const Label& label) {
  if (finding["kind"] != label.kind || finding["severity"] != "error") return false;
  if (label.space != "-" && finding["space"] != label.space) return false;
  return std::any_of(
      finding["sites"].begin(), finding["sites"].end(),
      [&](const nlohmann::json& site) { return label.lines.contains(site["line"].get<int>()); });
}

}  // namespace

TEST_CASE("each defect is found at its line, and its repaired twin gets no report at all") {
  const Scratch scratch;
  for (const Label& label : labels()) {
    for (const std::string settings : kSettings) {
      const Outcome outcome = scratch.run("warpbox check --strict --json report.json " + settings +
                                          " " + shell_word(kFolder + label.file));
      INFO(label.file, " ", settings, "\n", outcome.err);
      if (label.kind == "none") {
        CHECK(outcome.status == 0);
        CHECK(outcome.err.empty());
        continue;
      }
      CHECK(outcome.status == 66);
      const nlohmann::json findings =
          nlohmann::json::parse(scratch.read("report.json"))["findings"];
      CHECK(std::any_of(findings.begin(), findings.end(),
                        [&](const nlohmann::json& finding) { return matches(finding, label); }));
    }
  }
}
