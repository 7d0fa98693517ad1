// The commands of `warpbox debug`, as a user gives them.
#include <doctest/doctest.h>

#include "base/strings.h"
#include "support/process.h"

namespace warpbox::testing {
namespace {

constexpr const char* kFillProgram = R"(#include <cstdio>

struct Pair { int low, high; };

template <class T> __device__ T never_used(T x) {
  return x - 1;
}

template <int N>
__device__ int scaled(int x) {
  int y = x * N;
  return y;
}

__global__ void fill(int* out, int n) {
  int t = threadIdx.x;
  // Only the odd ones are scaled.
  Pair pair = {t,
               -t};
  if (t % 2 == 1) {
    pair.low = scaled<3>(t);
  }
  out[blockIdx.x * n + t] = pair.low;
}

int main(int argc, char** argv) {
  int *out, got[128], status = 0;
  if (scanf("%d", &status) != 1) status = 0;
  cudaMalloc(&out, sizeof got);
  printf("before %s\n", argc > 1 ? argv[1] : "");
  fill<<<2, 64>>>(out, 64);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  printf("after %d\n", got[37]);
  return status;
}
)";

constexpr const char* kStopAt37 = "break 20 if t == 37 && blockIdx.x == 1";

struct Exchange {
  std::string command;
  base::Words answer_has;
};

/// What stands between each prompt's line and the next prompt.
base::Words answers_in(std::string_view transcript) {
  constexpr std::string_view kPrompt = "(warpbox) ";
  base::Words answers;
  for (std::string_view rest = base::after(transcript, kPrompt); !rest.empty();
       rest = base::after(rest, kPrompt)) {
    answers.emplace_back(base::after(base::before(rest, kPrompt), "\n"));
  }
  return answers;
}

/// Runs the commands with -x, and returns the answers.
base::Words check_exchanges(const Scratch& scratch, const std::vector<Exchange>& exchanges,
                            const std::string& arguments = "fill.cu", int status = 0) {
  std::string script;
  for (const Exchange& exchange : exchanges) script += exchange.command + "\n";
  scratch.write("commands", script);
  const Outcome outcome = scratch.run("warpbox debug -x commands " + arguments);
  INFO(outcome.out, outcome.err);
  CHECK(outcome.status == status);
  base::Words answers = answers_in(outcome.out);
  REQUIRE(answers.size() == exchanges.size());
  for (std::size_t i = 0; i < answers.size(); i++) {
    for (const std::string& part : exchanges[i].answer_has) {
      CHECK_MESSAGE(contains(answers[i], part), exchanges[i].command, " should answer ", part);
    }
  }
  return answers;
}

/// One folder for all, so that the program is compiled once.
const Scratch& fill_folder() {
  static const Scratch scratch;
  scratch.write("fill.cu", kFillProgram);
  return scratch;
}

/// For a shell that plays a user. `keys` types, and `await` waits for a text to be shown after the
/// last keys. `prompt` waits until the last line is an empty prompt, as the terminal is only then
/// ready for keys such as Tab.
constexpr const char* kTypist = R"sh(
mkfifo pipe; : > out; seen=0
keys() { seen=$(wc -c < out); printf "$1" >&3; }
shown() { tail -c +$((seen + 1)) out | tail -n "$1" | grep -q "$2"; }
poll() { for _ in $(seq 3000); do "$@" && return; sleep 0.02; done; kill $pid; exit 9; }
await() { poll shown +1 "$1"; }
prompt() { await "$1"; poll shown 1 '(warpbox) $'; }
)sh";

}  // namespace

