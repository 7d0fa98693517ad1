#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

struct Pair {
  int value, index;
};

namespace {

Kernels names_kernels(R"(
struct Pair { int value, index; };
__device__ Pair table[4], single;
__device__ int counter;
__global__ void touch(Pair* pairs, unsigned char* bytes, int* ints, int which) {
  __shared__ float tile[4][8];
  extern __shared__ double dynamic[];
  if (which == 0) tile[2][5] = 1;
  if (which == 1) table[3].index = 1;
  if (which == 2) single.index = 1;
  if (which == 3) counter = 1;
  if (which == 4) pairs[1].index = 1;
  if (which == 5) ((int*)bytes)[2] = 1;
  if (which == 6) dynamic[3] = 1;
  if (which == 7) ints[-1] = 1;
  if (which == 8) tile[which - 4][1] = 1;
}
)");

}  // namespace

TEST_CASE("findings name an element as the source would") {
  int which = 0;
  for (const std::string name :
       {"tile[2][5]", "table[3] + 4 bytes", "single + 4 bytes", "counter", "pairs + 12 bytes",
        "bytes[8]", "dynamic[3]", "ints[-1]", "tile[4][1]"}) {
    Gpu gpu({.check = true});
    launch(gpu, names_kernels["touch"], {1, 2, 64}, zeros<Pair>(gpu, "a", 2),
           zeros<unsigned char>(gpu, "b", 16), zeros(gpu, "c"), which++);
    INFO(only_finding(gpu).message);
    CHECK(says(only_finding(gpu), "`" + name + "`"));
  }
}
