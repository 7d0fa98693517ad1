// fails: out-of-bounds
// The results are right, but spare threads read past the end of the index array.
__global__ void gather(const int* in, const int* index, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int place = index[i];
  if (i < n) out[i] = in[place];
}

__global__ void scatter(const int* in, const int* index, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int place = index[i];
  if (i < n) out[place] = in[i];
}
