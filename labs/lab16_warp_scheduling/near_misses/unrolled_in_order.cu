// fails: too-slow
// Four elements a round, but each value is used before the next is asked for.
__global__ void scale(const int* in, int* out, int factor, int n) {
  int stride = gridDim.x * blockDim.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i + 3 * stride < n; i += 4 * stride) {
    out[i] = factor * in[i];
    out[i + stride] = factor * in[i + stride];
    out[i + 2 * stride] = factor * in[i + 2 * stride];
    out[i + 3 * stride] = factor * in[i + 3 * stride];
  }
  for (; i < n; i += stride) out[i] = factor * in[i];
}
