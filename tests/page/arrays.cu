// Launches for the tests of the Arrays view.
#include <vector>

__global__ void flat_guard(int* matrix, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row * columns + column < rows * columns - 1) matrix[row * columns + column] += 1;
}

__global__ void transpose(const int* in, int* out, int width, int height) {
  __shared__ int tile[8][9];
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * 8 + threadIdx.x, y = blockIdx.x * 8 + threadIdx.y;
  if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void count(int* bins) {
  __shared__ int last;
  if (threadIdx.x == 0) last = 0;
  __syncthreads();
  if (threadIdx.x == blockIdx.x + 1) last = 1;
  atomicAdd(&bins[threadIdx.x % 3], 1);
}

__global__ void backwards(int4* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i == 5 ? n - 7 : n - 1 - i] = make_int4(i, i, i, i);
}

__global__ void scatter(const int* to, char* out) {
  out[to[blockIdx.x * blockDim.x + threadIdx.x]] = 1;
}

template <class T>
T* zeros(int count) {
  T* array;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  return array;
}

int main() {
  flat_guard<<<dim3(3, 3), dim3(4, 2)>>>(zeros<int>(55), 5, 11);
  transpose<<<dim3(3, 2), dim3(8, 8)>>>(zeros<int>(260), zeros<int>(260), 20, 13);
  count<<<2, 32>>>(zeros<int>(4));
  backwards<<<1024, 256>>>(zeros<int4>(1 << 18), 1 << 18);

  // Too irregular for the page to hold. Only the last two threads share an element.
  const int n = 1 << 16;
  std::vector<int> to(n);
  for (int i = 0; i < n; ++i) to[i] = (i * 1LL * (i + 1) / 2) % n * 2;
  to[n - 1] = to[n - 2] = 2 * n - 1;
  int* places = zeros<int>(n);
  cudaMemcpy(places, to.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  scatter<<<n / 256, 256>>>(places, zeros<char>(2 * n));
  cudaDeviceSynchronize();
}
