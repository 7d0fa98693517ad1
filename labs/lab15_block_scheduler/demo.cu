// Where and when blocks run, as the blocks themselves see it.
//
// Give `placement`, `limits` or `timeline` as an argument to run that part alone.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

const int kStayCycles = 20000, kMostLive = 90;

struct Stay {
  int block, sm;
  long long start, end;  // By that SM's clock.
};

// Each block keeps its seat for a while, and each thread keeps kLive values in registers meanwhile.
template <int kLive>
__global__ void stay(Stay* stays, float* data) {
  long long start = clock64();
  float live[kLive];
#pragma unroll
  for (int k = 0; k < kLive; ++k) live[k] = data[k];

  if (threadIdx.x == 0) {
    int sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    while (clock64() - start < kStayCycles) __nanosleep(500);
    stays[blockIdx.x] = {int(blockIdx.x), sm, start, clock64()};
  }
  __syncthreads();

  // The data is all zeros, so nothing is stored; but no compiler can know that and drop `live`.
  float mix = clock();
#pragma unroll
  for (int k = 0; k < kLive; ++k) mix *= live[k];
  if (mix != 0) data[0] = mix;
}

using Kernel = void (*)(Stay*, float*);

std::vector<Stay> run(Kernel kernel, int blocks, int threads, int shared_bytes) {
  Stay* d_stays;
  float* d_data;
  cudaMalloc(&d_stays, blocks * sizeof(Stay));
  cudaMalloc(&d_data, kMostLive * sizeof(float));
  cudaMemset(d_data, 0, kMostLive * sizeof(float));
  kernel<<<blocks, threads, shared_bytes>>>(d_stays, d_data);
  std::vector<Stay> stays(blocks);
  cudaMemcpy(stays.data(), d_stays, blocks * sizeof(Stay), cudaMemcpyDeviceToHost);
  cudaFree(d_stays);
  cudaFree(d_data);
  return stays;
}

// The blocks that shared an SM with block 0, earliest first.
std::vector<Stay> on_one_sm(const std::vector<Stay>& stays) {
  std::vector<Stay> result;
  for (const Stay& stay : stays) {
    if (stay.sm == stays[0].sm) result.push_back(stay);
  }
  std::sort(result.begin(), result.end(),
            [](const Stay& a, const Stay& b) { return a.start < b.start; });
  return result;
}

int most_at_once(const std::vector<Stay>& stays) {
  int most = 0;
  for (const Stay& arrival : stays) {
    int present = 0;
    for (const Stay& other : stays) {
      present += other.start <= arrival.start && arrival.start < other.end;
    }
    most = std::max(most, present);
  }
  return most;
}

void show_placement() {
  printf("The SM of each of 48 blocks");
  for (const Stay& block : run(stay<1>, 48, 256, 0)) {
    if (block.block % 16 == 0) printf("\n  blocks %2d-%2d:", block.block, block.block + 15);
    printf("%4d", block.sm);
  }
  printf("\n\n");
}

void show_limit(Kernel kernel, int threads, int shared_kib, int sms) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  int fit = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, kernel, threads, shared_kib * 1024);
  int seen = most_at_once(on_one_sm(run(kernel, (fit + 1) * sms, threads, shared_kib * 1024)));
  int warps = seen * threads / 32;
  printf("%8d %10d %11d %11d %5d %6d  %s\n", threads, attributes.numRegs, shared_kib, fit, seen,
         warps, std::string(warps / 4, '#').c_str());
}

void show_limits(int sms) {
  printf("Blocks on one SM at a time\n");
  printf("%8s %10s %11s %11s %5s %6s\n", "threads", "registers", "shared KiB", "calculated", "seen",
         "warps");
  show_limit(stay<1>, 256, 0, sms);
  show_limit(stay<1>, 32, 0, sms);
  show_limit(stay<1>, 256, 32, sms);
  show_limit(stay<kMostLive>, 256, 0, sms);
  printf("\n");
}

void show_timeline(int sms) {
  std::vector<Stay> stays = on_one_sm(run(stay<1>, 7 * sms, 256, 32 * 1024));
  long long first = stays[0].start, last = first;
  for (const Stay& stay : stays) last = std::max(last, stay.end);
  printf("SM %d over %lld cycles, with 32 KiB of shared memory per block\n", stays[0].sm,
         last - first);
  for (const Stay& stay : stays) {
    int from = 60 * (stay.start - first) / (last - first);
    int to = 60 * (stay.end - first) / (last - first);
    printf("  block %3d  %s%s\n", stay.block, std::string(from, '.').c_str(),
           std::string(to - from, '#').c_str());
  }
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  printf(
      "%s: %d SMs\nEach holds %d threads, %d blocks, %d registers and %d KiB of shared memory\n\n",
      gpu.name, gpu.multiProcessorCount, gpu.maxThreadsPerMultiProcessor,
      gpu.maxBlocksPerMultiProcessor, gpu.regsPerMultiprocessor,
      int(gpu.sharedMemPerMultiprocessor / 1024));
  if (wanted("placement")) show_placement();
  if (wanted("limits")) show_limits(gpu.multiProcessorCount);
  if (wanted("timeline")) show_timeline(gpu.multiProcessorCount);
}
