// The patterns of a university course: a convolution with halos, a work-efficient scan, a sparse
// product, a merge by co-rank, and a breadth-first search with a queue per block.
#include <algorithm>
#include <iostream>
#include <vector>
using namespace std;

#define RADIUS 2
#define IN_TILE 16
#define OUT_TILE ((IN_TILE)-2 * (RADIUS))
#define SECTION_SIZE 256
#define LOCAL_CAPACITY 8
#define cudaCheck(stmt)                                   \
  do {                                                    \
    cudaError_t err = stmt;                               \
    if (err != cudaSuccess) {                             \
      cout << "Failed: " << #stmt << ": " << err << endl; \
      exit(-1);                                           \
    }                                                     \
  } while (0)

__constant__ float F_c[2 * RADIUS + 1][2 * RADIUS + 1];

__global__ void convolve(const float* __restrict__ N, float* P, int width, int height) {
  int col = blockIdx.x * OUT_TILE + threadIdx.x - RADIUS;
  int row = blockIdx.y * OUT_TILE + threadIdx.y - RADIUS;
  __shared__ float N_s[IN_TILE][IN_TILE];
  bool inside = row >= 0 && row < height && col >= 0 && col < width;
  N_s[threadIdx.y][threadIdx.x] = inside ? N[row * width + col] : 0.0;
  __syncthreads();
  int tileCol = threadIdx.x - RADIUS, tileRow = threadIdx.y - RADIUS;
  if (inside && tileCol >= 0 && tileCol < OUT_TILE && tileRow >= 0 && tileRow < OUT_TILE) {
    float Pvalue = 0.0f;
    for (int r = 0; r < 2 * RADIUS + 1; r++)
      for (int c = 0; c < 2 * RADIUS + 1; c++) Pvalue += F_c[r][c] * N_s[tileRow + r][tileCol + c];
    P[row * width + col] = Pvalue;
  }
}

// One pass: each block takes a ticket, and waits for the sum of the block before it.
__device__ unsigned int blockCounter;
__global__ void scan(float* X, float* Y, unsigned int n, float* sums, int* flags) {
  __shared__ float XY[SECTION_SIZE], previous;
  __shared__ unsigned int bid;
  if (threadIdx.x == 0) bid = atomicAdd(&blockCounter, 1);
  __syncthreads();
  unsigned int i = 2 * bid * blockDim.x + threadIdx.x;
  XY[threadIdx.x] = i < n ? X[i] : 0;
  XY[threadIdx.x + blockDim.x] = i + blockDim.x < n ? X[i + blockDim.x] : 0;
  for (unsigned int stride = 1; stride <= blockDim.x; stride *= 2) {
    __syncthreads();
    unsigned int index = (threadIdx.x + 1) * 2 * stride - 1;
    if (index < SECTION_SIZE) XY[index] += XY[index - stride];
  }
  for (int stride = SECTION_SIZE / 4; stride > 0; stride /= 2) {
    __syncthreads();
    unsigned int index = (threadIdx.x + 1) * stride * 2 - 1;
    if (index + stride < SECTION_SIZE) XY[index + stride] += XY[index];
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    while (bid > 0 && atomicAdd(&flags[bid], 0) == 0) {
    }
    __threadfence();
    previous = sums[bid];
    sums[bid + 1] = previous + XY[SECTION_SIZE - 1];
    __threadfence();
    atomicAdd(&flags[bid + 1], 1);
  }
  __syncthreads();
  if (i < n) Y[i] = XY[threadIdx.x] + previous;
  if (i + blockDim.x < n) Y[i + blockDim.x] = XY[threadIdx.x + blockDim.x] + previous;
}

struct CSR {
  unsigned int numRows;
  unsigned int *rowPtrs, *colIdx;
  float* value;
};

__global__ void spmv(CSR m, float* x, float* y) {
  unsigned int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m.numRows) return;
  for (unsigned int i = m.rowPtrs[row]; i < m.rowPtrs[row + 1]; ++i)
    y[row] += x[m.colIdx[i]] * m.value[i];
}

__host__ __device__ int co_rank(int k, int* A, int m, int* B, int n) {
  int i = min(k, m), j = k - i, i_low = max(0, k - n), j_low = max(0, k - m), delta;
  bool active = true;
  while (active) {
    if (i > 0 && j < n && A[i - 1] > B[j]) {
      delta = (i - i_low + 1) >> 1, j_low = j, j += delta, i -= delta;
    } else if (j > 0 && i < m && B[j - 1] >= A[i]) {
      delta = (j - j_low + 1) >> 1, i_low = i, i += delta, j -= delta;
    } else {
      active = false;
    }
  }
  return i;
}

