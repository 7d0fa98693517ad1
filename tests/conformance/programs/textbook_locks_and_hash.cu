// An introductory book's habits: an error macro, structs with device methods, a lock that is passed
// by value, a hash table of linked nodes, and mapped memory.
#include <stdio.h>

static void HandleError(cudaError_t err, const char* file, int line) {
  if (err != cudaSuccess) {
    printf("%s in %s at line %d\n", cudaGetErrorString(err), file, line);
    exit(EXIT_FAILURE);
  }
}
#define HANDLE_ERROR(err) (HandleError(err, __FILE__, __LINE__))
#define imin(a, b) (a < b ? a : b)
#define DIM 24
#define BUCKETS 13
#define ELEMENTS 96

const int N = 3 * 1024 + 5;
const int threadsPerBlock = 64;
const int blocksPerGrid = imin(8, (N + threadsPerBlock - 1) / threadsPerBlock);

struct Lock {
  int* mutex;
  Lock(void) {
    HANDLE_ERROR(cudaMalloc((void**)&mutex, sizeof(int)));
    HANDLE_ERROR(cudaMemset(mutex, 0, sizeof(int)));
  }
  __device__ void lock(void) {
    while (atomicCAS(mutex, 0, 1) != 0)
      ;
    __threadfence();
  }
  __device__ void unlock(void) {
    __threadfence();
    atomicExch(mutex, 0);
  }
};

struct cuComplex {
  float r, i;
  __device__ cuComplex(float a, float b) : r(a), i(b) {}
  __device__ float magnitude2(void) { return r * r + i * i; }
  __device__ cuComplex operator*(const cuComplex& a) {
    return cuComplex(r * a.r - i * a.i, i * a.r + r * a.i);
  }
  __device__ cuComplex operator+(const cuComplex& a) { return cuComplex(r + a.r, i + a.i); }
};

__global__ void fractal(unsigned char* ptr) {
  int x = blockIdx.x, y = blockIdx.y, steps;
  cuComplex c(-0.75, 0.125), a(1.5f * (DIM / 2 - x) / (DIM / 2), 1.5f * (DIM / 2 - y) / (DIM / 2));
  for (steps = 0; steps < 9; steps++) {
    a = a * a + c;
    if (a.magnitude2() > 1000) break;
  }
  ptr[x + y * gridDim.x] = '0' + steps;
}

__global__ void dot(Lock lock, float* a, float* b, float* c) {
  __shared__ float cache[threadsPerBlock];
  float temp = 0;
  for (int tid = threadIdx.x + blockIdx.x * blockDim.x; tid < N; tid += blockDim.x * gridDim.x)
    temp += a[tid] * b[tid];
  cache[threadIdx.x] = temp;
  __syncthreads();
  int i = blockDim.x / 2;
  while (i != 0) {
    if (threadIdx.x < i) cache[threadIdx.x] += cache[threadIdx.x + i];
    __syncthreads();
    i /= 2;
  }
  if (threadIdx.x == 0) {
    lock.lock();
    *c += cache[0];
    lock.unlock();
  }
}

struct Entry {
  unsigned int key;
  void* value;
  Entry* next;
};
struct Table {
  size_t count;
  Entry** entries;
  Entry* pool;
};
__device__ __host__ size_t hash(unsigned int key, size_t count) { return key % count; }

__global__ void add_to_table(unsigned int* keys, Table table, Lock* lock) {
  int tid = threadIdx.x + blockIdx.x * blockDim.x;
  while (tid < ELEMENTS) {
    size_t bucket = hash(keys[tid], table.count);
    for (int turn = 0; turn < 32; turn++) {
      if ((tid % 32) == turn) {
        Entry* location = &(table.pool[tid]);
        location->key = keys[tid];
        location->value = NULL;
        lock[bucket].lock();
        location->next = table.entries[bucket];
        table.entries[bucket] = location;
        lock[bucket].unlock();
      }
    }
    tid += blockDim.x * gridDim.x;
  }
}

