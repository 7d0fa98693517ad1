// A counter hands out tickets, and tickets hand out work.
//
// Give `tickets`, `wrap` or `balance` as an argument to run that part alone.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <string>

__global__ void draw_plain(unsigned* next, unsigned* tickets) {
  unsigned ticket = *next;
  *next = ticket + 1;
  tickets[threadIdx.x] = ticket;
}

__global__ void draw_atomic(unsigned* next, unsigned* tickets, unsigned limit) {
  tickets[threadIdx.x] = atomicInc(next, limit);
}

const int workers = 4, tasks = 32;

// Every fourth task is ten times as long as the others. Returns the task's length.
__device__ int run_task(unsigned task) {
  const int length = task % 4 == 0 ? 10 : 1;
  const long long end = clock64() + 2000 * length;
  while (clock64() < end) {
  }
  return length;
}

// Each worker is a block of one thread. `load` gets the total length of its tasks.
__global__ void take_turns(int* load) {
  for (unsigned task = blockIdx.x; task < tasks; task += workers) {
    load[blockIdx.x] += run_task(task);
  }
}

__global__ void take_tickets(int* load, unsigned* next) {
  while (true) {
    unsigned task = atomicInc(next, UINT_MAX);
    if (task >= tasks) return;
    load[blockIdx.x] += run_task(task);
  }
}

template <class T>
T* new_zeros(int count) {
  T* array;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  return array;
}

void show_tickets(const char* title, bool atomic, unsigned limit = UINT_MAX) {
  const int threads = 10;
  unsigned *d_next = new_zeros<unsigned>(1), *d_tickets = new_zeros<unsigned>(threads);
  if (atomic) {
    draw_atomic<<<1, threads>>>(d_next, d_tickets, limit);
  } else {
    draw_plain<<<1, threads>>>(d_next, d_tickets);
  }
  unsigned tickets[threads] = {};
  cudaMemcpy(tickets, d_tickets, sizeof(tickets), cudaMemcpyDeviceToHost);
  cudaFree(d_next);
  cudaFree(d_tickets);

  printf("  %-27s", title);
  for (unsigned ticket : tickets) printf(" %u", ticket);
  printf("\n");
}

void show_balance(const char* title, bool queue) {
  int* d_load = new_zeros<int>(workers);
  unsigned* d_next = new_zeros<unsigned>(1);
  if (queue) {
    take_tickets<<<workers, 1>>>(d_load, d_next);
  } else {
    take_turns<<<workers, 1>>>(d_load);
  }
  int load[workers] = {};
  cudaMemcpy(load, d_load, sizeof(load), cudaMemcpyDeviceToHost);
  cudaFree(d_load);
  cudaFree(d_next);

  printf("%s: done after %d units of work\n", title, *std::max_element(load, load + workers));
  for (int worker = 0; worker < workers; ++worker) {
    const std::string bar(load[worker] / 2, '#');
    printf("  worker %d %3d %s\n", worker, load[worker], bar.c_str());
  }
  printf("\n");
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("tickets")) {
    printf("Ten threads draw a ticket each\n");
    show_tickets("t = *next; *next = t + 1;", false);
    show_tickets("atomicInc(next, UINT_MAX)", true);
    printf("\n");
  }
  if (wanted("wrap")) {
    printf("Ten threads take a slot in a ring of 4\n");
    show_tickets("atomicInc(next, 4)", true, 4);
    show_tickets("atomicInc(next, 3)", true, 3);
    printf("\n");
  }
  if (wanted("balance")) {
    show_balance("Worker w takes tasks w, w + 4, ...", false);
    show_balance("A free worker draws a ticket", true);
  }
}
