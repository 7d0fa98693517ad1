// An RAII buffer grows by copying its whole old capacity, written or not, and takes a functor.
#include <cstdio>
#include <vector>

template <typename T>
class Buffer {
 public:
  explicit Buffer(int n) : size_(n) { cudaMalloc(&data_, n * sizeof(T)); }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }
  T* data() { return data_; }
  void grow() {
    T* bigger;
    cudaMalloc(&bigger, 2 * size_ * sizeof(T));
    cudaMemcpy(bigger, data_, size_ * sizeof(T), cudaMemcpyDeviceToDevice);
    cudaFree(data_);
    data_ = bigger;
    size_ *= 2;
  }
  std::vector<T> download(int n) const {
    std::vector<T> h(n);
    cudaMemcpy(h.data(), data_, n * sizeof(T), cudaMemcpyDeviceToHost);
    return h;
  }

 private:
  T* data_;
  int size_;
};

struct Triple {
  __device__ long operator()(int i) const { return 3L * i; }
};

template <typename T, typename F>
__global__ void generate(T* out, int first, F f) {
  out[first + threadIdx.x] = f(first + threadIdx.x);
}

int main() {
  Buffer<long> b(64);
  generate<<<1, 50>>>(b.data(), 0, Triple());
  b.grow();
  generate<<<1, 50>>>(b.data(), 50, Triple());
  std::vector<long> h = b.download(100);
  int wrong = 0;
  for (int i = 0; i < 100; i++) wrong += h[i] != 3L * i;
  if (cudaGetLastError() != cudaSuccess) {
    printf("a CUDA call failed\n");
    return 1;
  }
  if (wrong) {
    printf("%d wrong results\n", wrong);
    return 1;
  }
  printf("ok\n");
  return 0;
}
