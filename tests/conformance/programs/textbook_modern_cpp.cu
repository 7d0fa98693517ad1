// A course in modern C++: owning pointers, ranges for grid strides, lambdas, variadic launches,
// constexpr tables, and a base class that puts objects in managed memory.
// nvcc needs --extended-lambda --expt-relaxed-constexpr.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

template <class T>
struct ManagedAllocator {
  using value_type = T;
  ManagedAllocator() = default;
  template <class U>
  ManagedAllocator(const ManagedAllocator<U>&) {}
  T* allocate(std::size_t n) {
    T* p = nullptr;
    must(cudaMallocManaged(&p, n * sizeof(T)));
    return p;
  }
  void deallocate(T* p, std::size_t) noexcept { cudaFree(p); }
  bool operator==(const ManagedAllocator&) const { return true; }
  bool operator!=(const ManagedAllocator&) const { return false; }
};
template <class T>
using managed_vector = std::vector<T, ManagedAllocator<T>>;

struct Managed {
  void* operator new(std::size_t bytes) { return ManagedAllocator<char>().allocate(bytes); }
  void operator delete(void* p) { cudaFree(p); }
};

class grid_stride {
  struct iterator {
    int i;
    __device__ int operator*() const { return i; }
    __device__ void operator++() { i += gridDim.x * blockDim.x; }
    __device__ bool operator!=(iterator end) const { return i < end.i; }
  };
  int n_;

 public:
  __device__ explicit grid_stride(int n) : n_{n} {}
  __device__ iterator begin() const { return {int(blockIdx.x * blockDim.x + threadIdx.x)}; }
  __device__ iterator end() const { return {n_}; }
};

template <class F, class... Args>
__global__ void for_each(int n, F f, Args... args) {
  for (auto i : grid_stride(n)) f(i, args...);
}

template <class... Args>
void launch(int n, Args&&... args) {
  for_each<<<2, 32>>>(n, std::forward<Args>(args)...);
  must(cudaGetLastError());
  must(cudaDeviceSynchronize());
}

constexpr auto factorials() {
  std::array<std::uint32_t, 8> table{1};
  for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * i;
  return table;
}
__constant__ std::array<std::uint32_t, 8> kFactorials = factorials();

template <class T>
__host__ __device__ constexpr auto halve(T x) {
  if constexpr (std::is_integral_v<T>)
    return x >> 1;
  else
    return x / 2;
}
template <class... T>
__device__ auto sum_of(T... values) {
  return (values + ...);
}
__device__ std::tuple<int, int, bool> divide(int a, int b) { return {a / b, a % b, a % b == 0}; }
__device__ std::optional<int> root_of(int x) {
  const int root = std::lround(std::sqrt(x));
  return root * root == x ? std::optional<int>(root) : std::nullopt;
}

enum class Mode : std::uint8_t { Scale, Shift };
struct Filter : Managed {
  static inline constexpr int kTaps = 3;
  std::array<double, kTaps> taps{0.25, 0.5, 0.25};
  Mode mode = Mode::Shift;
  void apply(managed_vector<double>& out) const {
    launch(out.size(), [*this, data = out.data()] __device__(int i) {
      for (const auto& tap : taps) data[i] += mode == Mode::Scale ? tap * i : tap + i;
    });
  }
};
__global__ void retune(Filter& filter) {
  filter.mode = Mode::Scale, filter.taps.back() = halve(3.0);
}

template <class V>
void print(std::string_view name, const V& v) {
  std::cout << name << ": " << v[7] << ' ' << v[81] << ' '
            << std::accumulate(v.begin(), v.end(), 0.0) << '\n';
}

int main() try {
  constexpr int n = 100;
  managed_vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), -20);
  launch(
      n,
      [] __host__ __device__(int i, int* v, std::pair<short, long> limits) {
        v[i] = std::clamp<long>(std::abs(v[i]) * 3, limits.first, limits.second) +
               std::max({i, 50, halve(v[i])});
      },
      numbers.data(), std::pair<short, long>{5, 200});
  print("clamped", numbers);

  launch(n, [v = numbers.data()] __device__(int i) {
    auto [quotient, remainder, exact] = divide(v[i], 7);
    auto twice = [&](auto x) { return std::plus<>{}(x, x); };
    constexpr std::string_view word = "warp";
    v[i] = sum_of(quotient, twice(remainder), exact, kFactorials[i % 8], word[i % word.size()]) +
           root_of(i).value_or(-1);
  });
  print("mixed", numbers);

  managed_vector<double> signal(n);
  auto filter = std::make_unique<Filter>();
  filter->apply(signal);
  retune<<<1, 1>>>(*filter);
  must(cudaDeviceSynchronize());
  filter->apply(signal);
  print("filtered", signal);

  float* raw = nullptr;
  must(cudaMalloc(&raw, n * sizeof(float)));
  std::unique_ptr<float[], decltype(&cudaFree)> owned(raw, cudaFree);
  launch(n, [=] __device__(int i) {
    const float x = i % 9 ? std::hypot(3.f * i, 4.f * i) : std::numeric_limits<float>::quiet_NaN();
    raw[i] = std::isnan(x) ? -1 : std::min(std::round(x), std::numeric_limits<float>::infinity());
  });
  std::array<float, n> lengths;
  must(cudaMemcpy(lengths.data(), owned.get(), sizeof lengths, cudaMemcpyDeviceToHost));
  print("lengths", lengths);
  must(cudaSetDevice(99));
} catch (const std::exception& error) {
  std::cout << "caught " << error.what() << '\n';
}
