// EXPECT works on the host and in kernels. `finish` prints "ok" if every one held.
#pragma once

#include <cstdio>

__managed__ int failures;

__host__ __device__ inline void expect(bool holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s\n", line, text);
  *(volatile int*)&failures = 1;
}
#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)

/// Keeps the compiler from working the answer out itself.
template <class Value>
__host__ __device__ Value opaque(Value value) {
  volatile Value hidden = value;
  return hidden;
}

inline int finish() {
  const cudaError_t error = cudaDeviceSynchronize();
  if (error != cudaSuccess) return printf("%s\n", cudaGetErrorName(error));
  if (failures == 0) printf("ok\n");
  return failures;
}