__global__ void merge_kernel(int* A, int m, int* B, int n, int* C) {
  int tid = blockIdx.x * blockDim.x + threadIdx.x;
  int each = ceil((m + n) / (float)(blockDim.x * gridDim.x));
  int k = min(tid * each, m + n), k_next = min((tid + 1) * each, m + n);
  int i = co_rank(k, A, m, B, n), i_next = co_rank(k_next, A, m, B, n), j = k - i;
  while (k < k_next)
    C[k++] = (j == k_next - i_next || (i < i_next && A[i] <= B[j])) ? A[i++] : B[j++];
}

__global__ void bfs(CSR graph, unsigned* level, unsigned* prev, unsigned* curr, unsigned numPrev,
                    unsigned* numCurr, unsigned currLevel) {
  __shared__ unsigned queue_s[LOCAL_CAPACITY], num_s, start;
  if (threadIdx.x == 0) num_s = 0;
  __syncthreads();
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < numPrev) {
    for (unsigned edge = graph.rowPtrs[prev[i]]; edge < graph.rowPtrs[prev[i] + 1]; ++edge) {
      unsigned neighbor = graph.colIdx[edge];
      if (atomicCAS(&level[neighbor], UINT_MAX, currLevel) != UINT_MAX) continue;
      unsigned slot = atomicAdd(&num_s, 1);
      if (slot < LOCAL_CAPACITY)
        queue_s[slot] = neighbor;
      else
        curr[atomicAdd(numCurr, 1)] = neighbor;
    }
  }
  __syncthreads();
  unsigned kept = min(num_s, LOCAL_CAPACITY);
  if (threadIdx.x == 0) start = atomicAdd(numCurr, kept);
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < kept; slot += blockDim.x)
    curr[start + slot] = queue_s[slot];
}

template <class T>
T* upload(const vector<T>& v) {
  T* d;
  cudaCheck(cudaMalloc(&d, v.size() * sizeof(T)));
  cudaCheck(cudaMemcpy(d, &v[0], v.size() * sizeof(T), cudaMemcpyHostToDevice));
  return d;
}

template <class T>
void show(string name, T* d, int n) {
  vector<T> v(n);
  cudaCheck(cudaMemcpy(v.data(), d, n * sizeof(T), cudaMemcpyDeviceToHost));
  unsigned long sum = 0;
  for (T x : v) sum = sum * 31 + (long)x;
  cout << name << ": " << v[0] << " " << v[n / 2] << " " << v.back() << " checksum " << sum << endl;
}

int main() {
  const int width = 37, height = 29, n = width * height;
  vector<float> image(n);
  for (int i = 0; i < n; i++) image[i] = i * 7 % 11;
  float filter[25], *in = upload(image), *out = upload(vector<float>(n));
  for (int i = 0; i < 25; i++) filter[i] = i % 4 - 1;
  cudaMemcpyToSymbol(F_c, filter, sizeof(filter));
  convolve<<<dim3(ceil(width / (float)OUT_TILE), ceil(1.0 * height / OUT_TILE)),
             dim3(IN_TILE, IN_TILE)>>>(in, out, width, height);
  show("convolution", out, n);
  scan<<<ceil(n / 256.0), SECTION_SIZE / 2>>>(in, out, n, upload(vector<float>(8)),
                                              upload(vector<int>(8)));
  show("scan", out, n);

  vector<unsigned> rows(1, 0), cols, levels(300, -1);
  for (int r = 0; r < 300; r++) {
    for (int e = 0; e <= r % 4; e++) cols.push_back((r * r + 17 * e + 1) % 300);
    rows.push_back(cols.size());
  }
  CSR m = {300, upload(rows), upload(cols), in};
  cudaMemset(out, 0, 300 * sizeof(float));
  spmv<<<5, 64>>>(m, in, out);
  show("spmv", out, 300);

  vector<int> A(211), B(340);
  for (size_t i = 0; i < A.size(); i++) A[i] = i * i / 50;
  for (size_t i = 0; i < B.size(); i++) B[i] = 3 * i - 100;
  int* C = upload(vector<int>(551));
  merge_kernel<<<3, 32>>>(upload(A), A.size(), upload(B), B.size(), C);
  show("merge", C, 551);

  levels[3] = 0;
  unsigned *level = upload(levels), *prev = upload(vector<unsigned>(300, 3)),
           *curr = upload(levels);
  unsigned *count = upload(rows), frontier = 1;
  for (int depth = 1; frontier > 0; depth++) {
    cudaMemset(count, 0, 4);
    bfs<<<(frontier - 1) / 32 + 1, 32>>>(m, level, prev, curr, frontier, count, depth);
    cudaMemcpy(&frontier, count, 4, cudaMemcpyDeviceToHost);
    cout << frontier << (frontier ? ' ' : '\n');
    swap(prev, curr);
  }
  show("levels", level, 300);
  return 0;
}
