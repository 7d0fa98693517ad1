// fails: too-slow
// The gather is parallel; the scatter is left to one thread.
__global__ void gather(const int* in, const int* index, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[index[i]];
}

__global__ void scatter(const int* in, const int* index, int* out, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  for (int i = 0; i < n; ++i) out[index[i]] = in[i];
}
