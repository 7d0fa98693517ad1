// Lab 8's challenge: two workers, and the exercise's queue before its repair.
#include <cstdio>

const unsigned kSlots = 4, kTasks = 3;

// The tasks A, B and C wait in slots 0 to 2. Slot 3 holds an old one.
struct Queue {
  unsigned claimed, head;
  int runs[kSlots];
};

__global__ void take_tasks(Queue* queue) {
  while (true) {
    unsigned ticket = queue->claimed;
    queue->claimed = ticket + 1;
    if (ticket >= kTasks) return;

    unsigned slot = queue->head;
    queue->head = (slot + 1) % kSlots;
    atomicAdd(&queue->runs[slot], 1);
  }
}

int main() {
  Queue queue = {}, *d_queue;
  cudaMalloc(&d_queue, sizeof(Queue));
  cudaMemcpy(d_queue, &queue, sizeof(Queue), cudaMemcpyHostToDevice);
  take_tasks<<<1, 2>>>(d_queue);
  cudaMemcpy(&queue, d_queue, sizeof(Queue), cudaMemcpyDeviceToHost);
  cudaFree(d_queue);
  printf("runs: A %d, B %d, C %d, the old task %d; head %u\n", queue.runs[0], queue.runs[1],
         queue.runs[2], queue.runs[3], queue.head);
}
