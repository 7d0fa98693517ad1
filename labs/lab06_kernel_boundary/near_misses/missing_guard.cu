// fails: out-of-bounds
// The guard was left behind in the first kernel.
__global__ void first_step(int* data, int* scratch, int shift, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) scratch[i] = data[i];
}

__global__ void second_step(int* data, int* scratch, int shift, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = scratch[(i + shift) % n];
}
