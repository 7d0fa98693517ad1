// What nvcc lets pass, at most with a warning, and Clang takes only after a repair.
#include "expect.h"

namespace shapes {
template <class Real>
struct Point {
  Real x, y;
  __host__ __device__ Point();
  __device__ Point(Real both);
  __host__ __device__ ~Point();
  __host__ __device__ Point& operator+=(const Point& other);
  __device__ Real lane() const;
  Real sum() const;
};

// These definitions do not repeat the qualifiers of their declarations.
template <class Real>
Point<Real>::Point() : x(0), y(0) {}
template <class Real>
Point<Real>::Point(Real both) : x(both), y(both + threadIdx.x) {}
template <class Real>
Point<Real>::~Point() {}
template <class Real>
Point<Real>& Point<Real>::operator+=(const Point& other) {
  x += other.x, y += other.y;
  return *this;
}
template <class Real>
__host__ __device__ Real Point<Real>::sum() const {
  return x + y;
}
}  // namespace shapes

template <class Real>
Real shapes::Point<Real>::lane() const {
  unsigned lane;
  asm("{ .reg .u32 t; mov.u32 t, %laneid; mov.u32 %0, %ntid.y; add.u32 %0, %0, t; }" : "=r"(lane));
  return lane;
}

int twice(int);
__host__ __device__ int twice(int x) { return 2 * x; }

struct Counter {
  double count = 7;
};

template <class Value>
__global__ void add_up(float expected) {
  __shared__ Value points[2][4], total;
  static __shared__ Counter counter;
  extern __shared__ int sized[4];
  points[threadIdx.y][threadIdx.x] = Value(twice(1));
  if (threadIdx.y == 0) sized[threadIdx.x] = Value().lane();
  __syncthreads();
  if (threadIdx.x + threadIdx.y > 0) return;
#pragma unroll
  total = Value();
#pragma unroll 0
  for (int i = 0; i < 8; i++) total += points[i / 4][i % 4];
  counter.count = sizeof points;
  EXPECT(total.sum() == expected && counter.count == 64 && sized[3] == 5);
}

main() {
  const int n = opaque(5);
  int counts[n] = {0};
  double table[n][n] = {};
  EXPECT(counts[4] == 0 && table[4][4] == 0);
  add_up<shapes::Point<float>><<<{1, 1}, {4, 2}>>>(44);
  EXPECT(__LINE__ == 71);
  return finish();
}
