// fails: too-slow
// No race and the right sum, because one thread does everything.
__global__ void add_all(const int* values, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i != 0) return;
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += values[k];
  total[0] += sum;
}
