// Uses the HTML report as a reader would: in a browser, with the keyboard.
#include <doctest/doctest.h>

#include "../report/samples.h"
#include "browser.h"
#include "support/process.h"

using namespace samples;

namespace {

/// All tests share one browser, which takes longer to start than they take to run.
Browser& open_page(const std::string& html) {
  static Browser browser;
  browser.open(html);
  return browser;
}

Browser& show(const Report& report, const report::SourceReader& reader = kAddFive) {
  return open_page(report::to_html(report, reader));
}

void press(Browser& page, std::initializer_list<const char*> keys) {
  for (const char* key : keys) page.press(key);
}

}  // namespace

TEST_CASE("the source shows each line's cost and its findings") {
  Browser& page = show(run());
  CHECK(page.text(".line .cost") == "|90%|10%");
  CHECK(page.text(".marked .text > code") == "  v[0] += 5;");
  CHECK(page.text(".marked .site") == "race: read by one|race: written by two");
  CHECK(page.text("header .pill") == "1 error");
}

TEST_CASE("a race steps forwards and backwards, and marks the stale line and the lost update") {
  Browser& page = show(run());
  const std::string values = ".store .value";  // Register and L1 of each SM, then L2.
  page.press("2");
  CHECK(page.text(values) == "–|–|–|–|0");
  press(page, {"ArrowRight", "ArrowRight", "ArrowRight"});
  CHECK(page.text(values) == "5|5|0|0|5");
  CHECK(page.text(".wrong .flag") == "stale: L2 differs");
  press(page, {"ArrowRight", "ArrowRight"});
  CHECK(page.text(".counter") == "step 4 of 4");
  CHECK(page.text(".wrong .flag") == "update lost");
  press(page, {"ArrowLeft", "ArrowLeft", "ArrowLeft"});
  CHECK(page.text(values) == "0|0|–|–|0");
  CHECK(page.text(".wrong .flag").empty());
}

TEST_CASE("the blocks view says why the fifth block waits, until it no longer does") {
  Browser& page = show(run());
  page.press("3");
  CHECK(page.text(".reason") ==
        "Block 4 waits for shared memory: it needs 32 KiB, and every SM has 0 B free.");
  CHECK(page.text(".runs-out .quiet") == "64 KiB / 64 KiB");
  press(page, {"ArrowRight", "ArrowDown"});
  CHECK(page.text(".reason") == "No block is waiting.");
  CHECK(page.text("aside h2") == "Blocks at cycle 400|SM 1 holds 1 block");
}

TEST_CASE("time that was not recorded is not shown as idle") {
  Report report = run();
  report.launches[0].grid.x += report.launches[0].timeline.blocks_left_out = 50;
  Browser& page = show(report);
  press(page, {"3", "End"});
  CHECK(has(page.text("main .left-out"), "50 later blocks"));
  CHECK(page.text("aside p") == "Not recorded at this cycle.|Not recorded at this cycle.");
}

TEST_CASE("the warps view draws each state, and measures how busy the SM is") {
  Browser& page = show(run());
  page.press("4");
  CHECK(page.text(".tile b") == "25%");
  CHECK(page.evaluate(R"((() => {
    const canvas = document.querySelector("canvas");
    const colourAt = (x) => "#" + [...canvas.getContext("2d").getImageData(
      100 + x * (canvas.width - 100), 70, 1, 1).data.slice(0, 3)]
      .map((part) => part.toString(16).padStart(2, "0")).join("");
    const style = (name) => getComputedStyle(canvas).getPropertyValue(name);
    return colourAt(0.06) === style("--running") && colourAt(0.3) === style("--memory");
  })())") == "true");
}

TEST_CASE("the atomics view ranks addresses, and follows the chosen launch") {
  Report report = run();
  report.launches.push_back({.kernel = "quiet"});
  Browser& page = show(report);
  page.press("5");
  CHECK(page.text(".figure") == "60 (60%)|30 (30%)");
  CHECK(page.text("main .left-out") == "Left out: 10 atomics on other addresses.");
  page.press("]");
  CHECK(page.text(".notice") == "quiet<<<1, 1>>> performed no atomics.");
}

TEST_CASE("a key switches between light and dark") {
  Browser& page = show(run());
  const std::string background = "getComputedStyle(document.body).backgroundColor";
  const std::string before = page.evaluate(background);
  page.press("t");
  CHECK(page.evaluate(background) != before);
  page.press("t");
  CHECK(page.evaluate(background) == before);
}

TEST_CASE("source text and names stay text") {
  const std::string markup = "<!--<script></script><img src=x>&amp;/* data */";
  Report report = run();
  Finding& finding = report.findings[0];
  finding.message = finding.sites[0].label = finding.story[0].value = markup;
  report.profile.device_name = report.launches[0].kernel = markup;
  report.launches[0].hot_addresses[0].name = markup;
  Browser& page = show(report, files({{"a.cu", "\n" + markup}}));
  CHECK(page.text(".marked .text > code") == markup);
  for (const char* view : {"1", "2", "5", "6"}) {
    press(page, {view, "ArrowRight"});
    CHECK(has(page.text("main"), markup));
    CHECK(page.evaluate("document.images.length") == "0");
  }
}

TEST_CASE("no view of a full, a bare or an empty run throws or uses the network") {
  for (const Report& report : {run(), Report{.findings = {{}}, .launches = {{}}}, Report{}}) {
    Browser& page = show(report);
    for (const char* view : {"1", "2", "3", "4", "5", "6"}) {
      press(page, {view, "End", "+", "ArrowLeft", "ArrowUp", "-", "Home", "n", "]", "["});
      CHECK_FALSE(page.text("main").empty());
    }
    CHECK(page.problems() == "");
  }
}

TEST_CASE("the page of a real run shows a lost update, a waiting block and hidden latency") {
  const testing::Scratch scratch;
  scratch.write("a.cu", R"(
    __global__ void add_five(int* v) { v[0] += 5; }
    __global__ void copy(const int* from, int* to) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1 << 15; i += gridDim.x * blockDim.x)
        to[i] = from[i];
    }
    __global__ void count(int* v) { atomicAdd(&v[threadIdx.x == 0], 1); }
    int main() {
      int* v;
      cudaMalloc(&v, 1 << 18);
      cudaMemset(v, 0, 1 << 18);
      add_five<<<5, 1, 32 << 10>>>(v);
      copy<<<2, 32>>>(v, v + (1 << 15));
      copy<<<2, 1024>>>(v, v + (1 << 15));
      count<<<4096, 256>>>(v);
      cudaDeviceSynchronize();
    })");
  REQUIRE(scratch.run("warpbox check a.cu --gpu tiny --html a.html").status == kExitFinding);
  CHECK(scratch.read("a.html").size() < 5'000'000);
  Browser& page = open_page(scratch.read("a.html"));
  CHECK(has(page.text(".marked"), "v[0] += 5"));
  press(page, {"2", "End"});
  CHECK(page.text(".wrong .flag") == "update lost");
  page.press("3");
  CHECK(page.text(".reason").starts_with("Block 4 waits for shared memory"));
  press(page, {"4", "]"});
  const int busy_with_one_warp = std::stoi(page.text(".tile b"));
  page.press("]");
  CHECK(std::stoi(page.text(".tile b")) > 2 * busy_with_one_warp);
  press(page, {"5", "]"});
  CHECK(page.text(".figure") == "1,044,480 (>99%)|4,096 (<1%)");
  CHECK(page.problems() == "");
}
