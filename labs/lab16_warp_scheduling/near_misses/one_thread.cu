// fails: too-slow
// One thread does everything.
__global__ void scale(const int* in, int* out, int factor, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  for (int i = 0; i < n; ++i) out[i] = factor * in[i];
}
