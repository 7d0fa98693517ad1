// Two SMs read one word after a third has changed it from 1 to 2. Do they agree?
// This is an experiment, not a pattern to copy: all three versions race on purpose.
//
// Give `plain`, `volatile` or `fence` as an argument to try that way of reading alone.
#include <cstdio>
#include <cstring>
#include <initializer_list>

enum Way { Plain, Volatile, Fence };

// What one block did: where it ran, and what it read before and after the change.
struct Log {
  int sm, before, after;
};

__device__ int this_sm() {
  int sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  return sm;
}

// Atomics go past L1, so this sees the signal. It gives up in the end rather than hang a GPU.
__device__ void wait_for(int* signal) {
  for (int tries = 0; tries < 1000000 && atomicAdd(signal, 0) == 0; ++tries) {
  }
}

__device__ int read_word(int* word, Way way) {
  if (way == Volatile) return *(volatile int*)word;
  if (way == Fence) __threadfence();
  return *word;
}

// Block 0 reads the word early. Then block 1 changes it. Then blocks 0 and 2 both read it.
__global__ void experiment(int* word, int* has_read, int* has_written, Log* logs, Way way) {
  Log& log = logs[blockIdx.x];
  log.sm = this_sm();
  if (blockIdx.x == 0) {
    // The signal is the value itself, so it cannot leave before the read is done. A fence would do
    // that too, but would also empty the L1 that we want to look at.
    int early = *word;
    atomicExch(has_read, early);
    log.before = early;
  }
  if (blockIdx.x == 1) {
    wait_for(has_read);
    *word = 2;
    __threadfence();
    atomicExch(has_written, 1);
  } else {
    wait_for(has_written);
    log.after = read_word(word, way);
  }
}

int* new_word(int value) {
  int* word;
  cudaMalloc(&word, sizeof(int));
  cudaMemcpy(word, &value, sizeof(int), cudaMemcpyHostToDevice);
  return word;
}

void show(const char* title, Way way) {
  int *word = new_word(1), *has_read = new_word(0), *has_written = new_word(0);
  Log logs[3] = {}, *d_logs;
  cudaMalloc(&d_logs, sizeof(logs));
  cudaMemset(d_logs, 0, sizeof(logs));

  experiment<<<3, 1>>>(word, has_read, has_written, d_logs, way);

  int in_memory = 0;
  cudaMemcpy(&in_memory, word, sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(logs, d_logs, sizeof(logs), cudaMemcpyDeviceToHost);
  printf("%s\n", title);
  printf("  SM %d reads %d\n", logs[0].sm, logs[0].before);
  printf("  SM %d writes %d, and fences\n", logs[1].sm, in_memory);
  for (const Log& log : {logs[2], logs[0]}) {
    printf("  SM %d reads %d%s\n", log.sm, log.after, log.after == in_memory ? "" : "   <- stale");
  }
  printf("\n");

  cudaFree(word);
  cudaFree(has_read);
  cudaFree(has_written);
  cudaFree(d_logs);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("plain")) show("Plain reads", Plain);
  if (wanted("volatile")) show("Volatile reads", Volatile);
  if (wanted("fence")) show("A fence, then plain reads", Fence);
}
