// Challenges: an order that gives a stated wrong result.
#include "course/student/challenge.h"

#include "classroom.h"

namespace warpbox::test {
namespace {

/// A new lab, with lab 4's challenge program and these tables.
void write_challenging_lab(const Classroom& room, const std::string& tables) {
  REQUIRE(room.run("warpbox new-lab --program lab && rm -r lab/near_misses").status == 0);
  room.write("lab/challenge.cu", text_of(kLab4 + "/challenge.cu"));
  room.write("lab/lab.toml", room.read("lab/lab.toml") + tables);
}

std::string challenge_table(int total, const std::string& order) {
  return "[[challenge]]\ngoal = \"g\"\nprints = \"the total is " + std::to_string(total) +
         "\"\norder = \"" + order + "\"\n";
}

}  // namespace

TEST_CASE("the challenges of labs 4, 8 and 11 are solved by their orders, and not without") {
  for (const char* name : {"4", "8", "11"}) {
    const course::Lab lab = course::find_lab(name);
    const course::Challenge& challenge = lab.challenges.at(0);
    CHECK(course::play_challenge(lab, challenge, challenge.order).solved);
    CHECK(!course::play_challenge(lab, challenge, "").solved);
  }
}

TEST_CASE("a challenge takes any order that works, whatever the student's files hold") {
  const Classroom room;
  const auto in_lab = [&](const std::string& command) {
    return room.run("cd my/lab04* && " + command);
  };
  CHECK(text(room.run("warpbox start my 4").output) == has("`warpbox challenge`"));
  CHECK(text(in_lab("warpbox challenge").output) == has("program:     challenge.cu\n"));
  room.write("my/lab04_lost_updates/exercise.cu", kRight);
  room.write("my/lab04_lost_updates/challenge.cu", "int main() {}\n");
  CHECK(text(in_lab("warpbox grade").output) == has("warpbox challenge lab04_lost_updates\n"));

  const ToolResult wrong = in_lab("warpbox challenge --order 0,1,0,1");
  CHECK(wrong.status == 1);
  CHECK(text(wrong.output) == has("thread 1, line 6: reads 0"));
  CHECK(text(wrong.output) == has("the total is 5\nbut it must print\n  the total is 2\n"));
  CHECK(text(in_lab("warpbox labs").output) ==
        has("done  lab04_lost_updates            Lost updates  (also: warpbox challenge 4)"));

  // The teacher's order with the threads swapped, and left to finish by itself.
  CHECK(in_lab("warpbox challenge --order 1,0,0,0,0,1,0,1,1,1,1").status == 0);
  CHECK(text(in_lab("warpbox hint; warpbox labs").output) ==
        has("done  lab04_lost_updates            Lost updates  (challenge solved)"));
}

TEST_CASE("a challenge's hint is a paragraph of its own, and the last") {
  const Classroom room;
  const std::string shown = room.run("warpbox challenge 4 --hint").output;
  CHECK(text(shown) == has("\n\nHint: "));
  CHECK(shown.find("Each entry") == std::string::npos);
}

TEST_CASE("a mistyped challenge or order is explained") {
  const Classroom room;
  const std::pair<std::string, std::string> mistakes[] = {
      {"4 --order 0,x", "warpbox: --order takes threads' indices"},
      {"4 --order ''", "warpbox: --order takes threads' indices"},
      {"4 --order 0,2", "warpbox: --order names thread 2"},
      {"4 --order 0 1 0 1", "an order has commas and no spaces"},
      {"4 0,1", "an order goes after --order"},
      {"1", "these have: lab04_lost_updates"}};
  for (const auto& mistake : mistakes) {
    const ToolResult run = room.run("warpbox challenge " + mistake.first);
    CHECK(run.status == kExitUsage);
    CHECK(text(run.errors) == has(mistake.second));
  }
}

TEST_CASE("a challenge's program is not taken for the student's answer") {
  const Classroom room;
  room.run("warpbox start my 4");
  room.write("my/lab04_lost_updates/challenge.cu", kRacy);
  room.write("my/lab04_lost_updates/mine.cu", kRight);
  CHECK(text(room.run("rm my/*/exercise.cu; warpbox grade 4 my --single").output) ==
        has("100/100"));
}

TEST_CASE("verify-lab refuses a challenge that its order does not solve, or a trivial one does") {
  const Classroom room;
  write_challenging_lab(room, challenge_table(4, "0,1,0,1,0,1,0,1") +
                                  challenge_table(2, "0,1,0,1") +
                                  challenge_table(3, "0,1,0,1,0,1,0,1,0,1,0,1") +
                                  challenge_table(6, "0,0,1,1") + challenge_table(2, ""));
  const ToolResult run = room.run("warpbox verify-lab lab --seeds 1");
  CHECK(run.status == 1);
  for (const char* part :
       {"ok   challenge 1", "does not print `the total is 2`, but:\n     the total is 5",
        "without any order", "`--order 0` solves it", "it has no `order`"}) {
    CHECK(text(run.output) == has(part));
  }
  CHECK(text(room.run("warpbox challenge lab --order 0").errors) == has("which of the 5"));
  CHECK(room.run("warpbox challenge lab 4 --order 0").status == 0);
}

}  // namespace warpbox::test
