// The kernels that the starter already has right.
struct Line {
  float slope, offset;
};

__global__ void scale(const float* in, const int* order, double* out, Line line) {
  extern __shared__ float staged[];
  int i = threadIdx.y * blockDim.x + threadIdx.x;
  staged[i] = in[i];
  __syncthreads();
  out[i] = line.slope * staged[order[i]] + line.offset;
}

__global__ void mark_seen(int* seen) { seen[0] = threadIdx.x; }
__global__ void mark_other(int* other) { other[0] = threadIdx.x; }
