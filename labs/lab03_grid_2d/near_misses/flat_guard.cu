// fails: race
// No thread leaves the array, but the spare ones of each row land in the next row.
__global__ void add_one(int* matrix, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int i = row * columns + column;
  if (i < rows * columns) matrix[i] += 1;
}
