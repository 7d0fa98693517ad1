// fails: race
// Often right by luck, but a fence waits for no other thread.
__global__ void first_step(int* data, int* scratch, int shift, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) scratch[i] = data[i];
  __threadfence();
  __syncthreads();
  if (i < n) data[i] = scratch[(i + shift) % n];
}

__global__ void second_step(int* data, int* scratch, int shift, int n) {}
