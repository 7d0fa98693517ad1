// A correct program, short enough that its whole timeline is a few events.
__global__ void number(int* out) { out[threadIdx.x] = threadIdx.x; }

int main() {
  int* out;
  cudaMalloc(&out, 32 * sizeof(int));
  number<<<1, 32>>>(out);
  return cudaDeviceSynchronize();
}
