#include "compile/driver/source.h"

#include <doctest/doctest.h>

#include "base/strings.h"
#include "support/process.h"

using namespace warpbox;
using namespace warpbox::compile;

TEST_CASE("a launch that an editor spaced out is closed up, and no column moves") {
  CHECK(normalise_source("k << <a, b >> > (x);") == "k <<< a, b >>>  (x);");
  CHECK(normalise_source("k < < <n >> 1, 2> > >(x);") == "k <<<  n >> 1, 2>>>  (x);");
}

TEST_CASE("a launch is found after quotes that only look raw or open") {
  for (const std::string start : {"puts(COLOR\"a\");", "n = 1'000;", "case'\"':", "u8R\"(\")\";"}) {
    CHECK(normalise_source(start + "k<< <1, 1>> >();") == start + "k<<< 1, 1>>> ();");
  }
}

TEST_CASE("brackets that are no launch stay as they are") {
  for (const std::string text :
       {"friend S& operator<< <T>(S&, V<T>);", "puts(\"<< <\"); // << <\n", "/* << < */ a << b;",
        "auto s = R\"x(\")<< <)x\";", "V<V<V<int> > > (v);"}) {
    CHECK(normalise_source(text) == text);
  }
}

TEST_CASE("a Shift-JIS letter that ends in a backslash does not swallow the next line") {
  CHECK(normalise_source("// \x95\\\nint a;") == "// \x95?\nint a;");
  CHECK(normalise_source("// \xc3\xa9\\\nstill") == "// \xc3\xa9\\\nstill");
}

TEST_CASE("only headers that nothing could have changed are precompiled") {
  CHECK(leading_headers("// a\n#include <vector> // b\n/* c */ # include <stdio.h>\n"
                        "#include \"cuda_runtime.h\"\n#include<iostream>\nint a;") ==
        base::Words{"iostream", "vector"});
  CHECK(leading_headers("#include <map>\n#define _GLIBCXX_DEBUG\n#include <vector>") ==
        base::Words{"map"});
  CHECK(leading_headers("#include \"mine.h\"\n#include <vector>").empty());
  CHECK(leading_headers("#include \"vector\"").empty());
  CHECK(leading_headers("// continued \\\n#include <vector>").empty());
  CHECK(leading_headers("#include").empty());
  CHECK(leading_headers("#include <vector") == base::Words{"vector"});
}

TEST_CASE("a file that is missing, huge or binary is refused by its cause") {
  const testing::Scratch scratch;
  CHECK_THROWS_WITH_AS(read_source(scratch.path("none.cu")), doctest::Contains("none.cu"),
                       UsageError);
  scratch.run("truncate -s 17M huge.cu; cp /bin/true binary.cu");
  CHECK_THROWS_WITH_AS(read_source(scratch.path("huge.cu")), doctest::Contains("16 MiB"),
                       CompileError);
  CHECK_THROWS_WITH_AS(read_source(scratch.path("binary.cu")), doctest::Contains("binary"), Error);
  scratch.run("echo 'int a;' | iconv -t UTF-16LE >wide.cu");
  CHECK_THROWS_WITH_AS(read_source(scratch.path("wide.cu")), doctest::Contains("save it as UTF-8"),
                       CompileError);
}
