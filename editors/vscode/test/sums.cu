// What the adapter's tests debug. They find a line by the word in its comment.
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Pair {
  int low, high;
};

__device__ int table[3000];

__device__ int twice(int value) {
  int doubled = 2 * value;  // twice
  return doubled;
}

__global__ void fill(int* out) {
  int t = threadIdx.x;  // first
  Pair pair = {t, t + 100};
  // blank
  int block = twice(t);  // call
  table[t] = block;      // store
  out[t] = pair.high;    // last
}

__global__ void race(int* out) {
  out[0] = out[0] + 1;  // race
}

__global__ void spin(int* out, int rounds) {
  for (int i = 0; i < rounds; i++) {
    out[0] = i;  // spin
  }
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";  // host
  int* out;
  cudaMalloc(&out, 64 * sizeof(int));
  cudaMemset(out, 0, 64 * sizeof(int));
  if (!strcmp(mode, "echo")) {
    for (int i = 2; i < argc; i++) printf("[%s]", argv[i]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
    fprintf(stderr, "bad \xff byte\n");
    return 3;
  }
  if (!strcmp(mode, "flood")) {
    for (int i = 0; i < 100000; i++) printf("\u20ac");
  }
  printf("before\n");
  if (!strcmp(mode, "race")) {
    race<<<2, 1>>>(out);
  } else if (!strcmp(mode, "spin")) {
    fflush(stdout);
    do spin<<<1, 1>>>(out, atoi(argv[2]));
    while (cudaDeviceSynchronize() == cudaSuccess);
  } else {
    fill<<<1, 64>>>(out);
  }
  cudaDeviceSynchronize();
  printf("after\n");
}
