// Reversing an array in two steps: copy it, then read the copy backwards. What must stand between?
//
// Give `barrier`, `boundary` or `waiting` as an argument to run that part alone.
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

const int threads = 256;

// Every launch here has exactly n threads.
__global__ void reverse_with_barrier(int* data, int* copy, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  copy[i] = data[i];
  __syncthreads();
  data[i] = copy[n - 1 - i];
}

__global__ void make_copy(const int* data, int* copy) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  copy[i] = data[i];
}

__global__ void read_backwards(int* data, const int* copy, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = copy[n - 1 - i];
}

// A home-made barrier for the whole grid. It gives up in the end rather than hang a GPU.
__global__ void wait_for_all_blocks(int* arrived, int* gave_up) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    int tries = 0;
    while (atomicAdd(arrived, 0) < gridDim.x) {
      if (++tries == 1000) {
        atomicAdd(gave_up, 1);
        break;
      }
    }
  }
  __syncthreads();
}

int count_wrong(int blocks, bool two_kernels) {
  const int n = blocks * threads;
  std::vector<int> data(n);
  for (int i = 0; i < n; ++i) data[i] = i + 1;
  const size_t bytes = n * sizeof(int);
  int *d_data, *d_copy;
  cudaMalloc(&d_data, bytes);
  cudaMalloc(&d_copy, bytes);
  cudaMemcpy(d_data, data.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemset(d_copy, 0, bytes);

  if (two_kernels) {
    make_copy<<<blocks, threads>>>(d_data, d_copy);
    read_backwards<<<blocks, threads>>>(d_data, d_copy, n);
  } else {
    reverse_with_barrier<<<blocks, threads>>>(d_data, d_copy, n);
  }

  cudaMemcpy(data.data(), d_data, bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_data);
  cudaFree(d_copy);
  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += data[i] != n - i;
  return wrong;
}

void show_growing_grids(const char* title, bool two_kernels) {
  printf("%s\n%8s %9s %8s\n", title, "blocks", "elements", "wrong");
  for (int blocks : {1, 2, 16, 128, 1024}) {
    const int n = blocks * threads, wrong = count_wrong(blocks, two_kernels);
    const std::string bar((40 * wrong + n - 1) / n, '#');
    printf("%8d %9d %8d %4.0f%% %s\n", blocks, n, wrong, 100.0 * wrong / n, bar.c_str());
  }
  printf("\n");
}

void show_waiting() {
  int sms = 0, blocks_per_sm = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, wait_for_all_blocks, threads, 0);
  const int fit = sms * blocks_per_sm;
  printf("Blocks wait for each other; %d SMs hold %d blocks each\n", sms, blocks_per_sm);

  int* d_counters;
  cudaMalloc(&d_counters, 2 * sizeof(int));
  for (int blocks : {fit, fit + 1}) {
    cudaMemset(d_counters, 0, 2 * sizeof(int));
    wait_for_all_blocks<<<blocks, threads>>>(&d_counters[0], &d_counters[1]);
    int gave_up = 0;
    cudaMemcpy(&gave_up, &d_counters[1], sizeof(int), cudaMemcpyDeviceToHost);
    printf("%8d blocks: %s\n", blocks, gave_up == 0 ? "all met" : "stuck until some gave up");
  }
  printf("\n");
  cudaFree(d_counters);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("barrier")) show_growing_grids("One kernel, with __syncthreads() between", false);
  if (wanted("boundary")) show_growing_grids("Two kernels", true);
  if (wanted("waiting")) show_waiting();
}
