#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/files/temporary_folder.h"
#include "report/report.h"
#include "report/terminal.h"
#include "samples.h"

using namespace samples;

TEST_CASE("a clean run has no summary") { CHECK(report::summary_text({}).empty()); }

TEST_CASE("the summary counts findings, also the suppressed and the left out") {
  Report report = run();
  report.findings.resize(3, {.severity = Severity::Warning});
  report.findings_left_out = 1200;
  report.suppressions = {{"race:max", {"s.supp", 2}, 1}, {"race:typo", {"s.supp", 5}, 0}};
  CHECK(report::summary_text(report) ==
        "warpbox: 1 finding suppressed by `race:max` (s.supp:2)\n"
        "warpbox: unused suppression `race:typo` (s.supp:5)\n"
        "warpbox: 1,200 more findings left out; fix those above and run again\n"
        "warpbox: 1 error and 2 warnings\n");
}

TEST_CASE("the statistics give the limiter, and bars for stalls, addresses and lines") {
  const std::string text = report::stats_text(run());
  CHECK(text.starts_with("launch 1: add_five<<<6, 32>>> on tiny\n"));
  CHECK(has(text, "3%: room for 2 blocks (2 of 64 warps) per SM, limited by shared memory\n"));
  CHECK(has(text, "memory            ████████████████████ 75%"));
  CHECK(has(text, "bins[3]           ██████████           30"));
  CHECK(has(text, "a.cu:2            ████████████████████ 90%"));
}

TEST_CASE("the statistics rank lines by divergence, idle lanes and bank conflicts") {
  Report report = run();
  CHECK(!has(report::stats_text(report), "went both ways"));
  LaunchStats& stats = report.launches[0];
  stats.warp_instructions = 12;
  stats.thread_instructions = 336;
  stats.branches = 8;
  stats.divergent_branches = 3;
  stats.lines = {{.location = {"a.cu", 2},
                  .warp_instructions = 10,
                  .cycles = 900,
                  .thread_instructions = 320,
                  .branches = 8,
                  .divergent_branches = 3},
                 {.location = {"a.cu", 3},
                  .warp_instructions = 2,
                  .cycles = 100,
                  .thread_instructions = 16,
                  .shared_accesses = 2,
                  .bank_conflicts = 14}};
  const std::string text = report::stats_text(report);
  CHECK(has(text, "3 of 8 branches went both ways; 28.0 of 32 lanes active"));
  CHECK(has(text, "both ways\n    a.cu:2            ████████████████████ 3 of 8"));
  CHECK(has(text, "were active\n    a.cu:3            ████████████████████ 8.0 of 32"));
  CHECK(has(text, "accesses\n    a.cu:3            ████████████████████ 14 in 2"));
  CHECK(has(report::to_json(report), "\"bank_conflicts\": 14"));
}

TEST_CASE("thousands of launches are summed by kernel") {
  Report report = run();
  report.launches.resize(3000, launch());
  report.launches[1234].cycles += 1;
  const std::string text = report::stats_text(report);
  CHECK(text.starts_with("launch 1235: "));
  CHECK(has(text, "2,400,001  3,000 launches"));
  CHECK(text.size() < 3000);
}

TEST_CASE("the timeline shows the fifth block waiting, and warps waiting for memory") {
  const std::string text = report::timeline_text(run());
  const std::string fill(37, '='), warp = std::string(10, '#') + std::string(30, '.');
  CHECK(has(text, fmt::format("SM 0 slot 0  |[0{0}][4{0}]|", fill)));
  CHECK(has(text, fmt::format("SM 1 slot 1  |[3{}]{:40}|", fill, "")));
  CHECK(has(text, "4 blocks fit at once; 2 had to wait"));
  CHECK(has(text, fmt::format("warp slot 0  |{0}{0}|", warp)));
  CHECK(has(text, "some warp was running for 25% of this time"));
}

TEST_CASE("only a terminal gets colour, and NO_COLOR turns it off") {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY), file = open("/dev/null", O_WRONLY);
  setenv("TERM", "xterm", 1);
  setenv("NO_COLOR", "", 1);
  CHECK(report::wants_colour(terminal));
  CHECK_FALSE(report::wants_colour(file));
  setenv("NO_COLOR", "1", 1);
  CHECK_FALSE(report::wants_colour(terminal));
  close(terminal);
  close(file);
}

TEST_CASE("a pipe is never read as source") {
  const base::TemporaryFolder folder;
  REQUIRE(mkfifo(folder.file("pipe").c_str(), 0600) == 0);
  CHECK_FALSE(report::read_source(folder.file("pipe")).has_value());
}
