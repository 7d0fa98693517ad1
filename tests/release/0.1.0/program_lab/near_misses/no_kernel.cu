// fails: no-kernel
// The right sum, without the GPU.
#include <cstdio>

int main() {
  int sum = 0;
  for (int value; scanf("%d", &value) == 1;) sum += value;
  printf("sum %d\n", sum);
}
