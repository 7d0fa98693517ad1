#include <doctest/doctest.h>

#include "report/source.h"
#include "samples.h"

using namespace samples;

namespace {

/// The expression that is underlined when Clang's column is at the "@".
std::string underlined(std::string line) {
  const std::size_t at = line.find('@');
  line.erase(at, 1);
  const report::Span span = report::expression_at(line, at + 1);
  return line.substr(span.begin, span.end - span.begin);
}

Finding at(std::initializer_list<SourceLocation> locations) {
  Finding finding{.kind = "race", .message = "m"};
  for (const SourceLocation& location : locations) {
    finding.sites.push_back({.location = location, .label = finding.sites.empty() ? "a" : "b"});
  }
  return finding;
}

/// The quoted line and its underline, when the column is at the "@".
std::string quoted(std::string line) {
  const std::uint32_t column = line.find('@') + 1;
  line.erase(column - 1, 1);
  const std::string text =
      report::finding_text(at({{"f", 1, column}}), false, files({{"f", line}}));
  const std::size_t begin = text.find("1 |");
  return text.substr(begin, text.rfind("  |\n") - begin);
}

}  // namespace

TEST_CASE("a finding has a headline, labelled spans, a story and a help") {
  CHECK(report::finding_text(lost_update(), false, kAddFive) ==
        R"(error[race]: two threads update `v[0]` at once
 --> a.cu:2:8
  |
2 |   v[0] += 5;
  |   ---- read by one
  |   ^^^^ written by two
  |
  = note: what happened to the value, which began as 0:
      1. one reads 0
      2. two reads 0
      3. one writes 5
      4. two writes 5
  = note: this mistake was made 16,383 times, and 16,383 updates were lost
  = help: use `atomicAdd`
)");
}

TEST_CASE("the underline covers the expression that names the memory") {
  CHECK(underlined("out[t] = @tile[63 - t];") == "tile[63 - t]");
  CHECK(underlined("out[index[t]] @= 1;") == "out[index[t]]");
  CHECK(underlined("if (i < n) c[i][j] @<<= 1;") == "c[i][j]");
  CHECK(underlined("if(i<n)c[i]@=1;") == "c[i]");
  CHECK(underlined("*(p + 1) @= 0;") == "*(p + 1)");
  CHECK(underlined("((int*)p)[2] @= 0;") == "((int*)p)[2]");
  CHECK(underlined("*out++ @= 0;") == "*out++");
  CHECK(underlined("x = 2 * @*p + 1;") == "*p");
  CHECK(underlined("x = (float)nodes[i].next->@value;") == "nodes[i].next->value");
  CHECK(underlined("bins[pixel]@++;") == "bins[pixel]++");
  CHECK(underlined("@++bins[pixel];") == "++bins[pixel]");
  CHECK(underlined("@atomicAdd(&v[0], 5); // why") == "atomicAdd(&v[0], 5)");
  CHECK(underlined("@printf(\":)\\\"\", ')');") == "printf(\":)\\\"\", ')')");
  CHECK(underlined("@scale<float><<<n, 32>>>(v);") == "scale<float><<<n, 32>>>(v)");
  CHECK(underlined("if (@a[i]<b && c>(d))") == "a[i]");
  CHECK(underlined("@cudaMemcpy(to, from,  ") == "cudaMemcpy(to, from,");
  CHECK(underlined("q = a @/ b;") == "/");
  CHECK(underlined("    @= 1;") == "=");
}

TEST_CASE("any column of any line gives a span within the line") {
  const std::string line = "'a' ++]) ->*.= \"\\<<<<(x::[ --= \xFF'";
  for (std::size_t length = 0; length <= line.size(); ++length) {
    for (std::uint32_t column = 0; column < length + 3; ++column) {
      const report::Span span = report::expression_at(line.substr(line.size() - length), column);
      CHECK((span.begin <= span.end && span.end <= length));
    }
  }
}

TEST_CASE("underlines line up after tabs, wide characters and bytes that are not UTF-8") {
  CHECK(quoted("\tx =\t@v[0];") == "1 |     x = v[0];\n  |         ^^^^ a\n");
  CHECK(quoted("/*합*/ @배열[0];") == "1 | /*합*/ 배열[0];\n  |        ^^^^^^^ a\n");
  CHECK(quoted("/*\xC7\xD1*/ @v;") == "1 | /*��*/ v;\n  |        ^ a\n");
}

TEST_CASE("control characters in source and names never reach the terminal") {
  CHECK(quoted("@v; // \x1b[2J\xC2\x9B") == "1 | v; // ␛[2J�\n  | ^ a\n");
  Finding finding = at({{"\x1b", 1, 1}});
  finding.message = finding.sites[0].label = "\x1b";
  finding.notes = {"\x1b"};
  finding.story = {{.text = "\x1b"}};
  CHECK_FALSE(has(report::finding_text(finding), "\x1b"));
}

TEST_CASE("a very long line is cut to the part around the span") {
  const std::string text = quoted(std::string(5000, 'x') + " @v[0] " + std::string(5000, 'y'));
  CHECK(text == "1 | ..." + std::string(29, 'x') + " v[0] " + std::string(75, 'y') + "...\n  | " +
                    std::string(33, ' ') + "^^^^ a\n");
}

TEST_CASE("sites are drawn in line order, with a mark for skipped lines") {
  const auto source = files({{"f", "one\ntwo\nthree\n\n\n\n\n\n\nten\n"}});
  CHECK(report::finding_text(at({{"f", 10, 1}, {"f", 1, 1}, {"f", 3, 0}}), false, source) ==
        R"(error[race]: m
  --> f:1:1
   |
 1 | one
   | ^^^ b
 2 | two
 3 | three
   | ----- b
...
10 | ten
   | --- a
   |
)");
}

TEST_CASE("a site in another file gets its own heading") {
  CHECK(report::finding_text(at({{"g", 1, 1}, {"f", 1, 1}}), false,
                             files({{"f", "x"}, {"g", "y"}})) ==
        "error[race]: m\n --> f:1:1\n  |\n1 | x\n  | ^ b\n  |\n ::: g:1:1\n  |\n1 | y\n  | - a\n  "
        "|\n");
}

TEST_CASE("labels survive a missing file, a line past the end and an unknown line") {
  CHECK(report::finding_text(at({{"gone", 3, 1}, {"f", 9, 2}, {}}), false, files({{"f", "x"}})) ==
        "error[race]: m\n --> f:9:2\n  = note: gone:3:1: a\n  = note: f:9:2: b\n  = note: b\n");
  CHECK(report::finding_text(at({})) == "error[race]: m\n");
}

TEST_CASE("colour adds escape codes and nothing else") {
  std::string text = report::finding_text(lost_update(), true, kAddFive);
  CHECK(text.starts_with("\x1b[1;31merror[race]"));
  for (std::size_t i = 0; (i = text.find('\x1b')) != std::string::npos;) {
    text.erase(i, text.find('m', i) + 1 - i);
  }
  CHECK(text == report::finding_text(lost_update(), false, kAddFive));
}