TEST_CASE("a breakpoint is placed by line, file or function, or its place is explained") {
  check_exchanges(fill_folder(),
                  {{"break 17", {"No statement starts at line 17.\nBreakpoint 1 at fill.cu:18\n"}},
                   {"b 19", {"Breakpoint 2 at fill.cu:18"}},
                   {"b 9", {"Breakpoint 3 at fill.cu:11"}},
                   {"b ./fill.cu:23 if t > 3", {"Breakpoint 4 at fill.cu:23 if t > 3"}},
                   {"b scaled", {"Breakpoint 5 at fill.cu:11"}},
                   {"b scaled<3> if x == 3", {"Breakpoint 6 at fill.cu:11"}},
                   {"b 29", {"error: line 29 of fill.cu is host code", "`fill` and `scaled`"}},
                   {"b 6", {"error", "never compiled"}},
                   {"b 3", {"error", "in no function"}},
                   {"b 99", {"error", "has 35 lines"}},
                   {"b other.cu:3", {"error", "`fill.cu`"}},
                   {"b scald", {"did you mean `scaled`?"}},
                   {"b 16 if t == 3", {"error", "works at line 18"}},
                   {"b 20 if pair.lo", {"error", "`low`"}},
                   {"b 20 if pair", {"error: a condition must be true or false"}},
                   {"watch t + 1", {"error: `t + 1` is not in memory"}},
                   {"watch threadIdx.x", {"error: `threadIdx.x` is not in memory"}},
                   {"watch ouy[3]", {"error", "did you mean `out`?"}},
                   {"delete 1 2", {}},
                   {"delete 1 3 5", {"error: there is no breakpoint or watchpoint 1"}},
                   {"info breakpoints", {"Breakpoint 4 at fill.cu:23 if t > 3\nBreakpoint 6 at"}},
                   {"run", {"Breakpoint 6: thread (3,0,0) of block", "in scaled<3> at fill.cu:11"}},
                   {"delete", {}},
                   {"i b", {"There are none."}},
                   {"continue", {"after 111\nThe program has ended with status 0.\n"}}});
}

TEST_CASE("a stop shows its place, and the thread's values, lanes and calls") {
  const base::Words answers = check_exchanges(
      fill_folder(),
      {{kStopAt37, {}},
       {"run",
        {"Launch 1: fill<<<2, 64>>>\n"
         "Breakpoint 1: thread (37,0,0) of block (1,0,0), in fill at fill.cu:20\n"
         "   20 |   if (t % 2 == 1) {\n"}},
       {"print pair.high * 2", {}},
       {"p/x t", {"t = 0x25\n"}},
       {"info locals", {"n = 64\nt = 37\npair = {low = 37, high = -37}\n"}},
       {"next", {"fill.cu:21\n  here: only lanes 1, 3, ..., 31 of its warp\n"}},
       {"lanes t", {" 4: (36)  >5: 37 ", "31: 63\nlanes 0, 2, ..., 30: switched off, at line 23"}},
       {"info warps",
        {"> warp 1, lanes 1, 3, ..., 31, from thread (33,0,0), in fill at fill.cu:21"}},
       {"step", {"in scaled<3> at fill.cu:11"}},
       {"where", {"> #0 scaled<3> at fill.cu:11\n  #1 fill at fill.cu:21\n"}},
       {"print t", {"error"}},
       {"up", {"#1 fill at fill.cu:21"}},
       {"print t", {"t = 37\n"}},
       {"list", {"   16 |", ">  21 |     pair.low"}},
       {"list", {"   26 | int main"}},
       {"list fill,17", {"   16 |   int t", "   17 |"}},
       {"up", {"error"}},
       {"down", {"#0 scaled<3>"}},
       {"frame 2", {"error"}},
       {"frame 1", {"#1 fill"}},
       {"thread 39", {"Focus: thread (39,0,0) of block (1,0,0)"}},
       {"print x", {"x = 39\n"}},
       {"thread 64", {"error", "(63,0,0)"}},
       {"thread (2,0,0) of block (0,0,0)", {"thread (2,0,0) of block (0,0,0)"}},
       {"block 1", {"thread (2,0,0) of block (1,0,0)"}}});
  CHECK(answers[2] == "pair.high * 2 = -74\n");
}

