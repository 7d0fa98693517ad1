// Mistakes in which every access is atomic or volatile, and their repaired twins.
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

// Each kernel takes a set of these bits, which say where its fences are.
constexpr int kWriterFence = 1, kReaderFence = 2, kBothFences = 3, kNarrowFences = 4;

Kernels hand_off_kernels(R"(
__device__ void fence_if(int how, int side) {
  if ((how & side) == 0) return;
  if (how & 4) __threadfence_block(); else __threadfence();
}
#define WRITER fence_if(how, 1)
#define READER fence_if(how, 2)
#define HAND_OFF(name) __global__ void name(int* data, int* flag, int* out, int how)
#define VOLATILE(p) ((volatile int*)(p))

HAND_OFF(atomic_flag) {
  if (blockIdx.x == 0) {
    atomicExch(data + threadIdx.x, 42);  // the data
    WRITER;
    atomicExch(flag + threadIdx.x, 1);  // the flag
  } else {
    while (atomicAdd(flag + threadIdx.x, 0) == 0) {}  // the wait
    READER;
    out[blockIdx.x * 8 + threadIdx.x] = atomicAdd(data + threadIdx.x, 0);
  }
}
HAND_OFF(volatile_flag) {
  if (blockIdx.x == 0) {
    VOLATILE(data)[threadIdx.x] = 42;
    __syncthreads();
    if (threadIdx.x == 0) { WRITER; *VOLATILE(flag) = 1; }
  } else {
    if (threadIdx.x == 0) { while (*VOLATILE(flag) == 0) {} READER; }
    __syncthreads();
    out[blockIdx.x * 8 + threadIdx.x] = VOLATILE(data)[threadIdx.x];
  }
}
HAND_OFF(lock) {
  while (atomicCAS(flag, 0, 1) != 0) {}
  READER;
  *VOLATILE(data) += 1;
  WRITER;
  atomicExch(flag, 0);
}
HAND_OFF(ticket_lock) {
  const int ticket = atomicAdd(out, 1);
  while (*VOLATILE(flag) != ticket) {}
  READER;
  *VOLATILE(data) += 1;
  WRITER;
  atomicAdd(flag, 1);
}
HAND_OFF(grid_barrier) {
  VOLATILE(data)[blockIdx.x * 8 + threadIdx.x] = 42;
  __syncthreads();
  if (threadIdx.x == 0) {
    WRITER;
    atomicAdd(flag, 1);
    while (atomicAdd(flag, 0) < gridDim.x) {}
    READER;
  }
  __syncthreads();
  out[blockIdx.x * 8 + threadIdx.x] = VOLATILE(data)[(blockIdx.x + 1) % gridDim.x * 8 + threadIdx.x];
}
HAND_OFF(last_block) {
  if (threadIdx.x != 0) return;
  atomicAdd(data, blockIdx.x + 1);
  WRITER;
  if (atomicInc((unsigned*)flag, gridDim.x - 1) == gridDim.x - 1) {
    READER;
    *out = atomicAdd(data, 0);
  }
}
HAND_OFF(in_shared) {
  __shared__ volatile int mail, ready;
  if (threadIdx.x == 0) mail = ready = 0;
  __syncthreads();
  if (threadIdx.x == 0) { mail = 42; WRITER; ready = 1; }
  if (threadIdx.x == 32) { while (ready == 0) {} READER; out[blockIdx.x] = mail; }
}
)");

