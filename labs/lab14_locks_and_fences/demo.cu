// What atomicCAS can build: an atomic that CUDA lacks, and a lock.
//
// Give `cas`, `float`, `unfenced` or `fenced` as an argument to run that part alone.
#include <cstdio>
#include <cstring>

__global__ void claim(int* owner, int* seen) {
  seen[threadIdx.x] = atomicCAS(owner, 0, 10 + threadIdx.x);
}

// Compares the floats' bits as if they were ints.
__global__ void max_of_bits(const float* values, float* best) {
  atomicMax((int*)best, __float_as_int(values[threadIdx.x]));
}

__global__ void max_by_cas(const float* values, float* best) {
  float value = values[threadIdx.x];
  int* word = (int*)best;
  int seen = atomicAdd(word, 0);
  while (__int_as_float(seen) < value) {
    int found = atomicCAS(word, seen, __float_as_int(value));
    if (found == seen) break;
    seen = found;  // Another thread came first: compare with its value.
  }
}

const int kBlocks = 64, kRounds = 4;

// Launched with one thread per block, since lanes of one warp can starve each other on old GPUs.
template <bool kFenced>
__global__ void count_under_lock(int* mutex, int* counter, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    while (atomicCAS(mutex, 0, 1) != 0) {
    }
    if (kFenced) __threadfence();
    counter[0] += 1;
    if (kFenced) __threadfence();
    atomicExch(mutex, 0);
  }
}

void show_cas() {
  int owner = 0, seen[4], *d_owner, *d_seen;
  cudaMalloc(&d_owner, sizeof(int));
  cudaMalloc(&d_seen, sizeof(seen));
  cudaMemset(d_owner, 0, sizeof(int));
  claim<<<1, 4>>>(d_owner, d_seen);
  cudaMemcpy(&owner, d_owner, sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(seen, d_seen, sizeof(seen), cudaMemcpyDeviceToHost);
  cudaFree(d_owner);
  cudaFree(d_seen);
  printf("Four threads call atomicCAS(owner, 0, 10 + threadIdx.x)\n");
  printf("  they get back %d, %d, %d and %d; owner ends at %d\n\n", seen[0], seen[1], seen[2],
         seen[3], owner);
}

template <class Kernel>
float largest(Kernel kernel, const float (&values)[4]) {
  float best = -1000, *d_values, *d_best;
  cudaMalloc(&d_values, sizeof(values));
  cudaMalloc(&d_best, sizeof(float));
  cudaMemcpy(d_values, values, sizeof(values), cudaMemcpyHostToDevice);
  cudaMemcpy(d_best, &best, sizeof(float), cudaMemcpyHostToDevice);
  kernel<<<1, 4>>>(d_values, d_best);
  cudaMemcpy(&best, d_best, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_values);
  cudaFree(d_best);
  return best;
}

void show_float_max() {
  const float inputs[][4] = {{1.5f, 7.5f, 2.5f, 4.5f}, {-7.5f, -1.5f, -2.5f, -4.5f}};
  printf("%-28s %12s %10s\n", "Maximum, starting at -1000", "as int bits", "CAS loop");
  for (const auto& values : inputs) {
    for (float value : values) printf("%7.1f", value);
    printf(" %12.1f %10.1f\n", largest(max_of_bits, values), largest(max_by_cas, values));
  }
  printf("\n");
}

template <class Kernel>
void show_lock(const char* title, Kernel kernel) {
  int *d_mutex, *d_counter;
  cudaMalloc(&d_mutex, sizeof(int));
  cudaMalloc(&d_counter, sizeof(int));
  cudaMemset(d_mutex, 0, sizeof(int));
  cudaMemset(d_counter, 0, sizeof(int));
  kernel<<<1, 1>>>(d_mutex, d_counter, 0);  // Keeps start-up costs out of the time.

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  kernel<<<kBlocks, 1>>>(d_mutex, d_counter, kRounds);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);

  int counter = 0;
  cudaMemcpy(&counter, d_counter, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_mutex);
  cudaFree(d_counter);
  printf("%s\n  expected %d, actual %d, in %.0f microseconds\n\n", title, kBlocks * kRounds,
         counter, 1000 * milliseconds);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  if (wanted("cas")) show_cas();
  if (wanted("float")) show_float_max();
  if (wanted("unfenced")) {
    show_lock("Counting under a lock without fences", count_under_lock<false>);
  }
  if (wanted("fenced")) show_lock("Counting under a lock with fences", count_under_lock<true>);
}
