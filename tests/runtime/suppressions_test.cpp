#include "check/suppressions.h"

#include <doctest/doctest.h>

#include "programs.h"

using namespace warpbox;
using namespace warpbox::check;
using namespace warpbox::testing;

namespace {

const Finding kRace{.kind = "race",
                    .kernel = "regional_max",
                    .variable = "d_regions",
                    .sites = {{.location = {"src/max.cu", 3, 1}, .function = "cudaMemcpyAsync"}}};

bool suppresses(std::string_view file, const Finding& finding = kRace) {
  Suppressions suppressions({});
  suppressions.add("a.supp", file);
  return suppressions.suppress(finding);
}

}  // namespace

TEST_CASE("a pattern matches anywhere, unless it is tied to an end") {
  for (const char* pattern : {"gion", "^reg", "max$", "^regional_max$", "r*l*x", "*", "^*a*x$"}) {
    CHECK_MESSAGE(pattern_matches(pattern, "regional_max"), pattern);
  }
  for (const char* pattern : {"^max", "reg$", "^regional$", "max*reg", "Max", "max*x$", "r.g"}) {
    CHECK_FALSE_MESSAGE(pattern_matches(pattern, "regional_max"), pattern);
  }
  CHECK_FALSE(pattern_matches("*", ""));
}

TEST_CASE("a rule may name the kernel, the variable, the file or the call") {
  for (const char* rule : {"race:regional", "race:^d_regions$", "race:max.cu", "race_top:Memcpy"}) {
    CHECK(suppresses(rule));
  }
  CHECK_FALSE(suppresses("race:histogram\nmutex:regional_max"));
}

TEST_CASE("only races and lost updates can be suppressed") {
  CHECK(suppresses("race:*", {.kind = "lost-update", .kernel = "k"}));
  CHECK_FALSE(suppresses("race:*", {.kind = "out-of-bounds", .kernel = "k"}));
}

TEST_CASE("suppression files work as Windows saves them") {
  CHECK(suppresses("\xEF\xBB\xBF# why\r\n\r\n  race:max$ \r\n"));
  std::string utf16 = "\xFF\xFE";
  for (char c : std::string("race:max$\r\n")) utf16 += {c, '\0'};
  CHECK(suppresses(utf16));
}

TEST_CASE("a rule may have spaces around its colon, and a comment after it") {
  for (const char* rule : {"race: max$", "race : max$", "race:max$ # why", "race:^reg\t# why"}) {
    CHECK_MESSAGE(suppresses(rule), rule);
  }
  CHECK_FALSE(suppresses("  # race:max\nrace:max#2"));
}

TEST_CASE("a bad rule is refused with its file and line") {
  for (const std::string rule : {"regional_max", "race:", "race: # why", "racy:max"}) {
    CHECK_THROWS_WITH_AS(suppresses("# why\n" + rule), doctest::Contains("a.supp:2:"), UsageError);
  }
}

TEST_CASE("a suppressed race is counted, and an unused rule is pointed out") {
  workshop().write("two.supp", "race:add_five\nrace:nothing_here\n");
  for (const std::string flags : {"", "-fsanitize=thread"}) {
    if (kSanitized && !flags.empty()) continue;  // A program can hold only one sanitizer.
    const Run run =
        run_with("--check --suppressions two.supp", built("mistakes", flags) + " ends_by_return");
    INFO(run.err);
    CHECK(run.status == 0);
    CHECK(run.findings.empty());
    CHECK(contains(run.err, "suppressed"));
    CHECK(contains(run.err, "race:nothing_here"));
    CHECK_FALSE(contains(run.err, "data race"));
  }
}

TEST_CASE("each suppression that we ship silences the race that it describes") {
  for (const std::string name : {"regional_max_filter", "found_flag"}) {
    const std::string program = shell_word(WARPBOX_SOURCE_DIR "/tests/defects/" + name + "_bad.cu");
    const std::string file = shell_word(WARPBOX_SOURCE_DIR "/tsan_suppressions/" + name + ".supp");
    for (std::string command : {"warpbox check ", "warpbox check --tsan "}) {
      if (kSanitized && contains(command, "--tsan")) continue;
      const Outcome outcome = workshop().run(command.append(program) + " --suppressions " + file);
      INFO(command, "\n", outcome.err);
      CHECK(outcome.status == 0);
      CHECK(contains(outcome.err, "suppressed"));
    }
  }
}