TEST_CASE("moves take counts and can be undone, and a display follows them") {
  check_exchanges(fill_folder(), {{"start", {"fill.cu:16"}},
                                  {"back", {"error"}},
                                  {kStopAt37, {}},
                                  {"display pair.low", {"Display 1"}},
                                  {"run", {"Starting again.", "fill.cu:20", "pair.low = 37\n"}},
                                  {"next 2", {"fill.cu:21", "fill.cu:23", "pair.low = 111\n"}},
                                  {"back", {"fill.cu:21", "pair.low = 37\n"}},
                                  {"s", {"fill.cu:11"}},
                                  {"finish", {"in fill at fill.cu:21"}},
                                  {"back 3", {"fill.cu:20"}},
                                  {"reverse-step", {"fill.cu:18"}},
                                  {"undisplay 1", {}},
                                  {"info display", {"There are none."}},
                                  {"break 23", {}},
                                  {"continue 9", {"The program has ended with status 0."}},
                                  {"next", {"error: the program has ended"}},
                                  {"run", {"Launch 1"}}});
}

TEST_CASE("a watchpoint stops at the writer, whom `who` names too") {
  check_exchanges(fill_folder(),
                  {{"watch out[101]", {"Watchpoint 1 on out[101]"}},
                   {"run", {"to 111\nWatchpoint 1: thread (37,0,0) of block (1,0,0)"}},
                   {"who out[101]", {"fill.cu:23", "thread (37,0,0) of block (1,0,0)"}},
                   {"watch t + 1", {"error"}},
                   {"watch out[0]", {"Watchpoint 2"}}});
}

