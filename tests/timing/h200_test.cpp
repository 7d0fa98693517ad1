// Holds the h200 profile against h200.txt, which is what phenomena.cu printed on a real H200.
// The times are modelled, so they are the same on every machine.
#include <random>

#include "support/kernels.h"
#include "support/process.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

constexpr int kRecordedSize = 1 << 24, kScale = 8;

const Module& phenomena() {
  static const Module module = compile_module({WARPBOX_SOURCE_DIR "/tests/timing/phenomena.cu"});
  return module;
}

// The number that ends the first line that starts with `row`, below the line `section`.
double recorded(const std::string& section, const std::string& row) {
  const std::string text = file_text(WARPBOX_SOURCE_DIR "/tests/timing/h200.txt");
  const std::size_t at = text.find('\n' + row + ' ', text.find(section));
  REQUIRE(at != std::string::npos);
  return std::stod(text.substr(text.rfind(' ', text.find('\n', at + 1))));
}

template <class Make>
std::vector<int> input(int size, Make make) {
  std::mt19937 random(1);
  std::vector<int> values(size);
  for (int& value : values) value = make(random());
  return values;
}

// Microseconds for the recording's size. What a launch costs by itself does not scale.
double modelled(const char* kernel, const std::vector<int>& values, int blocks, int parameter) {
  Gpu gpu({.gpu = "h200"});
  const LaunchStats stats =
      launch(gpu, phenomena().kernel(kernel), {blocks, 256}, Buffer<const int>(gpu, "in", values),
             zeros(gpu, "best"), zeros(gpu, "regions", 4096), parameter)
          .stats;
  const double more = static_cast<double>(kRecordedSize) / static_cast<double>(values.size()) - 1;
  return stats.microseconds + more * static_cast<double>(stats.cycles) / gpu.profile().clock_mhz;
}

void check_within_factor_two(const std::string& row, double model, double hardware) {
  MESSAGE(row, ": ", model, " us modelled, ", hardware, " us measured");
  CHECK(model < 2 * hardware);
  CHECK(model > hardware / 2);
}

}  // namespace

TEST_CASE("the maximum takes about as long as on an H200, however it is aggregated") {
  const std::vector<int> values =
      input(kRecordedSize / kScale, [](unsigned bits) { return bits >> 1; });
  const auto check = [&](const char* kernel, const std::string& name, int regions) {
    const std::string row = name + " " + std::to_string(regions);
    check_within_factor_two(row, modelled(kernel, values, kRecordedSize / kScale / 256, regions),
                            recorded("random ints", row));
  };
  check("max_naive", "naive", 0);
  for (const int regions : {1, 7, 32, 256, 4096}) check("max_regions", "atomic-regions", regions);
  check("max_block", "block-shared", 0);
}

TEST_CASE("both histograms take about as long as on an H200") {
  for (const bool equal : {false, true}) {
    const auto pixel = [&](unsigned bits) { return equal ? 7 : bits & 255; };
    const char* section = equal ? "equal pixels" : "random pixels";
    check_within_factor_two(section,
                            modelled("hist_global", input(kRecordedSize / kScale, pixel),
                                     kRecordedSize / kScale / 256, 0),
                            recorded(section, "global-atomics"));
    // Its grid is fixed, and so is the cost of merging, so this one runs at full size.
    check_within_factor_two(
        section, modelled("hist_shared", input(kRecordedSize, pixel), 1056, kRecordedSize),
        recorded(section, "shared-then-global"));
  }
}
