// Does what its argument names, so that one compilation gives most of the pages under test.
#include <cassert>
#include <csignal>
#include <cstdlib>
#include <string>

__global__ void add_five(int* v) {
  v[0] += 5;  // <!--<script></script><img src=x>&amp;/* data */
}

__global__ void copy(const int* from, int* to) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1 << 15; i += gridDim.x * blockDim.x)
    to[i] = from[i];
}

// Never ends unless all blocks are resident at once.
__global__ void grid_barrier(int* arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
  }
  __syncthreads();
}

__global__ void same_warp(int* v) { v[0] = threadIdx.x; }

__global__ void hand_over(volatile int* data, volatile int* ready, int* out) {
  if (blockIdx.x == 0) {
    *data = 42;
    *ready = 1;
  } else {
    while (*ready == 0) {
    }
    *out = *data;
  }
}

// Far from `add_five`, so that the page has to scroll to it.
__global__ void count(int* v) { atomicAdd(&v[threadIdx.x == 0], 1); }

int main(int, char** arguments) {
  const std::string scenario = arguments[1];
  int* v;
  cudaMalloc(&v, 1 << 18);
  cudaMemset(v, 0, 1 << 18);
  if (scenario == "tour") {
    add_five<<<5, 1, 32 << 10>>>(v);
    copy<<<2, 32>>>(v, v + (1 << 15));
    copy<<<2, 1024>>>(v, v + (1 << 15));
    count<<<512, 256>>>(v);
  } else if (scenario == "hang") {
    grid_barrier<<<8, 1024>>>(v);
  } else if (scenario == "races") {
    same_warp<<<1, 2>>>(v);
    hand_over<<<2, 1>>>(v + 64, v + 128, v + 192);
  } else {
    add_five<<<1, 1>>>(v);
  }
  cudaDeviceSynchronize();

  assert(scenario != "assert");
  if (scenario == "exit") std::exit(3);
  if (scenario == "quick_exit") std::quick_exit(4);
  if (scenario == "crash") std::raise(SIGSEGV);
  if (scenario == "ctrl-c") std::raise(SIGINT);
  if (scenario == "term") std::raise(SIGTERM);
  if (scenario == "kill") std::raise(SIGKILL);
  return scenario == "return" ? -1 : 0;
}
