// Pointers to member functions. C++ tells the virtual ones from the rest by their lowest bit.
#include "expect.h"

struct Number {
  int value;
  __device__ int plus(int x) const { return value + x; }
  __device__ int minus(int x) const { return value - x; }
  __device__ int times(int x) const { return value * x; }
  __device__ virtual int scaled(int x) const { return x; }
};

struct Tens : Number {
  __device__ int scaled(int x) const override { return 10 * x; }
};

typedef int (Number::*Operation)(int) const;
__device__ Operation in_memory[] = {&Number::plus, &Number::minus, &Number::times, &Number::scaled};

__global__ void kernel() {
  Tens number;
  number.value = 7;
  const Operation in_code[] = {&Number::plus, &Number::minus, &Number::times, &Number::scaled};
  const int results[] = {9, 5, 14, 20};
  EXPECT((number.*in_code[threadIdx.x])(2) == results[threadIdx.x]);
  EXPECT((number.*in_memory[threadIdx.x])(2) == results[threadIdx.x]);
  EXPECT(in_code[threadIdx.x] == in_memory[threadIdx.x]);
}

int main() {
  kernel<<<1, 4>>>();
  return finish();
}
