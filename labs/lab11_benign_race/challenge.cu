// Lab 11's challenge: threads 0, 1 and 2 bring 100, 200 and 300 to a region that keeps an index.
#include <cstdio>

struct Search {
  int value, index;  // The region.
  int best;
};

__global__ void filter_pair(Search* search) {
  int i = threadIdx.x, value = 100 * (i + 1);
  if (search->value < value) {
    search->value = value;
    search->index = i;
    atomicMax(&search->best, value);
  }
}

int main() {
  Search search = {}, *d_search;
  cudaMalloc(&d_search, sizeof(Search));
  cudaMemcpy(d_search, &search, sizeof(Search), cudaMemcpyHostToDevice);
  filter_pair<<<1, 3>>>(d_search);
  cudaMemcpy(&search, d_search, sizeof(Search), cudaMemcpyDeviceToHost);
  cudaFree(d_search);
  printf("value %d, index %d, best %d\n", search.value, search.index, search.best);
}
