// The smallest and the largest value of an array, kept in one word each: right, but slow.
//
// Give `plain`, `atomic` or `cost` as an argument to run that part alone.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

// Every launch here has one thread per value. range[0] is the minimum, range[1] the maximum.
__global__ void range_plain(const int* values, int* range) {
  int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  if (value < range[0]) range[0] = value;
  if (value > range[1]) range[1] = value;
}

__global__ void range_atomic(const int* values, int* range) {
  int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  atomicMin(&range[0], value);
  atomicMax(&range[1], value);
}

__global__ void max_one_word(const int* values, int* words) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMax(&words[0], values[i]);
}

// Of no use as a maximum, but it makes just as many atomics.
__global__ void max_own_word(const int* values, int* words) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMax(&words[i], values[i]);
}

using Kernel = void (*)(const int*, int*);

// Values between minus and plus a million.
std::vector<int> make_values(int n) {
  std::vector<int> values(n);
  unsigned noise = 1;
  for (int& value : values) {
    noise = noise * 1664525 + 1013904223;
    value = int((noise >> 8) % 2000001) - 1000000;
  }
  return values;
}

int* to_device(const std::vector<int>& values) {
  int* array;
  cudaMalloc(&array, values.size() * sizeof(int));
  cudaMemcpy(array, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice);
  return array;
}

void show_range(const char* title, Kernel kernel) {
  const int n = 16384;
  const std::vector<int> values = make_values(n);
  int *d_values = to_device(values), *d_range = to_device({INT_MAX, INT_MIN});
  kernel<<<n / 256, 256>>>(d_values, d_range);
  int range[2] = {};
  cudaMemcpy(range, d_range, sizeof(range), cudaMemcpyDeviceToHost);
  cudaFree(d_values);
  cudaFree(d_range);

  const auto expected = std::minmax_element(values.begin(), values.end());
  printf("%s\n", title);
  printf("  minimum: expected %8d, actual %8d\n", *expected.first, range[0]);
  printf("  maximum: expected %8d, actual %8d\n\n", *expected.second, range[1]);
}

float microseconds(Kernel kernel, int n) {
  int *d_values = to_device(make_values(n)), *d_words = to_device(std::vector<int>(n, INT_MIN));
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  kernel<<<1, 32>>>(d_values, d_words);  // Keeps start-up costs out of the time.
  cudaEventRecord(start);
  kernel<<<n / 256, 256>>>(d_values, d_words);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(d_values);
  cudaFree(d_words);
  return 1000 * milliseconds;
}

void show_cost() {
  struct Row {
    const char* target;
    int n;
    float time;
  };
  std::vector<Row> rows;
  for (int n : {1 << 17, 1 << 18, 1 << 19}) {
    rows.push_back({"one word", n, microseconds(max_one_word, n)});
  }
  rows.push_back({"a word each", 1 << 19, microseconds(max_own_word, 1 << 19)});

  float longest = 0;
  for (const Row& row : rows) longest = std::max(longest, row.time);
  printf("  %-12s %8s %13s\n", "atomicMax on", "threads", "microseconds");
  for (const Row& row : rows) {
    const std::string bar(1 + int(39 * row.time / longest), '#');
    printf("  %-12s %8d %13.1f %s\n", row.target, row.n, row.time, bar.c_str());
  }
  printf("\n");
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };

  if (wanted("plain")) show_range("Compare, then write", range_plain);
  if (wanted("atomic")) show_range("atomicMin and atomicMax", range_atomic);
  if (wanted("cost")) show_cost();
}
