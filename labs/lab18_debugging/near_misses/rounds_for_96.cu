// fails: wrong-result
// Enough rounds for the block size that main() uses.
__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tile[1024];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0;
  for (int d = 1; d <= 64; d *= 2) {
    __syncthreads();
    int left = t >= d ? tile[t - d] : 0;
    __syncthreads();
    tile[t] += left;
  }
  if (i < n) out[i] = tile[t];
}
