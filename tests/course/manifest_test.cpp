#include "base/strings.h"
#include "classroom.h"

namespace warpbox::test {
namespace {

const std::string kTest = "[[test]]\nname = \"a\"\npoints = 2.5\n";

course::Lab load(const std::string& manifest) {
  const Classroom room;
  room.write("lab/lab.toml", manifest);
  return course::load_lab(room.path("lab"));
}

}  // namespace

TEST_CASE("a lab is found by its number, its name or its folder") {
  for (const std::string& name :
       std::vector<std::string>{"4", "04", "lab4", "lab04", "lost_updates", "lost-updates",
                                "lab04_lost_updates", kLab4}) {
    CHECK(course::find_lab(name).name == "lab04_lost_updates");
  }
  CHECK_THROWS_WITH_AS(course::find_lab("99"), has("warpbox labs"), UsageError);
}

TEST_CASE("a test inherits the lab's settings and may override them") {
  const course::Lab lab =
      load("title = \"t\"\ngpu = \"h200\"\nallow_race = [\"x\"]\n" + kTest +
           "[[test]]\nname = \"b\"\npoints = 1\ngpu = \"tiny\"\nmax_cycles = 2\n");
  CHECK(lab.tests[0].gpu == "h200");
  CHECK(lab.tests[0].points == 2.5);
  CHECK(lab.tests[0].schedules.size() == 2);
  CHECK(lab.tests[1].gpu == "tiny");
  CHECK(lab.tests[1].allow_race == std::vector<std::string>{"x"});
  CHECK(lab.tests[1].schedules.size() == 1);
}

TEST_CASE("a manifest reads the same with CRLF, a byte-order mark, UTF-16 or a legacy code page") {
  const std::string windows = base::replace_all("title = \"t\"\n" + kTest, "\n", "\r\n");
  std::string wide = "\xff\xfe";
  for (const char c : windows) wide += {c, '\0'};
  for (const std::string& saved :
       {windows, "\xef\xbb\xbf" + windows, wide, "# Zo\xeb\r\n" + windows}) {
    CHECK(load(saved).tests.at(0).points == 2.5);
  }
}

TEST_CASE("a mistake in a manifest is named with its line") {
  const std::string challenge = "title = \"t\"\n" + kTest + "[[challenge]]\ngoal = \"g\"\n";
  const std::pair<std::string, std::string> mistakes[] = {
      {challenge, "lab.toml:5: `prints` is missing"},
      {challenge + "prints = \" \"\n", "lab.toml:7: `prints` must be one line"},
      {challenge + "prints = \"1\"\nprogram = \"solution.cu\"\n", "lab.toml:8: `program` must be"},
      {"title = \"t\"\n" + kTest + "max_cycle = 2\n", "lab.toml:5: `max_cycle` is not a key"},
      {"title = \"t\"\n" + kTest + "max_cycles = \"2\"\n",
       "lab.toml:5: `max_cycles` must be a number"},
      {"title = \"t\"\n" + kTest + "max_cycles = -1\n", "0 or more"},
      {"title = \"t\"\n" + kTest + "strict = 1\n", "true or false"},
      {"title = \"t\"\n" + kTest + kTest, "lab.toml:6: `name` is that of an earlier test"},
      {"title = \"t\"\n[[test]]\nname = \"a\"\n", "`points` is missing"},
      {"title = \"t\"\nschedules = [\"fast\"]\n" + kTest, "hardware, random and serial"},
      {"title = \"t\"\nkind = \"program\"\n" + kTest + "expected = \"gone\"\n", "gone"},
      {"version = 2\ntitle = \"t\"\n" + kTest, "newer than this warpbox"},
      {"title = \"t\"\n", "one or more [[test]]"},
      {"title = \n", "lab.toml:1:"},
  };
  for (const auto& mistake : mistakes) {
    CHECK_THROWS_WITH_AS(load(mistake.first), has(mistake.second), UsageError);
  }
}

}  // namespace warpbox::test
