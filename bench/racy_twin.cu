// A million threads on one word, or on 256 bins, with plain updates or with their atomic repair.
//
//   racy_twin word|bins plain|atomic
#include <iostream>
#include <string>
#include <vector>

__device__ int bin_of(int bins) {
  return (blockIdx.x * blockDim.x + threadIdx.x) * 2654435761u >> 24 & (bins - 1);
}

__global__ void plain(int* v, int bins) { v[bin_of(bins)] += 5; }

__global__ void atomic(int* v, int bins) { atomicAdd(&v[bin_of(bins)], 5); }

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const int bins = argc > 1 && words[1] == "bins" ? 256 : 1;
  const int blocks = argc > 1 ? 4096 : 64;
  std::vector<int> v(bins);
  int* d_v;
  cudaMalloc(&d_v, bins * sizeof(int));
  cudaMemset(d_v, 0, bins * sizeof(int));
  if (argc > 2 && words[2] == "atomic") {
    atomic<<<blocks, 256>>>(d_v, bins);
  } else {
    plain<<<blocks, 256>>>(d_v, bins);
  }
  cudaMemcpy(v.data(), d_v, bins * sizeof(int), cudaMemcpyDeviceToHost);
  std::cout << v[0] << '\n';
}
