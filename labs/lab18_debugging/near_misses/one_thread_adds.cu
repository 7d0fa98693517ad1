// fails: too-slow
// Gives up on the loop: thread 0 goes through the tile alone.
__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tile[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0;
  __syncthreads();
  if (t == 0) {
    for (int k = 0, total = 0; k < blockDim.x; ++k) tile[k] = total += tile[k];
  }
  __syncthreads();
  if (i < n) out[i] = tile[t];
}
