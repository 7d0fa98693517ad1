// Whatever a kernel makes of a pointer, it reaches only the GPU's memory. The grader relies on
// that. Under AddressSanitizer these tests also see a stray access to the emulator's own buffers.
#include "machine/schedule/random.h"
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels forging_kernels(R"(
__constant__ char table[20];
struct Block { char bytes[20]; };

// Each thread bends a real pointer of some kind, and uses it in every way.
extern "C" __global__ void forge(char* global, Block parameter, const unsigned long long* bends,
                                 unsigned long long* seen) {
  __shared__ char shared[20];
  extern __shared__ char dynamic[];
  char local[20] = {};
  char* heap = (char*)malloc(20);
  char* real[] = {nullptr, global, shared, dynamic, local, table, parameter.bytes, heap};
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  char* p = (char*)((unsigned long long)real[blockIdx.x % 8] + bends[t]);
  int4 wide = *(int4*)p;
  seen[t] = *(volatile unsigned long long*)p | (unsigned)wide.x | (unsigned)wide.w;
  *p = 1;
  *(short*)p = 1;
  *(int4*)p = make_int4(1, 1, 1, 1);
  atomicAdd((int*)p, 1);
  atomicCAS((unsigned long long*)p, 0, 1);
  printf("%s", p);
  printf(p);
  free(p);
}
)");

constexpr std::uint64_t kSecret = 0x5ec2e75ec2e75ec2;

}  // namespace

TEST_CASE("a kernel that is handed a host address can neither read nor write there") {
  const std::vector<std::uint64_t> host(64, kSecret);
  std::vector<unsigned long long> addresses(32);
  for (std::size_t lane = 0; lane < addresses.size(); ++lane) {
    addresses[lane] = reinterpret_cast<std::uintptr_t>(&host[2 * lane]);
  }
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule});
    const auto seen = zeros<unsigned long long>(gpu, "seen", addresses.size());
    const LaunchResult result =
        launch(gpu, forging_kernels["forge"], {1, 32}, zeros<char>(gpu, "global", 20),
               std::array<char, 20>{}, Buffer<unsigned long long>(gpu, "bends", addresses), seen);
    CHECK(result.status == LaunchStatus::IllegalAddress);
    CHECK(seen.read() == std::vector<unsigned long long>(addresses.size()));
    CHECK(result.output.find("\xc2\x5e") == std::string::npos);
    CHECK(host == std::vector<std::uint64_t>(64, kSecret));
  }
}

TEST_CASE("pointers of every kind that are bent just past a power of two touch nothing else") {
  machine::Random random{11};
  for (int round = 0; round < 12; ++round) {
    Gpu gpu({.gpu = "tiny", .schedule = kSchedules[round % 3], .check = round % 2 == 0});
    std::vector<unsigned long long> bends(8 * 64);
    for (unsigned long long& bend : bends) {
      const std::uint64_t far = random.one_in(3) ? 0 : std::uint64_t{1} << random.below(64);
      bend = (random.one_in(2) ? far : 0 - far) + (random.below(11) - 5) * (1U << random.below(4));
    }
    // Allocations are three times a power of two apart, so no bend leads from one to the next.
    const auto global = zeros<char>(gpu, "global", 20);
    const Buffer<std::uint64_t> bystander(gpu, "bystander", std::vector(4, kSecret));
    const auto seen = zeros<unsigned long long>(gpu, "seen", bends.size());
    launch(gpu, forging_kernels["forge"], {8, 64, 20}, global, std::array<char, 20>{},
           Buffer<unsigned long long>(gpu, "bends", bends), seen);
    CHECK(kinds(gpu).find("error out-of-bounds") != std::string::npos);
    CHECK(bystander.read() == std::vector(4, kSecret));
  }
}
