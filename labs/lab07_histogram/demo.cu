// Counting an image's grey levels with and without atomics, and what atomics do not promise.
//
// Give `plain`, `atomic` or `order` as an argument to run that part alone.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

const int side = 256, levels = 256;

__global__ void count_plain(const unsigned char* pixels, int* bins) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bins[pixels[i]] += 1;
}

__global__ void count_atomic(const unsigned char* pixels, int* bins) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&bins[pixels[i]], 1);
}

// An atomic returns the value it found, which tells each block how many came before it.
__global__ void arrive(int* count, int* order) { order[atomicAdd(count, 1)] = blockIdx.x; }

// A bright moon in a dark sky, with grain.
std::vector<unsigned char> make_image() {
  std::vector<unsigned char> pixels(side * side);
  unsigned noise = 1;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      noise = noise * 1664525 + 1013904223;
      const int distance_squared = (x - 150) * (x - 150) + (y - 100) * (y - 100);
      const int shade = distance_squared < 80 * 80 ? 224 - distance_squared / 100 : y / 3;
      pixels[y * side + x] = shade + (noise >> 27);
    }
  }
  return pixels;
}

void show_histogram(const char* title, void (*kernel)(const unsigned char*, int*)) {
  const std::vector<unsigned char> pixels = make_image();
  int bins[levels] = {}, *d_bins;
  unsigned char* d_pixels;
  cudaMalloc(&d_pixels, pixels.size());
  cudaMalloc(&d_bins, sizeof(bins));
  cudaMemcpy(d_pixels, pixels.data(), pixels.size(), cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof(bins));
  kernel<<<side, side>>>(d_pixels, d_bins);
  cudaMemcpy(bins, d_bins, sizeof(bins), cudaMemcpyDeviceToHost);
  cudaFree(d_pixels);
  cudaFree(d_bins);

  // The chart has a row for every 32 levels.
  const int band = 32, rows = levels / band;
  int expected[rows] = {}, actual[rows] = {}, counted = 0;
  for (unsigned char level : pixels) expected[level / band]++;
  for (int level = 0; level < levels; ++level) actual[level / band] += bins[level];
  const int fullest = *std::max_element(expected, expected + rows);

  printf("%s\n   levels  pixels  counted  (# counted, . lost)\n", title);
  for (int row = 0; row < rows; ++row) {
    std::string bar(40 * actual[row] / fullest, '#');
    bar.resize(40 * expected[row] / fullest, '.');
    printf("  %3d-%3d %7d %8d  %s\n", row * band, (row + 1) * band - 1, expected[row], actual[row],
           bar.c_str());
    counted += actual[row];
  }
  printf("  %7s %7d %8d\n\n", "all", side * side, counted);
}

void show_order() {
  int count = 0, order[3] = {}, *d_count, *d_order;
  cudaMalloc(&d_count, sizeof(count));
  cudaMalloc(&d_order, sizeof(order));
  cudaMemset(d_count, 0, sizeof(count));
  arrive<<<3, 1>>>(d_count, d_order);
  cudaMemcpy(&count, d_count, sizeof(count), cudaMemcpyDeviceToHost);
  cudaMemcpy(order, d_order, sizeof(order), cudaMemcpyDeviceToHost);
  cudaFree(d_count);
  cudaFree(d_order);
  printf("The count is %d; the blocks came in the order %d %d %d\n", count, order[0], order[1],
         order[2]);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("plain")) show_histogram("bins[pixels[i]] += 1;", count_plain);
  if (wanted("atomic")) show_histogram("atomicAdd(&bins[pixels[i]], 1);", count_atomic);
  if (wanted("order")) show_order();
}
