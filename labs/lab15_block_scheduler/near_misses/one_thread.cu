// fails: too-slow
// Eight blocks fit, but one thread does everything.
const int kWindow = 64;

__global__ void window_sums(const int* values, int* sums, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  int sum = 0;
  for (int i = n - 1; i >= 0; --i) {
    sum += values[i] - (i + kWindow < n ? values[i + kWindow] : 0);
    sums[i] = sum;
  }
}
