// Three mistakes that no checker reports.
//
// Give `gaps`, `branches` or `banks` as an argument to run that part alone.
#include <cstdio>
#include <cstring>

// Meant to add 1 to every element.
__global__ void add_one(int* v, int n) {
  int stride = blockDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    v[i] += 1;
  }
}

// Half of the threads grow their value, and half shrink it. They alternate in runs of `run`.
__global__ void grow_or_shrink(float* v, int run, int rounds) {
  float x = threadIdx.x;
  if (threadIdx.x / run % 2 == 0) {
    for (int round = 0; round < rounds; ++round) x = x * 1.01f + 1;
  } else {
    for (int round = 0; round < rounds; ++round) x = (x - 1) * 0.99f;
  }
  v[threadIdx.x] = x;
}

// Each thread counts in a word of shared memory. Those of neighbours lie `gap` words apart.
__global__ void count_up(float* v, int gap, int rounds) {
  __shared__ float counts[256 * 33];
  volatile float* mine = &counts[threadIdx.x * gap];
  *mine = 0;
  for (int round = 0; round < rounds; ++round) *mine = *mine + 1;
  v[threadIdx.x] = *mine;
}

void show_gaps() {
  const int n = 96;
  int v[n] = {}, *d_v;
  cudaMalloc(&d_v, sizeof(v));
  cudaMemcpy(d_v, v, sizeof(v), cudaMemcpyHostToDevice);
  add_one<<<2, 8>>>(d_v, n);
  cudaMemcpy(v, d_v, sizeof(v), cudaMemcpyDeviceToHost);
  cudaFree(d_v);
  printf("%d zeros, after 2 blocks of 8 threads have added 1 to each\n", n);
  for (int i = 0; i < n; ++i) printf(i % 32 == 31 ? " %d\n" : " %d", v[i]);
  printf("\n");
}

void show_time(const char* title, void (*kernel)(float*, int, int), int setting) {
  const int threads = 256, rounds = 1000;
  float* d_v;
  cudaMalloc(&d_v, threads * sizeof(float));
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  kernel<<<1, threads>>>(d_v, setting, rounds);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(d_v);
  printf("  %-24s%5.0f microseconds\n", title, 1000 * milliseconds);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("gaps")) show_gaps();
  if (wanted("branches")) {
    printf("Half of the threads take each side of an `if`\n");
    show_time("every other thread", grow_or_shrink, 1);
    show_time("every other 32 threads", grow_or_shrink, 32);
    printf("\n");
  }
  if (wanted("banks")) {
    printf("Each thread counts in its own word of shared memory\n");
    show_time("32 words apart", count_up, 32);
    show_time("33 words apart", count_up, 33);
  }
}
