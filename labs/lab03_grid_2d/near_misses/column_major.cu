// fails: requirement
// Every element is reached once, but the threads of a warp are far apart in memory.
__global__ void add_one(int* matrix, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) matrix[column * rows + row] += 1;
}