int main(void) {
  cudaDeviceProp prop;
  int dev;
  memset(&prop, 0, sizeof(cudaDeviceProp));
  prop.major = 1;
  prop.minor = 3;
  HANDLE_ERROR(cudaChooseDevice(&dev, &prop));
  HANDLE_ERROR(cudaSetDeviceFlags(cudaDeviceMapHost));
  HANDLE_ERROR(cudaGetDeviceProperties(&prop, dev));
  printf("can map: %d\n", prop.canMapHostMemory);

  unsigned char picture[DIM * DIM], *dev_picture;
  HANDLE_ERROR(cudaMalloc((void**)&dev_picture, sizeof picture));
  dim3 grid(DIM, DIM);
  fractal<<<grid, 1>>>(dev_picture);
  HANDLE_ERROR(cudaMemcpy(picture, dev_picture, sizeof picture, cudaMemcpyDeviceToHost));
  for (int y = 0; y < DIM; y += 3) printf("%.*s\n", DIM, picture + y * DIM);

  float *a, *b, c = 0, *dev_a, *dev_b, *dev_c;
  HANDLE_ERROR(cudaHostAlloc((void**)&a, N * sizeof(float),
                             cudaHostAllocWriteCombined | cudaHostAllocMapped));
  HANDLE_ERROR(
      cudaHostAlloc((void**)&b, N * sizeof(float), cudaHostAllocMapped | cudaHostAllocPortable));
  for (int i = 0; i < N; i++) a[i] = i % 17, b[i] = i % 5 * 2;
  HANDLE_ERROR(cudaHostGetDevicePointer(&dev_a, a, 0));
  HANDLE_ERROR(cudaHostGetDevicePointer(&dev_b, b, 0));
  HANDLE_ERROR(cudaMalloc((void**)&dev_c, sizeof(float)));
  HANDLE_ERROR(cudaMemcpy(dev_c, &c, sizeof(float), cudaMemcpyHostToDevice));
  Lock lock;
  dot<<<blocksPerGrid, threadsPerBlock>>>(lock, dev_a, dev_b, dev_c);
  HANDLE_ERROR(cudaMemcpy(&c, dev_c, sizeof(float), cudaMemcpyDeviceToHost));
  printf("dot product %.6g\n", c);

  unsigned int keys[ELEMENTS], *dev_keys;
  for (int i = 0; i < ELEMENTS; i++) keys[i] = i * 2654435761u >> 7;
  HANDLE_ERROR(cudaMalloc((void**)&dev_keys, sizeof keys));
  HANDLE_ERROR(cudaMemcpy(dev_keys, keys, sizeof keys, cudaMemcpyHostToDevice));
  Table table = {BUCKETS};
  HANDLE_ERROR(cudaMalloc((void**)&table.entries, BUCKETS * sizeof(Entry*)));
  HANDLE_ERROR(cudaMemset(table.entries, 0, BUCKETS * sizeof(Entry*)));
  HANDLE_ERROR(cudaMalloc((void**)&table.pool, ELEMENTS * sizeof(Entry)));
  Lock locks[BUCKETS], *dev_locks;
  HANDLE_ERROR(cudaMalloc((void**)&dev_locks, sizeof locks));
  HANDLE_ERROR(cudaMemcpy(dev_locks, locks, sizeof locks, cudaMemcpyHostToDevice));
  add_to_table<<<2, 32>>>(dev_keys, table, dev_locks);
  Entry *heads[BUCKETS], pool[ELEMENTS];
  HANDLE_ERROR(cudaMemcpy(heads, table.entries, sizeof heads, cudaMemcpyDeviceToHost));
  HANDLE_ERROR(cudaMemcpy(pool, table.pool, sizeof pool, cudaMemcpyDeviceToHost));
  for (int i = 0; i < BUCKETS; i++) {
    unsigned length = 0, sum = 0;
    for (Entry* e = heads[i]; e != NULL; e = pool[e - table.pool].next)
      length++, sum += pool[e - table.pool].key;
    printf("bucket %2d: %2u keys, sum %u\n", i, length, sum);
  }
  cudaFreeHost(a);
  cudaFreeHost(b);
}
