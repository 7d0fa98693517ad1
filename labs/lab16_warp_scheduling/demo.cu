// What a warp scheduler does with its cycles.
//
// Give `warps`, `loads`, `dual` or `peak` as an argument to run that part alone.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>

const int kLoads = 256, kMostThreads = 1024, kRounds = 128, kChains = 8, kRepeats = 16;

// Each thread adds up `loads` values. It asks for kBatch of them before it uses the first.
template <int kBatch>
__global__ void add_up(const float* in, float* out, int loads) {
  float sum = 0;
#pragma unroll 1
  for (int first = 0; first < loads; first += kBatch) {
    float batch[kBatch];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) batch[k] = in[(first + k) * blockDim.x + threadIdx.x];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) sum += batch[k];
  }
  out[threadIdx.x] = sum;
}

// Independent chains of multiply-adds. kStores puts a store to shared memory after every fourth.
template <bool kStores>
__global__ void multiply_add(const float* in, float* out, int rounds) {
  __shared__ float slots[kMostThreads];
  volatile float* slot = &slots[threadIdx.x];
  float factor = in[0], x[kChains];
#pragma unroll
  for (int c = 0; c < kChains; ++c) x[c] = threadIdx.x + c;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kRepeats * kChains; ++k) {
      x[k % kChains] = fmaf(x[k % kChains], factor, 1.0f);
      if (kStores && k % 4 == 3) *slot = factor;
    }
  }
  float sum = 0;
#pragma unroll
  for (int c = 0; c < kChains; ++c) sum += x[c];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

using Kernel = void (*)(const float*, float*, int);

// Each run gets a new input, which no cache has seen yet.
float microseconds(Kernel kernel, int blocks, int threads, int work) {
  float *in, *out;
  cudaMalloc(&in, kLoads * threads * sizeof(float));
  cudaMalloc(&out, blocks * threads * sizeof(float));
  cudaMemset(in, 0, kLoads * threads * sizeof(float));
  kernel<<<1, 32>>>(in, out, 0);  // Keeps start-up costs out of the time.

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  kernel<<<blocks, threads>>>(in, out, work);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(in);
  cudaFree(out);
  return 1000 * milliseconds;
}

std::string bar(float length) { return std::string(std::min(1 + int(length), 50), '#'); }

void show_warps() {
  printf("One SM, %d loads per thread\n%8s %8s %16s\n", kLoads, "warps", "us", "work per time");
  float alone = 0;
  for (int warps = 1; warps <= 32; warps *= 2) {
    float time = microseconds(add_up<1>, 1, 32 * warps, kLoads);
    if (warps == 1) alone = time;
    float rate = warps * alone / time;
    printf("%8d %8.1f %16.1f  %s\n", warps, time, rate, bar(rate).c_str());
  }
  printf("\n");
}

void show_loads() {
  printf("One warp, %d loads per thread\n%8s %8s %16s\n", kLoads, "batch", "us", "work per time");
  const Kernel kernels[] = {add_up<1>, add_up<2>, add_up<4>, add_up<8>};
  float single = 0;
  for (int k = 0; k < 4; ++k) {
    float time = microseconds(kernels[k], 1, 32, kLoads);
    if (k == 0) single = time;
    printf("%8d %8.1f %16.1f  %s\n", 1 << k, time, single / time, bar(single / time).c_str());
  }
  printf("\n");
}

void show_dual_issue() {
  float plain = microseconds(multiply_add<false>, 1, kMostThreads, kRounds);
  float mixed = microseconds(multiply_add<true>, 1, kMostThreads, kRounds);
  printf("One SM, busy with multiply-adds\n");
  printf("  multiply-adds alone           %6.1f us\n", plain);
  printf("  and a store after every four  %6.1f us: 25%% more instructions, %.0f%% more time\n\n",
         mixed, 100 * (mixed / plain - 1));
}

void show_peak(int sms) {
  printf("All %d SMs, multiply-adds alone\n%14s %8s\n", sms, "warps per SM", "TFLOPS");
  for (int warps : {1, 2, 4, 16}) {
    float time = microseconds(multiply_add<false>, sms, 32 * warps, kRounds);
    // A multiply-add counts as two operations.
    double tflops = 2.0 * kRounds * kRepeats * kChains * sms * 32 * warps / time / 1e6;
    printf("%14d %8.1f  %s\n", warps, tflops, bar(80 * tflops / sms).c_str());
  }
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  if (wanted("warps")) show_warps();
  if (wanted("loads")) show_loads();
  if (wanted("dual")) show_dual_issue();
  if (wanted("peak")) show_peak(gpu.multiProcessorCount);
}
