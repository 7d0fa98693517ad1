// fails: too-slow
// No two threads share a bin, but each of them has to read the whole image.
__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int level = i; level < 256; level += gridDim.x * blockDim.x) {
    int count = 0;
    for (int k = 0; k < n; ++k) count += pixels[k] == level;
    bins[level] = count;
  }
}
