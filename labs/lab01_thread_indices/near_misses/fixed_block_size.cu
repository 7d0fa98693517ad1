// fails: wrong-result
// Right by luck, as long as blocks have 256 threads.
__global__ void add_arrays(const int* a, const int* b, int* sum, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}
