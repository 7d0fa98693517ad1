// Correct programs that are hard on a checker. Arguments: a shape from `main`, and its size.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

template <class T>
T* zeros(int n) {
  T* p;
  cudaMalloc(&p, n * sizeof(T));
  cudaMemset(p, 0, n * sizeof(T));
  return p;
}

__global__ void count_under_locks(int* locks, int* counts, int buckets) {
  const int bucket = (blockIdx.x * blockDim.x + threadIdx.x) % buckets;
  while (atomicCAS(locks + bucket, 0, 1) != 0) {
  }
  __threadfence();
  counts[bucket]++;
  __threadfence();
  atomicExch(locks + bucket, 0);
}

// Four threads own the four bytes of each word.
__global__ void count_in_bytes(int* out) {
  __shared__ unsigned char counts[64][64];
  for (int bin = 0; bin < 64; ++bin) counts[bin][threadIdx.x] = 0;
  for (int i = 0; i < 200; ++i) counts[(i * 7 + threadIdx.x * 3) % 64][threadIdx.x]++;
  out[blockIdx.x * 64 + threadIdx.x] = counts[0][threadIdx.x];
}

// The last threads load what nothing has written, and drop it.
__global__ void square(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int value = in[i];
  out[i] = i < n ? value * value : 0;
}

__global__ void bump(int* p) { ++*p; }

void drop_unwritten(int threads) {
  const int blocks = threads / 128 + 1;
  int *in, *out = zeros<int>(blocks * 128);
  cudaMalloc(&in, blocks * 128 * sizeof(int));
  cudaMemset(in, 0, threads * sizeof(int));
  square<<<blocks, 128>>>(in, out, threads);
}

void use_managed_buffers(int count) {
  std::vector<int*> buffers(count);
  for (int*& buffer : buffers) cudaMallocManaged(&buffer, sizeof(int));
  for (int round = 0; round < 10; ++round) {
    for (int* buffer : buffers) *buffer = round;
    for (int* buffer : buffers) bump<<<1, 1>>>(buffer);
    cudaDeviceSynchronize();
  }
}

void use_streams(int count) {
  int* counts = zeros<int>(count);
  for (int i = 0; i < count; ++i) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    bump<<<1, 1, 0, stream>>>(counts + i);
  }
}

void allocate(int count) {
  std::vector<int*> buffers(count);
  for (int*& buffer : buffers) cudaMalloc(&buffer, 64);
  for (int* buffer : buffers) cudaFree(buffer);
}

int main(int, char** argv) {
  const std::string shape = argv[1];
  const int n = atoi(argv[2]), buckets = n / 16;
  if (shape == "locks") {
    count_under_locks<<<n / 128, 128>>>(zeros<int>(buckets), zeros<int>(buckets), buckets);
  }
  if (shape == "bytes") count_in_bytes<<<n / 64, 64>>>(zeros<int>(n));
  if (shape == "unwritten") drop_unwritten(n);
  if (shape == "managed") use_managed_buffers(n);
  if (shape == "streams") use_streams(n);
  if (shape == "allocations") allocate(n);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
