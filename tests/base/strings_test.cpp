#include "base/strings.h"

#include <doctest/doctest.h>
#include <warpbox/compile.h>

#include "base/demangle.h"
#include "base/digest.h"
#include "base/numbers.h"
#include "base/shell.h"

using namespace warpbox;
using base::Words;

TEST_CASE("splitting keeps empty pieces, apart from one at the very end") {
  using Pieces = std::vector<std::string_view>;
  CHECK(base::split(",a,,b,", ',') == Pieces{"", "a", "", "b"});
  CHECK(base::split("a,,", ',') == Pieces{"a", ""});
  CHECK(base::split("", ',').empty());
  CHECK(base::join({"", "a", "b"}, ", ") == ", a, b");
}

TEST_CASE("trimming takes the given blanks from both ends") {
  CHECK(base::trim("\f a b\r\n") == "a b");
  CHECK(base::trim("\f a ", " ") == "\f a");
  CHECK(base::trim(" \t").empty());
}

TEST_CASE("only a whole word is one of a list") {
  CHECK(base::is_one_of(".c", ".cu .c"));
  CHECK_FALSE(base::is_one_of(".c", ".cu .cc"));
  CHECK_FALSE(base::is_one_of("a b", "a b"));
  CHECK_FALSE(base::is_one_of("", "a b"));
}

TEST_CASE("a replacement is not searched again") {
  CHECK(base::replace_all("a&b&", "&", "&amp;") == "a&amp;b&amp;");
  CHECK(base::indent("a\n\nb", "  ") == "  a\n\n  b\n");
}

TEST_CASE("numbers read as people write them") {
  CHECK(base::with_commas(999) == "999");
  CHECK(base::with_commas(1'002'030) == "1,002,030");
  CHECK(base::counted(1, "block") == "1 block");
  CHECK(base::counted(0, "launch", "launches") == "0 launches");
  CHECK(base::counted(2048, "block") == "2,048 blocks");
  CHECK(base::size_text(48 << 10) == "48 KiB");
  CHECK(base::size_text(3 << 19) == "1.5 MiB");
  CHECK(base::percent(0, 0) == "0%");
  CHECK(base::percent(7, 7) == "100%");
  CHECK(base::percent(3, 8) == "38%");
  CHECK(base::percent(1, 1000) == "<1%");
  CHECK(base::percent(999, 1000) == ">99%");
}

TEST_CASE("shell words follow quotes and backslashes, and nothing is expanded") {
  CHECK(base::shell_split(R"( a\ b '' 'c\"' "d'\"\e")") == Words{"a b", "", R"(c\")", R"(d'"\e)"});
  CHECK(base::shell_split("$HOME ~ * `id` #x") == Words{"$HOME", "~", "*", "`id`", "#x"});
  CHECK_THROWS_WITH_AS(base::shell_split("it's"), "a ' is never closed", UsageError);
}

TEST_CASE("a quoted word comes back whole, from us and from the shell") {
  CHECK(base::shell_word("a=b/c.cu") == "a=b/c.cu");
  CHECK(base::shell_word("a=b", "./") == "'a=b'");
  for (const std::string word : {"", "it's $HOME", "a\\\"\n*", "과제 1"}) {
    const std::string quoted = base::shell_word(word);
    CHECK(base::shell_split(quoted) == Words{word});
    CHECK(run_tool({.command = {"sh", "-c", "printf '<%s>' " + quoted}}).output ==
          "<" + word + ">");
  }
}

TEST_CASE("a digest is XXH3 of the parts, and depends on where they end") {
  CHECK(base::digest({}) == "99aa06d3014798d86001c324468d497f");  // Of no bytes at all.
  CHECK(base::digest({"ab", "c"}) != base::digest({"a", "bc"}));
}

TEST_CASE("symbols and type names are demangled, and nothing else") {
  CHECK(base::demangle("_Z3addPi") == "add(int*)");
  CHECK(base::demangle(typeid(const float*).name()) == "float const*");
  CHECK_FALSE(base::demangle("_Z3").has_value());
}
