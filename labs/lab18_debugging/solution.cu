// Lab 18: debugging, solved.
#include <cstdio>
#include <cstring>
#include <vector>

#include "grain.cuh"

// Each block writes the running totals of its own part of `in`: out[i] is the sum of the values
// from the block's first to in[i]. The launch has at least n threads, in blocks of any size.
__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tile[1024];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  tile[t] = i < n ? in[i] : 0;
  for (int d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    int left = t >= d ? tile[t - d] : 0;
    __syncthreads();
    tile[t] += left;
  }
  if (i < n) out[i] = tile[t];
}

// `image` has `count` pixels, each of three words: red, green and blue. Stirs every word as its
// colour asks. The launch has at least 3 * count threads, and a block has a multiple of 96.
__global__ void add_grain(unsigned* image, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // Three warps share 32 pixels, and each takes one colour of them.
  int warp = i / 32;
  int pixel = warp / 3 * 32 + i % 32, colour = warp % 3;
  if (pixel >= count) return;
  unsigned* word = &image[3 * pixel + colour];
  if (colour == 0) {
    *word = stir_red(*word, rounds);
  } else if (colour == 1) {
    *word = stir_green(*word, rounds);
  } else {
    *word = stir_blue(*word, rounds);
  }
}

// With every value 1, the totals of a block count 1, 2, 3, ...
bool try_totals() {
  const int n = 192, threads = 96;
  std::vector<int> in(n, 1), out(n);
  int *d_in, *d_out;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_out, n * sizeof(int));
  cudaMemcpy(d_in, in.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  running_totals<<<n / threads, threads>>>(d_in, d_out, n);
  cudaMemcpy(out.data(), d_out, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);

  int wrong = 0;
  for (int i = 0; i < n; ++i) {
    if (out[i] == i % threads + 1 || ++wrong > 1) continue;
    printf("out[%d]: expected %d, actual %d\n", i, i % threads + 1, out[i]);
  }
  printf("%d of %d totals are wrong\n", wrong, n);
  return wrong == 0;
}

void try_grain() {
  const int count = 2048, threads = 192;
  std::vector<unsigned> image(3 * count);
  for (int i = 0; i < 3 * count; ++i) image[i] = i;
  unsigned* d_image;
  cudaMalloc(&d_image, 3 * count * sizeof(unsigned));
  cudaMemcpy(d_image, image.data(), 3 * count * sizeof(unsigned), cudaMemcpyHostToDevice);
  add_grain<<<3 * count / threads, threads>>>(d_image, count, 64);
  cudaMemcpy(image.data(), d_image, 3 * count * sizeof(unsigned), cudaMemcpyDeviceToHost);
  cudaFree(d_image);

  unsigned checksum = 0;
  for (unsigned word : image) checksum = checksum * 31 + word;
  printf("the image's checksum is %08x; your change must keep it\n", checksum);
}

// Give `totals` or `grain` as an argument to try that kernel alone.
int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  bool right = true;
  if (wanted("totals")) right = try_totals();
  if (wanted("grain")) try_grain();
  return right ? 0 : 1;
}
