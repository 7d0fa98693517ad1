// Two programs in which every access is atomic, and which are wrong all the same.
//
// Give `lowest`, `hand-off`, `lowest-fixed` or `hand-off-fixed` as an argument to run that part
// alone.
#include <cstdio>
#include <cstring>

// Block 0 offers the price 30, and block 1 the price 20.
__global__ void lowest_in_two_steps(int* lowest) {
  int price = 30 - 10 * blockIdx.x;
  if (price < atomicAdd(lowest, 0)) atomicExch(lowest, price);
}

__global__ void lowest_in_one_step(int* lowest) { atomicMin(lowest, 30 - 10 * blockIdx.x); }

// Block 0 sends 42, and block 1 waits for it.
template <bool kFenced>
__global__ void hand_off(int* mail, int* ready, int* received) {
  if (blockIdx.x == 0) {
    atomicExch(mail, 42);
    if (kFenced) __threadfence();
    atomicExch(ready, 1);
  } else {
    while (atomicAdd(ready, 0) == 0) {
    }
    if (kFenced) __threadfence();
    *received = atomicAdd(mail, 0);
  }
}

int* to_device(int value) {
  int* word;
  cudaMalloc(&word, sizeof(int));
  cudaMemcpy(word, &value, sizeof(int), cudaMemcpyHostToDevice);
  return word;
}

int from_device(int* word) {
  int value = 0;
  cudaMemcpy(&value, word, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(word);
  return value;
}

template <class Kernel>
void show_lowest(const char* title, Kernel kernel) {
  int* lowest = to_device(99);
  kernel<<<2, 1>>>(lowest);
  printf("%s: the lowest of 30 and 20 is %d\n", title, from_device(lowest));
}

template <class Kernel>
void show_hand_off(const char* title, Kernel kernel) {
  int *mail = to_device(0), *ready = to_device(0), *received = to_device(0);
  kernel<<<2, 1>>>(mail, ready, received);
  printf("%s: sent 42, received %d\n", title, from_device(received));
  cudaFree(mail);
  cudaFree(ready);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  if (wanted("lowest")) show_lowest("Test, then exchange", lowest_in_two_steps);
  if (wanted("lowest-fixed")) show_lowest("atomicMin", lowest_in_one_step);
  if (wanted("hand-off")) show_hand_off("No fences", hand_off<false>);
  if (wanted("hand-off-fixed")) show_hand_off("Fences", hand_off<true>);
}
