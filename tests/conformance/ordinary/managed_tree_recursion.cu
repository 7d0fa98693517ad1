// The host builds a tree in managed memory; the device walks it by bounded recursion and prints.
#include <cstdio>
#include <vector>

struct Node {
  int key;
  Node *left, *right;
};

Node* build(Node* pool, int lo, int hi) {
  if (lo >= hi) return nullptr;
  int mid = (lo + hi) / 2;
  pool[mid].key = mid;
  pool[mid].left = build(pool, lo, mid);
  pool[mid].right = build(pool, mid + 1, hi);
  return pool + mid;
}

__device__ int count_below(const Node* n, int limit) {
  if (!n) return 0;
  return (n->key < limit) + count_below(n->left, limit) + count_below(n->right, limit);
}

__global__ void ranks(const Node* root, int* out) {
  int r = count_below(root, threadIdx.x);
  if (r != threadIdx.x) printf("thread %u found rank %d\n", threadIdx.x, r);
  out[threadIdx.x] = r;
}

int main() {
  Node* pool;
  int* out;
  cudaMallocManaged(&pool, 64 * sizeof(Node));
  cudaMallocManaged(&out, 32 * sizeof(int));
  ranks<<<1, 32>>>(build(pool, 0, 31), out);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < 32; i++) wrong += out[i] != i;
  cudaFree(pool);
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
