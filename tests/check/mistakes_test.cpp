#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels mistakes_kernels(R"(
__global__ void fill(int* v) { v[blockIdx.x * blockDim.x + threadIdx.x] = 7; }
__global__ void poke(unsigned long long address, int* out) {
  *out = *(int*)address;
  *(int*)address = 1;
}
__global__ void shared_overrun(int* out, int index) {
  __shared__ int first[4], second[4];
  second[0] = 5;
  first[index] = 9;
  *out = second[0];
}
__global__ void local_overrun(int* out, int index) {
  int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8};
  a[index] = 0;
  *out = b[index % 4] + a[(index + 1) % 4];
}
__global__ void dynamic_shared() {
  extern __shared__ int scratch[];
  scratch[threadIdx.x] = 1;
}
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
struct Padded { char tag; double value; int unused[3]; };
__global__ void half_fill(Padded* p) { p->tag = 1; p->value = 2; }
__global__ void copy_struct(const Padded* in, Padded* out) {
  Padded p = *in;
  p.value += p.tag;
  *out = p;
}
__global__ void divide(int* out, int by) { out[threadIdx.x] = 100 / (by - (int)threadIdx.x); }
__global__ void two_barriers(int* out) {
  if (threadIdx.x < 40) {
    out[threadIdx.x] = 1;
    __syncthreads();  // inner
  }
  __syncthreads();  // outer
}
__global__ void narrow_mask(int* out) { out[threadIdx.x] = __shfl_xor_sync(0xffff, (int)threadIdx.x, 1); }
__global__ void wide_mask(int* out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_xor_sync(~0u, (int)threadIdx.x, 1);
  __syncthreads();
}
__global__ void ragged_sum(int* out, int n, int named) {
  unsigned mask = named ? ~0u : __ballot_sync(~0u, threadIdx.x < n);
  if (threadIdx.x >= n) return;
  int sum = 1;
  for (int step = 4; step > 0; step /= 2) sum += __shfl_down_sync(mask, sum, step);
  if (threadIdx.x == 0) *out = sum;
}
__global__ void heap(int* out, int mistake) {
  int* p = (int*)malloc(8);
  p[0] = 3;
  if (mistake == 1) *out = p[1] + 1;
  free(p);
  if (mistake == 2) *out = p[0];
  if (mistake == 3) free(p);
}
__global__ void left_global(int* v, int* out) { out[threadIdx.x] = v[threadIdx.x - 1]; }
__global__ void left_shared(int*, int* out) {
  __shared__ int other[4], v[2][4];
  other[threadIdx.x] = v[1][threadIdx.x] = 1;
  out[threadIdx.x] = v[1][threadIdx.x - 1] + other[0];
}
namespace table { __device__ int v[4]; }
__global__ void left_variable(int*, int* out) { out[threadIdx.x] = table::v[threadIdx.x - 1]; }
__global__ void left_local(int* out) {
  int v[4] = {1, 2, 3, 4};
  v[threadIdx.x] = 0;
  out[threadIdx.x] = v[threadIdx.x - 1];
}
__global__ void left_dynamic(int* out) {
  extern __shared__ int scratch[];
  *out = scratch[(int)threadIdx.x - 1];
}
struct Point { int x, y, z; };
__global__ void set_y(Point* points) { points[threadIdx.x].y = 1; }
)");

}  // namespace

TEST_CASE("an overrun is dropped and counted, and the launch goes on") {
  Gpu gpu;
  const auto v = zeros(gpu, "v", 100), next = zeros(gpu, "next", 100);
  CHECK(launch(gpu, mistakes_kernels["fill"], {4, 32}, v).status == LaunchStatus::Completed);
  CHECK(v.read() == std::vector<int>(100, 7));
  CHECK(next.read() == std::vector<int>(100, 0));
  CHECK(only_finding(gpu).count == 28);
  CHECK(says(only_finding(gpu), "`v[100]` is out of bounds"));
}

