// fails: changed-input
// The index array serves as scratch space, so it is of no use to the next launch.
__global__ void gather(const int* in, int* index, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  index[i] = in[index[i]];
  out[i] = index[i];
}

__global__ void scatter(const int* in, const int* index, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[index[i]] = in[i];
}
