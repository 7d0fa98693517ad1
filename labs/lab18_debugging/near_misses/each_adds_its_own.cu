// fails: too-slow
// Gives up on the loop: every thread adds all the values before its own.
__global__ void running_totals(const int* in, int* out, int n) {
  int first = blockIdx.x * blockDim.x, i = first + threadIdx.x, total = 0;
  if (i >= n) return;
  for (int k = first; k <= i; ++k) total += in[k];
  out[i] = total;
}
