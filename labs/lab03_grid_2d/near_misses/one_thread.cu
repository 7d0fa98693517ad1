// fails: too-slow
// One thread walks the whole matrix.
__global__ void add_one(int* matrix, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row != 0 || column != 0) return;
  for (int i = 0; i < rows * columns; ++i) matrix[i] += 1;
}
