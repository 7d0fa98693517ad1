// A program of its own, because one __managed__ variable makes every launch run at once.
#include "scenario.h"

__managed__ int factor = 3, product;
__global__ void multiply(int value) { product = factor * value; }

SCENARIO(a_managed_variable_has_its_value_before_any_call) {
  EXPECT(factor == 3);
  factor = 4;
  multiply<<<1, 1>>>(5);
  EXPECT(factor == 4);
  OK(cudaDeviceSynchronize());
  EXPECT(product == 20);
}

__managed__ int answer;
__global__ void find_answer() { answer = 42; }

SCENARIO(managed_variable_too_early) {
  find_answer<<<1, 1>>>();
  printf("%d\n", answer);
}