TEST_CASE("no address lets a kernel touch the host's memory") {
  int mine = 12345;
  const auto host = reinterpret_cast<unsigned long long>(&mine);
  std::vector<unsigned long long> addresses{0, host, ~0ULL - 3};
  for (unsigned long long window = 1; window < 16; ++window) {
    addresses.insert(addresses.end(),
                     {window << 60 | host, (window << 60) - 4, window << 60 | 0x200000});
  }
  for (const unsigned long long address : addresses) {
    CAPTURE(address);
    Gpu gpu({.check = true});
    const Buffer<int> out(gpu, "out", {-1});
    launch(gpu, mistakes_kernels["poke"], {1, 1}, address, out);
    CHECK(out.read()[0] == 0);
    CHECK(kinds(gpu) == "error out-of-bounds; error out-of-bounds");
    if (address == host) CHECK(says(gpu.findings()[0], "host pointer"));
  }
  CHECK(mine == 12345);
}

TEST_CASE("freed and misaligned addresses are told apart") {
  Gpu gpu;
  const auto v = zeros(gpu, "v", 4), out = zeros(gpu, "out");
  CHECK(launch(gpu, mistakes_kernels["poke"], {1, 1}, v.address() + 2ULL, out).status ==
        LaunchStatus::MisalignedAddress);
  gpu.free(v.address());
  launch(gpu, mistakes_kernels["poke"], {1, 1}, v.address() + 0ULL, out);
  CHECK(kinds(gpu) ==
        "error misaligned; error misaligned; error use-after-free; error use-after-free");
}

TEST_CASE("a shared or local array cannot run into the next") {
  for (const auto& [name, space, result] :
       {std::tuple("shared_overrun", "shared", 5), std::tuple("local_overrun", "local", 7)}) {
    Gpu gpu;
    const auto out = zeros(gpu, "out");
    launch(gpu, mistakes_kernels[name], {1, 1}, out, 4);
    CHECK(out.read()[0] == result);
    CHECK(only_finding(gpu).space == space);
  }
}

TEST_CASE("dynamic shared memory that the launch did not ask for points at the third argument") {
  Gpu gpu;
  launch(gpu, mistakes_kernels["dynamic_shared"], {1, 32, 128});
  CHECK(kinds(gpu).empty());
  launch(gpu, mistakes_kernels["dynamic_shared"], {1, 32, 32});
  CHECK(says(only_finding(gpu), "third argument"));
}

TEST_CASE("a read of bytes that nothing wrote is found, also after a copy has moved them") {
  Gpu gpu({.check = true});
  const auto first = Buffer<int>::uninitialized(gpu, "first", 40),
             second = zeros(gpu, "second", 40);
  launch(gpu, mistakes_kernels["fill"], {1, 33}, first);
  gpu.copy(second.address(), first.address(), 160);
  launch(gpu, mistakes_kernels["twice"], {1, 33}, second, zeros(gpu, "out", 40));
  CHECK(kinds(gpu).empty());
  launch(gpu, mistakes_kernels["twice"], {1, 40}, second, zeros(gpu, "out", 40));
  CHECK(says(only_finding(gpu), "`in[33]` is read before"));
  CHECK(only_finding(gpu).count == 7);
}

struct Padded {
  char tag;
  double value;
  int unused[3];
};

TEST_CASE("copying a struct with padding and unused fields is not a read of them") {
  Gpu gpu({.check = true});
  const auto in = Buffer<Padded>::uninitialized(gpu, "in", 1),
             out = Buffer<Padded>::uninitialized(gpu, "out", 1);
  launch(gpu, mistakes_kernels["half_fill"], {1, 1}, in);
  launch(gpu, mistakes_kernels["copy_struct"], {1, 1}, in, out);
  CHECK(out.read()[0].value == 3);
  CHECK(kinds(gpu).empty());
}

