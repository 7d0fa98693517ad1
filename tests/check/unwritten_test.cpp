// Values that nothing has written: where they matter, and where they do not.
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

// `in` has 8 written words of 32, `scratch` none, and the host reads only `out`.
Kernels unwritten_kernels(R"(
#include <cstdio>
#define THREADS(name, ...)                                  \
  __global__ void name(int* in, int* scratch, int* out) {   \
    const int t = threadIdx.x;                              \
    __VA_ARGS__;                                            \
  }
struct Padded { char tag; int value; short more; };
struct Bits { unsigned low : 3, high : 5; };
__device__ __noinline__ int pick(int a, int b, bool first) { return first ? a : b; }
__device__ __noinline__ void fill(int* a, int n) { for (int i = 0; i < n; ++i) a[i] = i; }
__device__ __noinline__ Padded make(int t) { Padded p; p.tag = 1; p.value = t; p.more = 2; return p; }

THREADS(stored, out[t] = in[t] + 1)
THREADS(copied, out[t] = in[t])
THREADS(tested, if (in[t] > 0) out[t] = 1)
THREADS(chosen, out[t] = in[t] > 0 ? 1 : 2)
THREADS(indexed, out[in[t] & 1] = 0; if (t) return)
THREADS(added, atomicAdd(out, in[t]))
THREADS(counted, atomicAdd(scratch, 1))
THREADS(printed, printf("%d", in[t]))
THREADS(times_zero, out[t] = (t < 8 ? 1.f : 0.f) * ((float*)in)[t])
THREADS(one_byte, ((char*)scratch)[4 * t] = 1; out[t] = scratch[t] == 1)
THREADS(passed_on, out[t] = pick(in[t], 0, t < 9))
THREADS(via_scratch, scratch[t] = in[t] * 2; __syncthreads(); out[t] = scratch[31 - t])
THREADS(other_bit, scratch[t] |= 1; __syncthreads(); out[t] = scratch[31 - t] & 2)
THREADS(unset_scalar, int x; if (t < 8) x = 1; out[t] = x)
THREADS(unset_bool, bool found; if (t < 8) found = true; if (found) out[t] = 1)
THREADS(unset_sum, float sums[4]; for (int i = 0; i < 4; ++i) sums[i] += t; out[t] = sums[2])
THREADS(unset_array, int bins[16]; bins[t % 16]++; out[t] = bins[t % 16])
THREADS(unset_member, Padded p; p.tag = 1; if (t < 8) p.value = 1; out[t] = p.value + p.tag)
THREADS(unset_in_callee, int a[8]; fill(a, 4); out[t] = a[t % 8])

THREADS(discarded, int v = in[t]; out[t] = t < 8 ? v : 0)
THREADS(spare_threads, int v = in[t] * 3; scratch[t] = v; if (t < 8) out[t] = v)
THREADS(overwritten, out[t] = in[t]; if (t >= 8) out[t] = 0)
THREADS(masked, ((char*)scratch)[4 * t] = 1; __syncthreads(); int w = *(volatile int*)(scratch + t); out[t] = w & 255)
THREADS(own_bit, __shared__ int s[32]; s[t] |= 1; scratch[t] &= ~2; __syncthreads();
        out[t] = (s[31 - t] & 1) + (scratch[31 - t] & 2))
THREADS(not_passed_on, out[t] = pick(in[t], 0, t < 8))
THREADS(spare_maximum, int v = in[t], best = 0; if (v > best) best = v; if (t < 8) out[t] = best)
THREADS(spare_votes, unsigned m = __ballot_sync(~0u, in[t] > 0); out[t] = m & 255)
THREADS(set_where_used, int x; if (t < 8) x = in[t]; __syncthreads(); if (t < 8) out[t] = x)
THREADS(broadcast, int x; if (t == 0) x = in[0]; out[t] = __shfl_sync(~0u, x, 0))
THREADS(short_stack, int a[8]; fill(a, 4); out[t] = a[t % 4])
THREADS(padding, if (t < 8) ((Padded*)out)[t] = make(t))
THREADS(local_padding, Padded p; p.tag = 1; p.value = t; p.more = 0; if (t < 8) ((Padded*)out)[t] = p)
THREADS(bit_field, Bits* b = (Bits*)scratch + t; b->low = 1; __syncthreads(); out[t] = b->low)
THREADS(spare_member, float4 v; v.x = v.y = v.z = t; if (t < 8) ((float4*)out)[t] = v)
THREADS(list_copied_whole, __shared__ int n; if (t == 0) n = 0; __syncthreads();
        if (t % 3 == 0) scratch[atomicAdd(&n, 1)] = t; __syncthreads(); out[t] = scratch[t])
THREADS(mixed_printf, int spare[4]; spare[t % 4] = 1; printf("%.0d%.0f", spare[t % 4] - 1, 0.0))

__global__ void by_position(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}
__global__ void by_strides(int* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = i;
}

__global__ void reuses_names(int* out) {
  extern __shared__ int whole[];
  extern __shared__ float real[];
  whole[threadIdx.x] = 1;
  real[32 + threadIdx.x] = 2;
  __syncthreads();
  const int sum = whole[31 - threadIdx.x] + real[63 - threadIdx.x];
  __syncthreads();
  real[threadIdx.x] = sum;
  out[threadIdx.x] = real[threadIdx.x];
}
__global__ void keeps_own_pointer(int* out) {
  __shared__ int* slots[32];
  int mine = 5;
  slots[threadIdx.x] = &mine;
  __syncthreads();
  out[threadIdx.x] = *slots[threadIdx.x];
}
__global__ void strays(int* a, int* b, int index) { a[index] = b[0]; }
__global__ void between(int* a, long distance) { a[distance] = 1; }
)");

