// The manual stays true: its commands run, and its links lead somewhere.
#include <doctest/doctest.h>
#include <unistd.h>

#include <set>
#include <sstream>

#include "support/process.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

constexpr const char* kRoot = WARPBOX_SOURCE_DIR "/";

constexpr const char* kStandIn = R"(#include <cstdio>

__global__ void add_five(int* v) {
  v[0] += 5;
}
int main() {
  int total = 0, *v;
  cudaMalloc(&v, sizeof total);
  cudaMemset(v, 0, sizeof total);
  add_five<<<2, 32>>>(v);
  cudaMemcpy(&total, v, sizeof total, cudaMemcpyDeviceToHost);
  printf("%d\n", total);
})";

using Lines = std::vector<std::string>;

Lines split_lines(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The Markdown files under these paths of the source tree.
Lines pages_in(const std::string& paths) {
  const std::string find = "cd " + shell_word(kRoot) + " && find " + paths + " -name '*.md' | sort";
  return split_lines(Scratch().run(find).out);
}

struct CodeBlock {
  std::string language;
  Lines lines;
};

struct Page {
  Lines prose;
  std::vector<CodeBlock> blocks;
};

Page read_page(const std::string& name) {
  Page page;
  bool in_block = false;
  for (const std::string& line : split_lines(file_text(kRoot + name))) {
    if (line.starts_with("```")) {
      in_block = !in_block;
      if (in_block) page.blocks.push_back({line.substr(3), {}});
    } else {
      (in_block ? page.blocks.back().lines : page.prose).push_back(line);
    }
  }
  return page;
}

/// The files that the pages' commands speak of.
void furnish(const Scratch& scratch) {
  for (const char* name : {"sum.cu", "race.cu"}) scratch.write(name, kStandIn);
  scratch.write("helper.cpp", "int helper() { return 1; }\n");
  scratch.write("Makefile", "program: sum.cu\n\tnvcc sum.cu -o program\n");
  scratch.write("submissions/student.cu",
                file_text(kRoot + std::string("labs/lab04_lost_updates/solution.cu")));
  scratch.run("ln -s " + shell_word(kRoot) + "tests tests");
}

/// Runs a block's warpbox commands, and returns how many there were.
int run_block(const Scratch& scratch, const CodeBlock& block) {
  int count = 0;
  std::string moves;
  for (std::size_t i = 0; i < block.lines.size(); i++) {
    const bool prompted = block.lines[i].starts_with("$ ");
    if (block.language != "sh" && !(block.language == "console" && prompted)) continue;
    const std::string command = block.lines[i].substr(prompted ? 2 : 0);
    if (command.starts_with("cd ")) moves += command + "\n";
    if (!command.starts_with("warpbox ")) continue;

    const Outcome outcome = scratch.run(moves + command, "q\n");  // `watch` waits for that key.
    INFO(command, "\n", outcome.out, outcome.err);
    const bool failed_lab = outcome.status == 1 && command.starts_with("warpbox grade ");
    CHECK((outcome.status == 0 || outcome.status == kExitFinding || failed_lab));
    if (prompted && i + 1 < block.lines.size() && !block.lines[i + 1].starts_with("$ ")) {
      CHECK(contains(outcome.out + outcome.err, block.lines[i + 1]));
    }
    count++;
  }
  return count;
}

/// What stands in the parentheses of each [text](target), outside `code`.
Lines link_targets(const std::string& line) {
  Lines targets;
  bool in_code = false;
  for (std::size_t i = 0; i < line.size(); i++) {
    if (line[i] == '`') in_code = !in_code;
    if (in_code || line.compare(i, 2, "](") != 0) continue;
    targets.push_back(line.substr(i + 2, line.find(')', i) - i - 2));
  }
  return targets;
}

/// The names that GitHub gives to a page's headings.
std::set<std::string> anchors_of(const Page& page) {
  std::set<std::string> anchors;
  for (const std::string& line : page.prose) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

bool resolves(const std::string& page, const std::string& target) {
  const std::size_t hash = target.find('#');
  const std::string folder = page.substr(0, page.rfind('/') + 1);
  const std::string file = hash == 0 ? page : folder + target.substr(0, hash);
  if (access((kRoot + file).c_str(), F_OK) != 0) return false;
  return hash == std::string::npos || anchors_of(read_page(file)).contains(target.substr(hash + 1));
}

}  // namespace

TEST_CASE("the warpbox commands in the manual run, and begin their output as shown") {
  int commands = 0;
  for (const std::string& name : pages_in("README.md docs")) {
    INFO(name);
    const Scratch scratch;
    furnish(scratch);
    for (const CodeBlock& block : read_page(name).blocks) commands += run_block(scratch, block);
  }
  CHECK(commands >= 20);
}

TEST_CASE("every relative link leads to a file, and to a heading if it names one") {
  int links = 0;
  for (const std::string& name :
       pages_in("*.md bench docs labs profiles tests tsan_suppressions")) {
    for (const std::string& line : read_page(name).prose) {
      for (const std::string& target : link_targets(line)) {
        if (contains(target, "://")) continue;
        INFO(name, " links to ", target);
        CHECK(resolves(name, target));
        links++;
      }
    }
  }
  CHECK(links >= 20);
}
