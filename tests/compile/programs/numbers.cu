// Conversions and initial values, against what an H200 gave.
#include <memory>

#include "expect.h"

struct Node {
  int value;
  char name[4];
};
__device__ Node nodes[3] = {{1, "ab"}, {2, "cd"}, {3, "ef"}};
__constant__ int primes[] = {2, 3, 5};
__device__ Node* second = &nodes[1];
__device__ const int* last_prime = primes + 2;
__device__ const char* letters[] = {nodes[2].name, nodes[0].name + 1};

__device__ int set_early;
__global__ void set(int value) { set_early = value; }
struct Early {
  Early() { set<<<1, 1>>>(3); }
} before_main;

__device__ unsigned rotate(unsigned x, int by) { return x << by | x >> (32 - by); }
__device__ unsigned low_bits(int count) { return (1u << count) - 1; }

// A shift by 32 gives 0 on a GPU. Here it does so even where the compiler sees the count, and
// nvcc's result would be undefined.
__device__ unsigned shifted[2] = {7, 7};
__global__ void shift() {
  unsigned sum = 0;
  for (int by = 0; by < 3; by++) sum += rotate(opaque(5), by);
  shifted[0] = sum;
  shifted[1] = low_bits(32);
}

__global__ void kernel() {
  EXPECT(shifted[0] == 35 && shifted[1] == ~0u && low_bits(opaque(32)) == ~0u);
  EXPECT(second->value == 2 && *last_prime == 5 && *letters[0] == 'e' && *letters[1] == 'b');
  EXPECT((unsigned char)opaque(300.0f) == 44 && (unsigned char)opaque(-1.5f) == 0);
  EXPECT((char)opaque(200.0f) == -56 && (short)opaque(3e10f) == -1);
  int best = INFINITY, worst = -INFINITY;
  EXPECT(best == INT_MAX && worst == INT_MIN && opaque(1) < best);
  EXPECT(sizeof(pow(1.5f, 2)) == 8 && pow(opaque(1.5f), 2) == 2.25 && pow(opaque(2.0), -1) == 0.5);
  EXPECT(set_early == 3);
  free(malloc(4));
}

int main() {
  const std::unique_ptr<void, decltype(&free)> owned(malloc(4), &free);
  const std::shared_ptr<void> shared(malloc(4), std::free);
  shift<<<1, 1>>>();
  kernel<<<1, 1>>>();
  return finish();
}
