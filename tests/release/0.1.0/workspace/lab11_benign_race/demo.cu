// A race that leaves the answer right, and one that looks the same and does not.
//
// Give `two`, `many`, `pair` or `packed` as an argument to run that part alone.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

const int kValues = 1 << 18, kRegions = 1024, kThreads = 256;

__global__ void filter_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  if (regions[i % region_count] < value) {
    regions[i % region_count] = value;
    atomicMax(best, value);
  }
}

struct Pair {
  int value, index;
};

// The same test and store, but each region also notes where its value came from. A warp can be
// held up between any two instructions; `delays` makes that happen to every third block.
__global__ void filter_pairs(const int* values, Pair* pairs, int n, bool delays) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  if (pairs[i % kRegions].value < value) {
    pairs[i % kRegions].value = value;
    if (delays && blockIdx.x % 3 == 0) __nanosleep(2000);
    pairs[i % kRegions].index = i;
  }
}

// With the value in the high half of one word, one atomic compares and stores both.
__global__ void packed_pairs(const int* values, unsigned long long* words, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(&words[i % kRegions], (unsigned long long)values[i] << 32 | i);
}

// An array on the device. No value here is negative, so maxima can start at 0.
template <class T>
struct Array {
  explicit Array(const std::vector<T>& values) : size(values.size()) {
    cudaMalloc(&data, size * sizeof(T));
    cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice);
  }
  ~Array() { cudaFree(data); }
  std::vector<T> read() const {
    std::vector<T> values(size);
    cudaMemcpy(values.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }
  T* data;
  size_t size;
};

void show_two() {
  Array<int> values({100, 200}), regions(std::vector<int>(1)), best(std::vector<int>(1));
  filter_max<<<1, 2>>>(values.data, regions.data, best.data, 2, 1);
  printf("Two threads bring 100 and 200 to one region\n");
  printf("  the region ends at %d, the global maximum at %d\n\n", regions.read()[0],
         best.read()[0]);
}

void show_many(const std::vector<int>& numbers) {
  Array<int> values(numbers), regions(std::vector<int>(kRegions, 0)), best(std::vector<int>(1));
  filter_max<<<kValues / kThreads, kThreads>>>(values.data, regions.data, best.data, kValues,
                                               kRegions);
  std::vector<int> expected(kRegions), actual = regions.read();
  for (int i = 0; i < kValues; ++i) {
    expected[i % kRegions] = std::max(expected[i % kRegions], numbers[i]);
  }
  int too_low = 0;
  for (int r = 0; r < kRegions; ++r) too_low += actual[r] < expected[r];
  printf("%d threads, %d regions\n", kValues, kRegions);
  printf("  regions that end too low: %d\n", too_low);
  printf("  global maximum: expected %d, actual %d\n\n",
         *std::max_element(numbers.begin(), numbers.end()), best.read()[0]);
}

void count_torn(const char* title, const std::vector<Pair>& pairs,
                const std::vector<int>& numbers) {
  printf("%s\n", title);
  int torn = 0;
  for (const Pair& pair : pairs) {
    if (numbers[pair.index] != pair.value && ++torn == 1) {
      printf("  one region says values[%d] is %d, but it is %d\n", pair.index, pair.value,
             numbers[pair.index]);
    }
  }
  printf("  torn pairs: %d of %d\n\n", torn, kRegions);
}

void show_pair(const char* title, const std::vector<int>& numbers, bool delays) {
  Array<int> values(numbers);
  Array<Pair> pairs(std::vector<Pair>(kRegions, Pair{0, 0}));
  filter_pairs<<<kValues / kThreads, kThreads>>>(values.data, pairs.data, kValues, delays);
  count_torn(title, pairs.read(), numbers);
}

void show_packed(const std::vector<int>& numbers) {
  Array<int> values(numbers);
  Array<unsigned long long> words(std::vector<unsigned long long>(kRegions, 0));
  packed_pairs<<<kValues / kThreads, kThreads>>>(values.data, words.data, kValues);
  std::vector<Pair> pairs;
  for (unsigned long long word : words.read()) pairs.push_back({int(word >> 32), int(word)});
  count_torn("A value and its index, in one 64-bit atomicMax", pairs, numbers);
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  std::vector<int> numbers(kValues);
  std::mt19937 random(1);
  for (int& number : numbers) number = random() % 1000000;

  if (wanted("two")) show_two();
  if (wanted("many")) show_many(numbers);
  if (wanted("pair")) {
    show_pair("A value and its index, in two plain stores", numbers, false);
    show_pair("The same, with some warps held up between the two", numbers, true);
  }
  if (wanted("packed")) show_packed(numbers);
}
