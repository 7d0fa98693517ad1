// A tagged union with only its small member set is passed by value and stored whole.
#include <cstdio>
#include <vector>

struct Shape {
  bool square;
  union {
    int side;
    struct {
      int width, height;
    } box;
  };
};

__global__ void store(Shape* all, int i, Shape s) { all[i] = s; }

__global__ void areas(const Shape* all, int* out) {
  Shape s = all[threadIdx.x];
  out[threadIdx.x] = s.square ? s.side * s.side : s.box.width * s.box.height;
}

int main() {
  int h[8], *out;
  Shape* all;
  cudaMalloc(&all, 8 * sizeof(Shape));
  cudaMalloc(&out, sizeof h);
  for (int i = 0; i < 8; i++) {
    Shape s;
    s.square = i % 2 == 0;
    if (s.square) {
      s.side = i;
    } else {
      s.box.width = i;
      s.box.height = 3;
    }
    store<<<1, 1>>>(all, i, s);
  }
  areas<<<1, 8>>>(all, out);
  cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 8; i++) wrong += h[i] != (i % 2 ? 3 * i : i * i);
  cudaFree(all);
  cudaFree(out);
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