void run_on_gaps(Gpu& gpu, const std::string& kernel, bool reads = true) {
  const auto in = Buffer<int>::uninitialized(gpu, "in", 32);
  in.write(std::vector<int>(8, 1));
  const auto out = zeros(gpu, "out", 32);
  launch(gpu, unwritten_kernels[kernel], {1, 32}, in,
         Buffer<int>::uninitialized(gpu, "scratch", 32), out);
  if (reads) out.read();
}

std::string kinds_of_unwritten(const std::string& kernel, bool reads = true) {
  Gpu gpu({.check = true});
  run_on_gaps(gpu, kernel, reads);
  std::string found;
  for (const Finding& finding : gpu.findings()) {
    if (finding.kind != "race") found += finding.kind;
  }
  return found;
}

}  // namespace

TEST_CASE("an unwritten value that decides something, or reaches the host, is one finding") {
  for (const std::string kernel :
       {"stored", "copied", "tested", "chosen", "indexed", "added", "counted", "printed",
        "times_zero", "one_byte", "passed_on", "via_scratch", "other_bit", "unset_scalar",
        "unset_bool", "unset_sum", "unset_array", "unset_member", "unset_in_callee"}) {
    INFO(kernel);
    CHECK(kinds_of_unwritten(kernel) == "uninitialized");
  }
}

TEST_CASE("one that is thrown away, or is only a hole that gets copied, is none") {
  for (const std::string kernel :
       {"discarded", "spare_threads", "overwritten", "masked", "own_bit", "not_passed_on",
        "spare_maximum", "spare_votes", "set_where_used", "broadcast", "short_stack", "padding",
        "local_padding", "bit_field", "spare_member", "list_copied_whole", "mixed_printf"}) {
    INFO(kernel);
    Gpu gpu({.check = true});
    run_on_gaps(gpu, kernel);
    CHECK(kinds(gpu) == "");
  }
}

TEST_CASE("a stored value counts if the host reads nothing at all, but not while it still may") {
  CHECK(kinds_of_unwritten("stored", false) == "uninitialized");
  Gpu gpu({.check = true});
  gpu.expect_more_from_host(true);
  run_on_gaps(gpu, "stored", false);
  CHECK(kinds(gpu) == "");
}

TEST_CASE("a value is traced through copies and later launches to the read that it came from") {
  Gpu gpu({.check = true});
  const auto in = Buffer<int>::uninitialized(gpu, "in", 32), first = zeros(gpu, "first", 32),
             second = zeros(gpu, "second", 32), out = zeros(gpu, "out", 32);
  launch(gpu, unwritten_kernels["stored"], {1, 32}, in, in, first);
  gpu.copy(second.address(), first.address(), 32 * sizeof(int));
  out.read();
  CHECK(kinds(gpu) == "");
  launch(gpu, unwritten_kernels["tested"], {1, 32}, second, second, out);
  const Finding finding = only_finding(gpu);
  CHECK(finding.sites[0].location.line == unwritten_kernels.line("THREADS(stored"));
  CHECK(finding.sites[1].location.line == unwritten_kernels.line("THREADS(tested"));
  CHECK(finding.sites[1].label.starts_with("the result is tested"));
}

TEST_CASE("following values changes no result and no cycle") {
  const auto run = [](bool check) {
    Gpu gpu({.schedule = Schedule::Random, .check = check});
    run_on_gaps(gpu, "via_scratch");
    run_on_gaps(gpu, "unset_array");
    return std::pair(gpu.report().launches[0].cycles, gpu.report().launches[1].cycles);
  };
  CHECK(run(true) == run(false));
}

TEST_CASE("unwritten elements that the host copies are a warning only where the grid ended first") {
  const auto kinds_after = [](const std::string& kernel, int blocks, int n) {
    Gpu gpu({.check = true});
    const auto out = Buffer<int>::uninitialized(gpu, "out", 100);
    launch(gpu, unwritten_kernels[kernel], {blocks, 32}, out, n);
    out.read();
    return kinds(gpu);
  };
  CHECK(kinds_after("by_position", 3, 100) == "warning uninitialized");
  CHECK(kinds_after("by_position", 4, 100) == "");
  CHECK(kinds_after("by_position", 3, 90) == "");
  CHECK(kinds_after("by_strides", 1, 96) == "");
}

TEST_CASE("names of dynamic shared memory may take turns, and a thread may share its own pointer") {
  for (const std::string kernel : {"reuses_names", "keeps_own_pointer"}) {
    INFO(kernel);
    Gpu gpu({.check = true});
    launch(gpu, unwritten_kernels[kernel], {2, 32, 256}, zeros(gpu, "out", 32));
    CHECK(kinds(gpu).find("out-of-bounds") == std::string::npos);
  }
}

TEST_CASE("an overrun that lands in another allocation is blamed on its own, and writes nothing") {
  Gpu gpu;
  const auto a = zeros(gpu, "a", 4);
  const Buffer<int> b(gpu, "b", {5, 6});
  const auto distance = static_cast<long>(b.address() - a.address()) / 4;
  launch(gpu, unwritten_kernels["strays"], {1, 1}, a, b, static_cast<int>(distance) + 1);
  CHECK(only_finding(gpu).variable == "a");
  CHECK(b.read() == std::vector{5, 6});

  launch(gpu, unwritten_kernels["between"], {1, 1}, a, distance);
  CHECK(b.read() == std::vector{1, 6});
}
