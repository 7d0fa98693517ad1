// Which thread works on which element of an array?
//
// Give `blocks` or `warps` as an argument to run that part alone. `unguarded` runs a kernel that
// lets its spare threads write past the end of the array.
#include <cstdio>
#include <cstring>
#include <vector>

// What a thread knows about itself.
struct Identity {
  int block, thread, warp, index;
  bool has_element;
};

// `report` has room for every thread of the launch, including those beyond the n elements.
__global__ void introduce(Identity* report, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  report[i].block = blockIdx.x;
  report[i].thread = threadIdx.x;
  report[i].warp = threadIdx.x / warpSize;
  report[i].index = i;
  report[i].has_element = i < n;
}

__global__ void fill_unguarded(int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = i;
}

// Launches the fewest blocks that give n elements a thread each, and collects the reports.
std::vector<Identity> launch(int n, int threads) {
  const int blocks = (n + threads - 1) / threads;
  printf("%d elements, <<<%d, %d>>>: %d threads, %d of them spare\n", n, blocks, threads,
         blocks * threads, blocks * threads - n);

  std::vector<Identity> report(blocks * threads);
  const size_t bytes = report.size() * sizeof(Identity);
  Identity* d_report;
  cudaMalloc(&d_report, bytes);
  introduce<<<blocks, threads>>>(d_report, n);
  cudaMemcpy(report.data(), d_report, bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_report);
  return report;
}

void show_blocks() {
  const std::vector<Identity> report = launch(10, 4);
  auto row = [&](const char* title, auto print_cell) {
    printf("  %-12s", title);
    for (const Identity& who : report) {
      if (who.thread == 0) printf(" |");
      print_cell(who);
    }
    printf(" |\n");
  };
  row("blockIdx.x", [](Identity who) { printf("%4d", who.block); });
  row("threadIdx.x", [](Identity who) { printf("%4d", who.thread); });
  row("i", [](Identity who) { printf("%4d", who.index); });
  row("i < n", [](Identity who) { printf("%4s", who.has_element ? "yes" : "no"); });
  printf("\n");
}

void show_warps() {
  const std::vector<Identity> report = launch(100, 48);
  printf("  block  warp  first i  lanes (# has an element, - is spare, . has no thread)\n");
  size_t next = 0;
  while (next < report.size()) {
    const Identity first = report[next];
    printf("  %5d %5d %8d  ", first.block, first.warp, first.index);
    for (int lane = 0; lane < 32; ++lane) {
      if (next < report.size() && report[next].block == first.block) {
        putchar(report[next++].has_element ? '#' : '-');
      } else {
        putchar('.');
      }
    }
    printf("\n");
  }
  printf("\n");
}

void show_unguarded() {
  int* d_data;
  cudaMalloc(&d_data, 10 * sizeof(int));
  fill_unguarded<<<3, 4>>>(d_data);
  printf("10 elements, <<<3, 4>>>, no guard: %s\n", cudaGetErrorString(cudaDeviceSynchronize()));
  cudaFree(d_data);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("blocks")) show_blocks();
  if (wanted("warps")) show_warps();
  if (argc > 1 && wanted("unguarded")) show_unguarded();
}
