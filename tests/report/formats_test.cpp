#include <doctest/doctest.h>
#include <warpbox/touches.h>

#include <nlohmann/json.hpp>

#include "samples.h"

using namespace samples;
using Json = nlohmann::json;

namespace {

bool includes(const Json& object, const char* fields) {
  Json merged = object;
  merged.update(Json::parse(fields));
  return merged == object;
}

Json data_of(const std::string& page) {
  const std::size_t begin = page.find("id=\"data\">") + 10;
  return Json::parse(page.substr(begin, page.find("</script>", begin) - begin));
}

}  // namespace

TEST_CASE("the JSON has the fields that scripts rely on") {
  const Json json = Json::parse(report::to_json(run()));
  CHECK(includes(json, R"({"version": 1, "gpu": "tiny", "seed": 1, "schedule": "hardware"})"));
  CHECK(includes(json["findings"][0], R"({"kind": "race", "severity": "error", "space": "global",
      "kernel": "add_five", "count": 16383, "lost_updates": 16383})"));
  CHECK(includes(json["findings"][0]["sites"][1], R"({"file": "a.cu", "line": 2, "column": 8,
      "access": "write", "block": [7,0,0], "thread": [125,0,0], "sm": 7})"));
  CHECK(includes(json["launches"][0], R"({"kernel": "add_five", "grid": [6,1,1],
      "block": [32,1,1], "cycles": 800, "warp_instructions": 3584, "atomics": 100,
      "blocks_per_sm": 2, "limited_by": "shared"})"));
}

TEST_CASE("the JSON omits a thread and a count of lost updates that do not exist") {
  const Json json = Json::parse(report::to_json({.findings = {{.sites = {{}}}}}));
  CHECK_FALSE(json["findings"][0].contains("lost_updates"));
  for (const char* key : {"block", "thread", "sm"}) {
    CHECK_FALSE(json["findings"][0]["sites"][0].contains(key));
  }
  CHECK(json["launches"] == Json::array());
}

TEST_CASE("every format takes names that are not UTF-8") {
  Report report = run();
  report.findings[0].message = report.launches[0].kernel = "\xC7\xD1\"";
  report.findings[0].sites[1].location.file = "\xC7 a.cu";
  CHECK(Json::parse(report::to_json(report))["launches"][0]["kernel"] == "��\"");
  CHECK(Json::accept(report::to_trace(report)));
  CHECK(has(Json::parse(report::to_sarif(report)).dump(), "\"%C7%20a.cu\""));
  CHECK(data_of(report::to_html(report))["findings"][0]["message"] == "��\"");
}

TEST_CASE("SARIF has what code scanning requires, with the other access as a related location") {
  const Json log = Json::parse(report::to_sarif(run(), kAddFive));
  CHECK(log["version"] == "2.1.0");
  const Json& rule = log["runs"][0]["tool"]["driver"]["rules"][0];
  CHECK(rule["id"] == "race");
  for (const char* key : {"shortDescription", "fullDescription", "help"}) {
    CHECK(rule.at(key).at("text") != "");
  }
  const Json& result = log["runs"][0]["results"][0];
  CHECK(includes(result, R"({"ruleId": "race", "level": "error"})"));
  CHECK(includes(result["locations"][0]["physicalLocation"], R"({
      "artifactLocation": {"uri": "a.cu"},
      "region": {"startLine": 2, "endLine": 2, "startColumn": 3, "endColumn": 7}})"));
  CHECK(result["relatedLocations"][0]["message"]["text"] == "read by one");
}

TEST_CASE("a SARIF result about no line stands at the top of the source") {
  const Report report{.findings = {{.kind = "limit", .message = "too much"}},
                      .source_file = "a.cu"};
  const Json result = Json::parse(report::to_sarif(report, kAddFive))["runs"][0]["results"][0];
  REQUIRE(result["locations"].size() == 1);
  CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a.cu");
  CHECK(result["locations"][0]["physicalLocation"]["region"]["startLine"] == 1);
}

