// fails: out-of-bounds
// Tests only the first index of each batch.
__global__ void scale(const int* in, int* out, int factor, int n) {
  int stride = gridDim.x * blockDim.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i < n; i += 4 * stride) {
    int a = in[i];
    int b = in[i + stride];
    int c = in[i + 2 * stride];
    int d = in[i + 3 * stride];
    out[i] = factor * a;
    out[i + stride] = factor * b;
    out[i + 2 * stride] = factor * c;
    out[i + 3 * stride] = factor * d;
  }
}
