// fails: out-of-bounds
// Element n is the first one past the end.
__global__ void add_arrays(const int* a, const int* b, int* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) sum[i] = a[i] + b[i];
}