TEST_CASE("a mistyped command is explained, and the session goes on") {
  check_exchanges(fill_folder(), {{"print t", {"error: the program is not running", "`run`"}},
                                  {"continue", {"error: the program is not running"}},
                                  {kStopAt37, {}},
                                  {"run 5", {"error", "-- "}},
                                  {"r", {"Breakpoint 1"}},
                                  {"prnt t", {"did you mean `print`?"}},
                                  {"w", {"`watch` or `where` or `who`"}},
                                  {"set t = 1", {"changes nothing"}},
                                  {"print pear", {"error", "`pear`"}},
                                  {"print out[128]", {"error"}},
                                  {"print (", {"error"}},
                                  {"watch out[1] if t > 2", {"a watchpoint takes no condition"}},
                                  {"print out[0:8]", {"`out[0]@8`"}},
                                  {"print out[2:8]", {"`out[2]@6`"}},
                                  {"print out[t:]", {"`out[t]@N`"}},
                                  {"print $1", {"keeps no earlier values"}},
                                  {"print tt", {"did you mean `t`?"}},
                                  {"print", {"needs an expression"}},
                                  {"next -1", {"needs a count"}},
                                  {"thread 1,", {"usage: thread"}},
                                  {"info lcals", {"did you mean `locals`?"}},
                                  {"go x", {"error", "`x`"}},
                                  {"\x1b[2J", {"`␛[2J`"}},
                                  {"p " + std::string(70'000, '1'), {"at most"}},
                                  {"help", {"lanes EXPR", "who EXPR", "go N"}},
                                  {"help b", {"break PLACE [if EXPR]"}},
                                  {"print t", {"t = 37\n"}}});
}

TEST_CASE("a script is read as editors save it, and leaves the program its input") {
  const Scratch& scratch = fill_folder();
  scratch.write("saved", "\xEF\xBB\xBF# Twice.\r\nrun # all of it\r\n\r\n\trun");
  scratch.write("three", "3\n");
  const Outcome twice = scratch.run("warpbox debug fill.cu -x saved -- it < three");
  const std::string once =
      "(warpbox) run\nbefore it\nafter 111\nThe program has ended with status 3.\n";
  CHECK(twice.out == once + once);
  CHECK(twice.status == 3);

  // A shell gives this status after Ctrl-C, but no signal has come.
  CHECK(contains(scratch.run("warpbox debug fill.cu -x saved", "130\n").out, "status 130.\n"));

  const Outcome drained = scratch.run("echo 3 | warpbox debug fill.cu -x saved");
  CHECK(occurrences(drained.out, "is used up") == 1);

  const Outcome piped = scratch.run("warpbox debug fill.cu", "run\r\n7\nquit\nrun\n");
  CHECK(piped.status == 0);
  CHECK(occurrences(piped.out, "status 0") == 1);
  CHECK(contains(piped.out, "there is no command `7`"));

  const Outcome missing = scratch.run("warpbox debug fill.cu -x nowhere");
  CHECK(missing.status == kExitUsage);
  CHECK(contains(missing.err, "nowhere"));
}

TEST_CASE("a program that does not compile is reported as under check") {
  const Scratch scratch;
  scratch.write("bad.cu", "__global__ void k() { oops; }\n");
  const Outcome outcome = scratch.run("warpbox debug bad.cu --json r.json", "run\n");
  CHECK(outcome.status == kExitCompile);
  CHECK(contains(outcome.err, "bad.cu:1"));
  CHECK(contains(scratch.read("r.json"), "compile-error"));
}

TEST_CASE("a cached value shows beside L2's, in a file with a space in its name") {
  const Scratch scratch;
  scratch.write("main.cpp", "void launch();\nint main() { launch(); }\n");
  scratch.write("my kernels/stale.cu", R"(__device__ int value;
__device__ volatile int turn;
__global__ void stale(int* out) {
  if (blockIdx.x == 1) {
    while (turn != 1) {}
    value = 5;
    __threadfence();
    turn = 2;
    return;
  }
  if (value == 0) turn = 1;
  while (turn != 2) {}
  *out = value;
}
void launch() {
  int* out;
  cudaMalloc(&out, sizeof(int));
  stale<<<2, 1>>>(out);
  cudaDeviceSynchronize();
})");
  check_exchanges(scratch,
                  {{"break 13", {"Breakpoint 1 at my kernels/stale.cu:13"}},
                   {"break my kernels/stale.cu:13", {"Breakpoint 2"}},
                   {"break stale.cu:13", {"Breakpoint 3"}},
                   {"break main.cpp:2", {"host code"}},
                   {"run", {"stale.cu:13"}},
                   {"print value", {"value = 0 (cached in this SM's L1; L2 has 5)\n"}},
                   {"continue", {"Finding: thread", "Also: thread", "`thread 0 block "}}},
                  "main.cpp 'my kernels/stale.cu'");
}

TEST_CASE("macros, captures, unwritten memory and `finish` go by the chosen place") {
  const Scratch scratch;
  scratch.write("inner.h", "__device__ int inner(int x) {\n  return x + K;\n}\n");
  scratch.write("lib.cu",
                "#define K 2\n#define OTHER 1\n__global__ void other(int* p) { *p = K; }");
  scratch.write("main.cu", R"(#define K 3
#include "inner.h"
#undef K
#define K 4
__global__ void kernel(int* out) {
  __shared__ int s[32];
  int step = 5;
  auto outer = [=](int x) {
    return inner(x) + step;
  };
  s[0] = outer(K);
  out[0] = s[0];
}
#undef K
#define K 5
int main() {
  int* out;
  cudaMalloc(&out, 1 << 20);
  for (int i = 0; i < 2; i++) kernel<<<1, 1>>>(out);
  cudaDeviceSynchronize();
})");
  const base::Words answers = check_exchanges(
      scratch,
      {{"break inner", {}},
       {"run", {"inner.h:2"}},
       {"print K", {"K = 3\n"}},
       {"print OTHER", {"error"}},
       {"up", {}},
       {"print K", {"K = 4\n"}},
       {"info locals", {"step = 5\nx = 4\n"}},
       {"finish", {"in kernel at main.cu:11"}},
       {"print s", {"s = {-842150451 <repeats 32 times>}\n  it has not been written"}},
       {"next", {}},
       {"print s", {"s = {12, -842150451 <repeats 31 times>}\n  part of it has not been written"}},
       {"print s[0]", {}},
       {"print out[1]", {"out[1] = -842150451\n  it has not been written"}},
       {"print out[0]@200000", {"<repeats 65536 times>, ... 134,464 more}"}}},
      "main.cu lib.cu");
  CHECK(!contains(answers[6], "this"));
  CHECK(answers[11] == "s[0] = 12\n");

  const Outcome unbound = scratch.run("warpbox debug main.cu lib.cu", "watch s[40]\nrun\n");
  CHECK(occurrences(unbound.err, "`s[40]` has watched nothing") == 1);
  CHECK(contains(unbound.err, "index 40 is outside `s`"));
}

TEST_CASE("at a terminal, keys complete, repeat, recall, pause and kill") {
  const Scratch scratch;
  scratch.write("slow.cu", R"(#include <cstdio>
__global__ void slow(long* out, long rounds) {
  for (long i = 0; i < rounds; i++)
    *out += i;
}
int main() {
  long* out;
  cudaMalloc(&out, sizeof(long));
  cudaMemset(out, 0, sizeof(long));
  char word[9];
  puts("reading");
  if (scanf("%8s", word) == 1) slow<<<1, 1>>>(out, 1L << 40);
  cudaDeviceSynchronize();
})");
  const Outcome outcome = scratch.run(std::string(kTypist) + R"sh(
    XDG_STATE_HOME=$PWD NO_COLOR=1 TERM=xterm SHELL=/bin/sh \
      script -qefc 'exec env --default-signal=INT warpbox debug slow.cu' /dev/null < pipe > out &
    pid=$!; exec 3> pipe
    prompt help
    keys 'nonsense'; await nonsense; keys '\003'; prompt warpbox
    keys '\022no'; await bck; keys '\003'; prompt warpbox
    keys 'brea\tsl\t\n'; prompt 'Breakpoint 1 at slow.cu:3'
    keys 'run\n'; await reading; keys '\003'; await 'Ctrl-C again'; keys '\003'; prompt killed
    keys 'run\n'; await reading; keys 'word\n'; prompt 'Breakpoint 1:'
    keys 'p rou\t >> 38\n'; prompt '38 = 4'
    keys '\033[A\n'; prompt '38 = 4'
    keys 'delete\n'; prompt delete
    keys 'next\n'; prompt slow.cu:4
    keys '\n'; prompt slow.cu:3
    keys 'run\n'; await reading; keys '\003'; await '\^C'; keys 'word\n'; prompt 'Launch 1'
    keys '\004'; wait $pid)sh");
  INFO(scratch.read("out"), outcome.err);
  CHECK(outcome.status == 0);
  CHECK(!contains(scratch.read("out"), "error"));
  CHECK(contains(scratch.read("warpbox/debug_history"), "delete"));
}

TEST_CASE("the manual's transcripts are true") {
  struct Session {
    std::string file, commands, transcript;
  };
  const Scratch scratch;
  std::vector<Session> sessions;
  const std::string page = file_text(WARPBOX_SOURCE_DIR "/docs/debugging.md");
  for (std::string_view rest = base::after(page, "```"); !rest.empty();
       rest = base::after(base::after(rest, "```"), "```")) {
    std::string_view block = base::between(rest, "\n", "```");
    if (rest.starts_with("cuda\n")) {
      scratch.write(std::string(base::between(block, "// ", "\n")), std::string(block));
    }
    if (!rest.starts_with("text\n")) continue;
    if (block.starts_with("$ ")) {
      sessions.push_back({.file = std::string(base::between(block, "debug ", "\n"))});
      block = base::after(block, "\n");
    }
    REQUIRE(!sessions.empty());
    sessions.back().transcript += block;
    for (const std::string_view line : base::split(block, '\n')) {
      sessions.back().commands += std::string(base::after(line, "(warpbox) ")) + "\n";
    }
  }
  CHECK(sessions.size() >= 3);
  for (const Session& session : sessions) {
    CHECK(scratch.run("warpbox debug " + session.file, session.commands).out == session.transcript);
  }
}

}  // namespace warpbox::testing