TEST_CASE("a SARIF message has no placeholder, no link and no backslash of ours") {
  const Report report{.findings = {{.kind = "mine", .message = "{0} v[0] f[i](1)"}}};
  const Json log = Json::parse(report::to_sarif(report, kAddFive))["runs"][0];
  CHECK(log["results"][0]["message"]["text"] == "{{0}} v[0] f[i] (1)");
  CHECK(log["tool"]["driver"]["rules"][0]["shortDescription"] == log["results"][0]["message"]);
}

TEST_CASE("a SARIF fingerprint survives moving the line") {
  const auto fingerprint = [](const Report& report, const report::SourceReader& reader) {
    return Json::parse(report::to_sarif(report, reader))["runs"][0]["results"][0].at(
        "partialFingerprints");
  };
  Report moved = run();
  for (Site& site : moved.findings[0].sites) site.location = {"a.cu", 1, 6};
  CHECK(fingerprint(moved, files({{"a.cu", "v[0] += 5;"}})) == fingerprint(run(), kAddFive));
  CHECK(fingerprint(moved, files({{"a.cu", "w[0] += 5;"}})) != fingerprint(run(), kAddFive));
}

TEST_CASE("the trace lays launches end to end, and no slices of a track overlap") {
  Report report = run();
  report.launches.push_back(launch());
  const Json trace = Json::parse(report::to_trace(report));
  std::map<int, double> track_ends;
  int slices = 0;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    ++slices;
    const double start = event["ts"], length = event["dur"];
    CHECK(start >= track_ends[event["tid"]] - 1e-9);
    track_ends[event["tid"]] = start + length;
    if (event["name"] == "block 0") CHECK(length == doctest::Approx(400 / 1607.0).epsilon(0.002));
  }
  CHECK(slices == 2 * (1 + 6 + 6));
  CHECK(Json::parse(report::to_trace({}))["traceEvents"].empty());
}

TEST_CASE("the page stays under 5 MB whatever the run, and says what it left out") {
  Report report = run();
  const std::string markup(300, '<');
  report.findings[0].notes = {markup};
  report.findings.resize(1000, report.findings[0]);
  report.launches.resize(3000, report.launches[0]);
  for (std::size_t i = 0; i < 12; ++i) report.launches[i] = launch(20'000);
  report.launches[2500].kernel = "rare";
  ArrayTouches array{.name = markup, .sites = {{}}, .complete_threads = 16'000};
  for (std::uint32_t i = 0; i < 16'000; ++i) array.patterns.push_back({0, i, 999'999'999});
  const auto touches = std::make_shared<const Touches>(Touches{.arrays = {array, array}});
  for (LaunchStats& each : report.launches) each.touches = touches;
  std::string source;
  for (int line = 0; line < 3000; ++line) source += markup + markup + '\n';

  const std::string page = report::to_html(report, files({{"a.cu", source}}));
  CHECK(page.size() < 5'000'000);
  const Json data = data_of(page);
  CHECK(data["launches"].back()["number"] == 2501);
  const Json& timeline = data["launches"][0]["timeline"];
  CHECK(timeline["blocks"].size() >= 4096);
  CHECK(timeline["blocks"].size() + timeline["blocks_left_out"].get<std::size_t>() == 20'000);
  const Json& touched = data["launches"][0]["touches"]["arrays"][0];
  CHECK(touched["patterns"].size() > 500);
  CHECK(touched["complete_threads"] == touched["patterns"].size());
  CHECK(data["line_totals"][0]["cycles"] == 3000 * 900);
  const std::string left_out = data["left_out"].dump();
  CHECK(has(left_out, fmt::format("{} findings", 1000 - data["findings"].size())));
  CHECK(has(left_out, "2,800 launches"));
  CHECK(has(left_out, "2,994 source lines"));
}