Kernels overwrite_kernels(R"(
#include <cuda/atomic>
#define THREADS(name, ...)                                  \
  __global__ void name(int* p, int* count) {                \
    const int i = blockIdx.x * blockDim.x + threadIdx.x, d = i * 37 % 101 - 50; \
    volatile int* v = p;                                    \
    __VA_ARGS__;                                            \
  }
THREADS(plain_minimum, if (d < *p) *p = d)
THREADS(mixed_minimum, if (d < *p) atomicExch(p, d))
THREADS(atomic_minimum, if (d < atomicAdd(p, 0)) atomicExch(p, d))
THREADS(volatile_maximum, if (*v < d) *v = d)
THREADS(claim, if (atomicAdd(p + i % 4, 0) == 0) { atomicExch(p + i % 4, 1); atomicAdd(count, 1); })
THREADS(signed_index, int at = threadIdx.x % 4; if (!v[at]) { v[at] = 1; atomicAdd(count, 1); })
THREADS(guarded_sum, if (*v < 10) *v = *v + 1)
THREADS(float_minimum, volatile float* f = (float*)p; *f = fminf(*f, d))
THREADS(member_maximum, cuda::atomic_ref<int> best(*p); if (best < d) best = d)
THREADS(plain_limit, if (*p < 10) atomicAdd(p, 1))
THREADS(exchanged_sum, atomicExch(p, atomicAdd(p, 0) + 1))
THREADS(scatter, v[i % 4] = i)
THREADS(wraps, atomicInc((unsigned*)p, 10))

THREADS(filtered_minimum, if (d < *v) atomicMin(p, d))
THREADS(swapped_claim, if (v[i % 4] == 0 && atomicCAS(p + i % 4, 0, 1) == 0) atomicAdd(count, 1))
THREADS(same_value, if (*v == 0) *v = 1)
THREADS(any_winner, atomicExch(p, i))
THREADS(ring_index, atomicAdd(count + atomicInc((unsigned*)p, 3), 1))
THREADS(own_ring, if (i == 0) for (int n = 0; n < 9; ++n) count[*v] += n, atomicInc((unsigned*)p, 3))
THREADS(monitor, if (i == 0) { while (*v < 96) count[1] += atomicAdd(count, 0); }
                 else if (i >= 32) { atomicAdd(count, 1); atomicAdd(p, 1); })
THREADS(histogram, atomicAdd(p + i % 4, 1); atomicAdd(count, 1))
THREADS(test_and_test_and_set, for (bool done = false; !done;) if (*v == 0 && atomicExch(p, 1) == 0) {
  __threadfence(); *(volatile int*)count += 1; __threadfence(); atomicExch(p, 0); done = true; })
)");

constexpr const char* kHandOffs[] = {"atomic_flag", "volatile_flag", "lock",
                                     "ticket_lock", "grid_barrier",  "last_block"};

void hand_off(Gpu& gpu, const std::string& kernel, int how, Shape shape = {3, 8}) {
  launch(gpu, hand_off_kernels[kernel], shape, zeros(gpu, "data", 64), zeros(gpu, "flag", 64),
         zeros(gpu, "out", 64), how);
}

Finding hand_off_finding(const std::string& kernel, int how, Shape shape = {3, 8}) {
  Gpu gpu({.check = true});
  hand_off(gpu, kernel, how, shape);
  return only_finding(gpu);
}

void overwrite(Gpu& gpu, const std::string& kernel) {
  launch(gpu, overwrite_kernels[kernel], {4, 32}, zeros(gpu, "p", 4), zeros(gpu, "count", 4));
}

}  // namespace

TEST_CASE("a hand-off gets one finding, with one help for each side that lacks its fence") {
  for (const std::string kernel : kHandOffs) {
    for (const int how : {0, kWriterFence, kReaderFence}) {
      INFO(kernel, " with fences ", how);
      const Finding finding = hand_off_finding(kernel, how);
      CHECK(finding.kind == "missing-fence");
      CHECK(finding.variable == "data");
      CHECK(says(finding, "just before line") == ((how & kWriterFence) == 0));
      CHECK(finding.helps.size() == (how == 0 ? 2 : 1));
    }
  }
}

TEST_CASE("with both fences a hand-off is clean under every schedule") {
  for (const std::string kernel : kHandOffs) {
    for (std::uint64_t seed = 1; seed <= 9; ++seed) {
      INFO(kernel, " with seed ", seed);
      Gpu gpu({.seed = seed, .schedule = kSchedules[seed % 3], .check = true});
      hand_off(gpu, kernel, kBothFences);
      CHECK(kinds(gpu) == "");
    }
  }
}

