// The benchmark program that -DPROGRAM names, printing the milliseconds that its launch takes.
//
// Each program asks for the last error right after its launch, and a kernel runs only when the host
// waits for it. So that call is made to wait, under a stopwatch.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>

cudaError_t time_launch() {
  const auto start = std::chrono::steady_clock::now();
  const cudaError_t result = cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "%f ms\n", time.count());
  return result;
}

#define cudaGetLastError time_launch
#include PROGRAM
