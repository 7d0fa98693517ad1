// Lab 8's challenge: two workers, and the exercise's queue before its repair.
#include <cstdio>

// The tasks A, B and C wait in slots 0 to 2. Slot 3 holds an old one.
const unsigned kSlots = 4, kTasks = 3;

__device__ unsigned claimed, head;
__device__ int runs[kSlots];

__global__ void take_tasks() {
  while (true) {
    unsigned ticket = claimed;
    claimed = ticket + 1;
    if (ticket >= kTasks) return;

    unsigned slot = head;
    head = (slot + 1) % kSlots;
    atomicAdd(&runs[slot], 1);
  }
}

int main() {
  take_tasks<<<1, 2>>>();
  int ran[kSlots] = {};
  unsigned last_head = 0;
  cudaMemcpyFromSymbol(ran, runs, sizeof(ran));
  cudaMemcpyFromSymbol(&last_head, head, sizeof(last_head));
  printf("runs: A %d, B %d, C %d, the old task %d; head %u\n", ran[0], ran[1], ran[2], ran[3],
         last_head);
}