TEST_CASE("a block's fences do for shared memory, and not between blocks") {
  CHECK(says(hand_off_finding("atomic_flag", kBothFences | kNarrowFences), "covers only one"));
  CHECK(says(hand_off_finding("in_shared", 0, {2, 64}), "`__threadfence_block()`"));
  Gpu gpu({.check = true});
  hand_off(gpu, "in_shared", kBothFences | kNarrowFences, {2, 64});
  CHECK(kinds(gpu) == "");
}

TEST_CASE("a missing fence is shown at the flag's lines, and its story has the flag overtaking") {
  const Finding finding = hand_off_finding("atomic_flag", 0, {2, 1});
  REQUIRE(finding.sites.size() == 4);
  CHECK(finding.sites[0].location.line == hand_off_kernels.line("// the data"));
  CHECK(finding.sites[2].location.line == hand_off_kernels.line("// the flag"));
  CHECK(finding.sites[3].location.line == hand_off_kernels.line("// the wait"));
  REQUIRE(finding.story.size() == 5);
  CHECK(finding.story[0].in_flight);
  CHECK(finding.story[1].text.ends_with("`flag[0]`, which overtakes it"));
  CHECK(finding.story[3].stale);
  CHECK(finding.story_is_possible);
}

TEST_CASE("a missing fence is an error just in the runs that read the old data") {
  int harmed = 0;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Gpu gpu({.seed = seed, .schedule = Schedule::Random, .check = true});
    const auto out = zeros(gpu, "out", 16);
    launch(gpu, hand_off_kernels["atomic_flag"], {2, 1}, zeros(gpu, "data"), zeros(gpu, "flag"),
           out, 0);
    const bool read_old = out.read()[8] != 42;
    CHECK(kinds(gpu) == (read_old ? "error missing-fence" : "warning missing-fence"));
    CHECK(only_finding(gpu).story_is_possible == !read_old);
    harmed += read_old;
  }
  CHECK(harmed > 0);
  CHECK(harmed < 30);
}

TEST_CASE("the help for a check-then-act names the one atomic that does the job") {
  const std::array<const char*, 3> cases[] = {
      {"plain_minimum", "error race", "one `atomicMin("},
      {"mixed_minimum", "error race", "one `atomicMin("},
      {"atomic_minimum", "warning lost-update", "one `atomicMin("},
      {"volatile_maximum", "warning lost-update", "one `atomicMax("},
      {"claim", "warning lost-update", "one `atomicCAS("},
      {"exchanged_sum", "warning lost-update", "one `atomicAdd("},
      {"signed_index", "warning lost-update", "one `atomicCAS("},
      {"guarded_sum", "error lost-update", "stop unless the test holds"},
      {"float_minimum", "error lost-update", "__float_as_int"},
      {"member_maximum", "warning lost-update", "one `fetch_max("},
      {"plain_limit", "error race", "test the value that the atomic returns"},
      {"scatter", "warning race", "store different values"},
      {"wraps", "warning lost-update", "wraps `p[0]` from 10 to 0"}};
  for (const auto& [kernel, kind, words] : cases) {
    for (const Schedule schedule : kSchedules) {
      const std::string name = kernel;
      INFO(name, " under ", to_string(schedule));
      Gpu gpu({.schedule = schedule, .check = true});
      overwrite(gpu, name);
      CHECK(kinds(gpu) == kind);
      CHECK(says(only_finding(gpu), words));
    }
  }
}

TEST_CASE("a test that only filters an atomic, and stores that do no harm, are clean") {
  for (const std::string kernel :
       {"filtered_minimum", "swapped_claim", "same_value", "any_winner", "ring_index", "own_ring",
        "monitor", "histogram", "test_and_test_and_set"}) {
    for (const Schedule schedule : kSchedules) {
      INFO(kernel, " under ", to_string(schedule));
      Gpu gpu({.schedule = schedule, .check = true});
      overwrite(gpu, kernel);
      CHECK(kinds(gpu) == "");
    }
  }
}
