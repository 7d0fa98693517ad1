// Every thread adds 5 to the same word. How much arrives?
//
// Give `plain`, `pair`, `volatile` or `atomic` as an argument to run that part alone.
#include <cstdio>
#include <cstring>

__global__ void add_five(int* v) {
  int temp = v[0];
  v[0] = temp + 5;
}

__global__ void add_from_two_threads(int* v) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) v[0] += 5;
  if (i == 1917) v[0] += 1;
}

__global__ void add_five_volatile(volatile int* v) { v[0] += 5; }

__global__ void add_five_atomic(int* v) { atomicAdd(&v[0], 5); }

// Runs a kernel on a word that starts at 0, and returns what the word holds afterwards.
template <class Kernel>
int run(Kernel kernel, int blocks, int threads) {
  int* v;
  cudaMalloc(&v, sizeof(int));
  cudaMemset(v, 0, sizeof(int));
  kernel<<<blocks, threads>>>(v);
  int result = 0;
  cudaMemcpy(&result, v, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(v);
  return result;
}

template <class Kernel>
void show_growing_grids(const char* title, Kernel kernel) {
  const int grids[][2] = {{1, 1}, {1, 32}, {1, 256}, {8, 256}, {64, 256}, {1024, 256}};
  printf("%s\n%8s %8s %10s %10s\n", title, "blocks", "threads", "expected", "actual");
  for (const auto& grid : grids) {
    int expected = 5 * grid[0] * grid[1];
    int actual = run(kernel, grid[0], grid[1]);
    printf("%8d %8d %10d %10d", grid[0], grid[1], expected, actual);
    if (actual != expected) printf("   %d updates lost", (expected - actual) / 5);
    printf("\n");
  }
  printf("\n");
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("plain")) show_growing_grids("temp = v[0]; v[0] = temp + 5;", add_five);
  if (wanted("pair")) {
    printf("Thread 0 adds 5 and thread 1917 adds 1\n");
    printf("  expected 6, actual %d\n\n", run(add_from_two_threads, 8, 256));
  }
  if (wanted("volatile")) show_growing_grids("volatile int* v; v[0] += 5;", add_five_volatile);
  if (wanted("atomic")) show_growing_grids("atomicAdd(&v[0], 5);", add_five_atomic);
}
