// Prints what a real GPU's occupancy call answers, for occupancy_test.cpp.
#include <cstdio>

template <int kValues>
__global__ void hold(float* v) {
  float x[kValues];
#pragma unroll
  for (int i = 0; i < kValues; i++) x[i] = ((volatile float*)v)[i];
#pragma unroll
  for (int i = 0; i < kValues; i++) ((volatile float*)v)[i] = x[i];
}

int main() {
  printf("threads registers shared blocks\n");
  for (auto kernel : {hold<4>, hold<30>, hold<44>, hold<75>, hold<140>}) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
    for (int threads : {1, 65, 96, 256, 700, 1024}) {
      for (int shared : {0, 7000, 28161, 49152, 120000}) {
        int blocks = -1;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
        printf("%d %d %d %d\n", threads, attributes.numRegs, shared, blocks);
      }
    }
  }
}
