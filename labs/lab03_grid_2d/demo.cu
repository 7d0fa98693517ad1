// A 2D grid laid over a row-major matrix, and why it matters which way round.
//
// Give `tiles` or `coalescing` as an argument to run that part alone.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

// Writes a letter for each block: A for block (0, 0), B for block (1, 0), and so on.
__global__ void sign(char* matrix, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) {
    matrix[row * columns + column] = 'A' + blockIdx.y * gridDim.x + blockIdx.x;
  }
}

// These two need no guard: their blocks divide the square matrix exactly.
__global__ void x_is_column(int* matrix, int side) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  matrix[row * side + column] += 1;
}

__global__ void x_is_row(int* matrix, int side) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  matrix[row * side + column] += 1;
}

void show_tiles() {
  const int rows = 5, columns = 10;
  char matrix[rows][columns] = {};
  char* d_matrix;
  cudaMalloc(&d_matrix, sizeof(matrix));
  sign<<<dim3(3, 3), dim3(4, 2)>>>(d_matrix, rows, columns);
  cudaMemcpy(matrix, d_matrix, sizeof(matrix), cudaMemcpyDeviceToHost);
  cudaFree(d_matrix);

  printf("5 rows of 10 columns, <<<dim3(3, 3), dim3(4, 2)>>>: the block of each element\n");
  for (const auto& row : matrix) {
    for (char block : row) printf("  %c", block);
    printf("\n");
  }
  printf("The same matrix as it lies in memory\n ");
  for (const auto& row : matrix) printf(" %.*s", columns, row);
  printf("\n\n");
}

// Returns the microseconds that the kernel takes to add 1 to a matrix of zeros.
float time_kernel(void (*kernel)(int*, int)) {
  const int side = 1024;
  const dim3 threads(32, 8);
  std::vector<int> matrix(side * side);
  const size_t bytes = matrix.size() * sizeof(int);
  int* d_matrix;
  cudaMalloc(&d_matrix, bytes);
  cudaMemset(d_matrix, 0, bytes);
  // A real GPU loads a kernel when it is first used. Asking about it keeps that out of the timing.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  kernel<<<dim3(side / threads.x, side / threads.y), threads>>>(d_matrix, side);
  cudaEventRecord(stop);
  cudaMemcpy(matrix.data(), d_matrix, bytes, cudaMemcpyDeviceToHost);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(d_matrix);

  if (std::count(matrix.begin(), matrix.end(), 1) != side * side) printf("wrong result!\n");
  return 1000 * milliseconds;
}

void show_coalescing() {
  const char* titles[] = {"x is the column", "x is the row"};
  const float times[] = {time_kernel(x_is_column), time_kernel(x_is_row)};
  const float longest = std::max(times[0], times[1]);

  printf("Adding 1 to a 1024 x 1024 matrix with blocks of 32 x 8, in microseconds\n");
  for (int k = 0; k < 2; ++k) {
    const std::string bar(1 + int(39 * times[k] / longest), '#');
    printf("  %-16s %6.1f %s\n", titles[k], times[k], bar.c_str());
  }
  printf("\n");
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("tiles")) show_tiles();
  if (wanted("coalescing")) show_coalescing();
}