TEST_CASE("an integer division by zero is found by the checker and silent without it") {
  for (const bool check : {true, false}) {
    Gpu gpu({.check = check});
    launch(gpu, mistakes_kernels["divide"], {1, 8}, zeros(gpu, "out", 8), 8);
    CHECK(kinds(gpu).empty());
    launch(gpu, mistakes_kernels["divide"], {1, 8}, zeros(gpu, "out", 8), 3);
    CHECK(kinds(gpu) == (check ? "error division-by-zero" : ""));
  }
}

TEST_CASE("threads at different barriers are named, and go on") {
  Gpu gpu({.check = true});
  CHECK(launch(gpu, mistakes_kernels["two_barriers"], {1, 64}, zeros(gpu, "out", 64)).status ==
        LaunchStatus::Completed);
  const Finding finding = only_finding(gpu);
  CHECK(finding.sites[0].location.line == mistakes_kernels.line("// inner"));
  CHECK(finding.sites[1].location.line == mistakes_kernels.line("// outer"));
}

TEST_CASE("a mask must name exactly the lanes that make the call") {
  for (const auto& [name, words] : {std::pair("narrow_mask", "lane 16 is not in its own mask"),
                                    std::pair("wide_mask", "names lane 16, which never makes")}) {
    Gpu gpu({.check = true});
    launch(gpu, mistakes_kernels[name], {1, 32}, zeros(gpu, "out", 32));
    CHECK(says(only_finding(gpu), words));
  }
}

TEST_CASE("a shuffle may read past its mask, but not from a named lane that has left") {
  Gpu gpu({.check = true});
  const auto out = zeros(gpu, "out");
  launch(gpu, mistakes_kernels["ragged_sum"], {1, 32}, out, 8, 0);
  CHECK(out.read()[0] == 8);
  CHECK(kinds(gpu).empty());
  launch(gpu, mistakes_kernels["ragged_sum"], {1, 32}, out, 5, 1);
  CHECK(kinds(gpu) == "warning warp-mask");
}

TEST_CASE("the device heap is checked like any memory") {
  const char* expected[] = {"", "error uninitialized", "error use-after-free",
                            "error use-after-free"};
  for (int mistake = 0; mistake < 4; ++mistake) {
    Gpu gpu({.check = true});
    launch(gpu, mistakes_kernels["heap"], {1, 1}, zeros(gpu, "out"), mistake);
    CHECK(kinds(gpu) == expected[mistake]);
  }
}

TEST_CASE("an unsigned index below zero is traced back to its array") {
  for (const char* name : {"left_global", "left_shared", "left_variable"}) {
    Gpu gpu;
    launch(gpu, mistakes_kernels[name], {1, 4}, zeros(gpu, "v", 4), zeros(gpu, "out", 4));
    CHECK(says(only_finding(gpu), "v` has gone below zero"));
  }
  Gpu gpu;
  launch(gpu, mistakes_kernels["left_local"], {1, 4}, zeros(gpu, "out", 4));
  CHECK(only_finding(gpu).notes ==
        std::vector<std::string>{"this access starts 4 bytes before the array"});
}

TEST_CASE("more dynamic shared memory is no cure for a negative index") {
  Gpu gpu;
  launch(gpu, mistakes_kernels["left_dynamic"], {1, 1, 16}, zeros(gpu, "out"));
  CHECK(!says(only_finding(gpu), "third argument"));
}

struct Point {
  int x, y, z;
};

TEST_CASE("an overrun counts elements only where the access is a whole one") {
  Gpu plain, members;
  launch(plain, mistakes_kernels["fill"], {1, 7}, zeros(plain, "v", 6));
  CHECK(says(only_finding(plain), "24 bytes here, room for 6 elements of 4 bytes;"));
  launch(members, mistakes_kernels["set_y"], {1, 3},
         Buffer<Point>::uninitialized(members, "points", 2));
  CHECK(says(only_finding(members), "24 bytes here; this access starts at byte 28"));
}
