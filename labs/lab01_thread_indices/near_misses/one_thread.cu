// fails: too-slow
// The CPU's loop, run by one of the GPU's threads.
__global__ void add_arrays(const int* a, const int* b, int* sum, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
}
