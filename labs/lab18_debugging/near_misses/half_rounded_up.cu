// fails: wrong-result
// Rounds the half up, which mends a block of 3 and not one of 96.
__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tile[1024];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0;
  for (int d = 1; d <= (blockDim.x + 1) / 2; d *= 2) {
    __syncthreads();
    int left = t >= d ? tile[t - d] : 0;
    __syncthreads();
    tile[t] += left;
  }
  if (i < n) out[i] = tile[t];
}
