// The findings of a launch that is still running.
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels slow_kernels(R"(
__global__ void wrong_then_slow(int* total, int* v, int n) {
  *total += 1;
  v[blockIdx.x + 1] = 1;
  for (int i = 0; i < n; ++i) __nanosleep(1000);
}
)");

std::string summary_of(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += finding.message + " " + std::to_string(finding.count) + " " +
            std::to_string(finding.lost_updates.value_or(0)) + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("a running launch shows its faults and races, and ends as if nobody had asked") {
  Gpu asked({.check = true}), unasked({.check = true});
  std::vector<Finding> seen;
  asked.on_progress([&](const Progress& progress) {
    if (!progress.replay) seen = asked.findings_so_far();
    CHECK(asked.findings().empty());
    return true;
  });
  for (Gpu* gpu : {&asked, &unasked}) {
    launch(*gpu, slow_kernels["wrong_then_slow"], {2, 1}, zeros(*gpu, "total"), zeros(*gpu, "v", 2),
           1000);
  }
  REQUIRE(seen.size() == 2);
  CHECK(seen[0].kind == "out-of-bounds");
  CHECK(seen[1].kind == "race");
  CHECK(summary_of(asked.findings()) == summary_of(unasked.findings()));
  CHECK(asked.findings_so_far().empty());
}
