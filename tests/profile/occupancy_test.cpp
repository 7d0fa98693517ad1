#include <doctest/doctest.h>
#include <warpbox/profile.h>

#include <fstream>

using namespace warpbox;

namespace {

std::string fit(const char* gpu, const BlockNeeds& needs) {
  const Occupancy result = occupancy(load_profile(gpu), needs);
  return std::to_string(result.blocks_per_sm) + " " + to_string(result.limited_by);
}

}  // namespace

TEST_CASE("each of the four resources can be the limit") {
  CHECK(fit("gtx1080", {256, 16, 0}) == "8 threads");
  CHECK(fit("gtx1080", {32, 16, 0}) == "32 blocks");
  CHECK(fit("gtx1080", {256, 64, 0}) == "4 registers");
  CHECK(fit("gtx1080", {256, 16, 32 << 10}) == "3 shared");
}

TEST_CASE("a tie goes to the first of threads, blocks, registers and shared") {
  CHECK(fit("gtx1080", {256, 32, 12 << 10}) == "8 threads");
  CHECK(fit("gtx1080", {32, 64, 0}) == "32 blocks");
}

TEST_CASE("resources are handed out in units") {
  CHECK(fit("gtx1080", {65, 16, 0}) == "21 threads");
  CHECK(fit("gtx1080", {256, 33, 0}) == "6 registers");
  CHECK(fit("gtx1080", {32, 16, 3073}) == "29 shared");
}

TEST_CASE("registers left over in each partition are wasted") {
  // 65,536 registers would hold 51 warps of 1,280, but each quarter holds only 12.
  CHECK(fit("gtx1080", {64, 40, 0}) == "24 registers");
  // 25 warps of 2,560 are fewer than 65,536 registers, but a quarter holds only 6.
  CHECK(fit("gtx1080", {800, 80, 0}) == "0 registers");
}

TEST_CASE("a block past a limit of its own does not fit at all") {
  CHECK(fit("gtx1080", {0, 16, 0}) == "0 threads");
  CHECK(fit("gtx1080", {1025, 16, 0}) == "0 threads");
  CHECK(fit("gtx1080", {32, 256, 0}) == "0 registers");
  CHECK(fit("gtx1080", {32, 16, (48 << 10) + 1}) == "0 shared");
  CHECK(fit("h200", {32, 16, UINT64_MAX}) == "0 shared");
  CHECK(fit("h200", {UINT32_MAX, UINT32_MAX, 0}) == "0 threads");
}

TEST_CASE("the H200 reserves 1 KiB of shared memory for each block") {
  CHECK(fit("h200", {64, 16, 56 << 10}) == "4 shared");
  CHECK(fit("h200", {64, 16, 57 << 10}) == "3 shared");
  CHECK(fit("h200", {64, 16, 227 << 10}) == "1 shared");
  CHECK(fit("h200", {64, 16, (227 << 10) + 1}) == "0 shared");
}

TEST_CASE("a carve-out preference moves the split between L1 and shared memory") {
  const Profile gpu = load_profile("h200");
  const auto l1_kib = [&](int percent) {
    return occupancy(gpu, {256, 16, 4096, percent}).l1_bytes >> 10;
  };
  CHECK(l1_kib(-1) == 256 - 64);  // Eight blocks of 5 KiB.
  CHECK(l1_kib(0) == 256 - 8);    // One block must still fit.
  CHECK(l1_kib(50) == 256 - 132);
  CHECK(l1_kib(100) == 256 - 228);
  CHECK(fit("h200", {256, 16, 4096, 0}) == "1 shared");
}

TEST_CASE("a GPU with separate stores ignores the preference") {
  const Occupancy result = occupancy(load_profile("gtx1080"), {256, 16, 4096, 0});
  CHECK(result.blocks_per_sm == 8);
  CHECK(result.l1_bytes == 48 << 10);
}

TEST_CASE("a tiny SM has room for four blocks of 16 KiB") {
  CHECK(fit("tiny", {256, 16, 16 << 10}) == "4 shared");
}

TEST_CASE("the rule gives what a real H200 answered to h200_occupancy.cu") {
  const warpbox::Profile profile = warpbox::load_profile("h200");
  std::ifstream table(WARPBOX_SOURCE_DIR "/tests/profile/h200_occupancy.txt");
  table.ignore(100, '\n');
  int rows = 0;
  warpbox::BlockNeeds needs;
  for (unsigned blocks = 0;
       table >> needs.threads >> needs.registers_per_thread >> needs.shared_bytes >> blocks;
       ++rows) {
    INFO(needs.threads, " threads, ", needs.registers_per_thread, " registers, ",
         needs.shared_bytes, " bytes");
    CHECK(occupancy(profile, needs).blocks_per_sm == blocks);
  }
  CHECK(rows == 150);
}
