// An index array can say where each value comes from (gather) or where it goes (scatter).
//
// Give `distinct` or `duplicates` as an argument to run that part alone.
#include <cstdio>
#include <cstring>

const int n = 6;

// Each letter has a block of its own, so that the six threads run independently.
__global__ void gather(const char* in, const int* index, char* out) {
  int i = blockIdx.x;
  out[i] = in[index[i]];
}

__global__ void scatter(const char* in, const int* index, char* out) {
  int i = blockIdx.x;
  out[index[i]] = in[i];
}

void print_letters(const char* title, const char* d_letters) {
  char letters[n] = {};
  cudaMemcpy(letters, d_letters, n, cudaMemcpyDeviceToHost);
  printf("  %-8s", title);
  for (char letter : letters) printf(" %c", letter);
  printf("\n");
}

void show(const char* title, const int (&index)[n]) {
  char *d_in, *d_gathered, *d_scattered;
  int* d_index;
  cudaMalloc(&d_in, n);
  cudaMalloc(&d_gathered, n);
  cudaMalloc(&d_scattered, n);
  cudaMalloc(&d_index, sizeof(index));
  cudaMemcpy(d_in, "ABCDEF", n, cudaMemcpyHostToDevice);
  cudaMemcpy(d_index, index, sizeof(index), cudaMemcpyHostToDevice);
  // A dot that survives marks an element that no thread wrote.
  cudaMemset(d_gathered, '.', n);
  cudaMemset(d_scattered, '.', n);

  gather<<<n, 1>>>(d_in, d_index, d_gathered);
  scatter<<<n, 1>>>(d_in, d_index, d_scattered);

  printf("%s\n", title);
  print_letters("in", d_in);
  printf("  %-8s", "index");
  for (int place : index) printf(" %d", place);
  printf("\n");
  print_letters("gather", d_gathered);
  print_letters("scatter", d_scattered);
  printf("\n");

  cudaFree(d_in);
  cudaFree(d_gathered);
  cudaFree(d_scattered);
  cudaFree(d_index);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("distinct")) show("Every index once", {2, 0, 5, 1, 3, 4});
  if (wanted("duplicates")) show("Index 2 three times", {2, 0, 2, 1, 2, 4});
}
