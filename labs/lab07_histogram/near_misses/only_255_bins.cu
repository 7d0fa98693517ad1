// fails: wrong-result
// There are 256 levels from 0 to 255; white is left out.
__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && pixels[i] < 255) atomicAdd(&bins[pixels[i]], 1);
}
