// Several host threads share the GPU: each has a stream and pinned buffers, and one hands its
// result to another through an event.
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

constexpr int kWorkers = 4, kItems = 500;
__device__ unsigned long long grandTotal = 1000000;

__global__ void collatz(const unsigned* start, unsigned short* steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned long long value = start[i];
  steps[i] = 0;
again:
  if (value != 1) {
    value = value & 1 ? 3 * value + 1 : value / 2;
    steps[i]++;
    goto again;
  }
  atomicAdd(&grandTotal, steps[i]);
}

__global__ void fill(int* v, int value) { v[threadIdx.x] = value + threadIdx.x; }
__global__ void reverse(const int* in, int* out) {
  out[blockDim.x - 1 - threadIdx.x] = in[threadIdx.x];
}

struct Worker {
  int id, longest = 0;
  unsigned short* steps = nullptr;
  cudaError_t own_error = cudaSuccess;

  void operator()() {
    cudaSetDevice(0);
    cudaStream_t stream;
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, id % 2 ? least : greatest);
    std::vector<unsigned> start(kItems);
    for (int i = 0; i < kItems; i++) start[i] = id * kItems + i + 1;
    cudaHostRegister(start.data(), kItems * sizeof(unsigned), cudaHostRegisterDefault);
    unsigned* d_start;
    unsigned short* d_steps;
    cudaMalloc(&d_start, kItems * sizeof *d_start);
    cudaMalloc(&d_steps, kItems * sizeof *d_steps);
    cudaMallocHost(&steps, kItems * sizeof *steps);
    cudaMemcpyAsync(d_start, start.data(), kItems * sizeof *d_start, cudaMemcpyHostToDevice,
                    stream);
    int n = kItems;
    void* args[] = {&d_start, &d_steps, &n};
    cudaLaunchKernel((const void*)collatz, 4, 128, args, 0, stream);
    cudaMemcpyAsync(steps, d_steps, kItems * sizeof *steps, cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(
        stream,
        [](void* data) {
          Worker& self = *static_cast<Worker*>(data);
          for (int i = 0; i < kItems; i++) self.longest = max(self.longest, self.steps[i]);
        },
        this);
    if (id == 2) cudaSetDevice(-1);
    while (cudaStreamQuery(stream) == cudaErrorNotReady) std::this_thread::yield();
    own_error = cudaGetLastError();
    cudaHostUnregister(start.data());
    cudaFree(d_start), cudaFree(d_steps), cudaFreeHost(steps);
    cudaStreamDestroy(stream);
  }
};

int main() {
  std::vector<Worker> workers;
  std::vector<std::thread> threads;
  for (int id = 0; id < kWorkers; id++) workers.push_back({id});
  for (Worker& worker : workers) threads.emplace_back(std::ref(worker));
  for (std::thread& thread : threads) thread.join();
  for (Worker& w : workers)
    printf("worker %d: longest %d, %s\n", w.id, w.longest, cudaGetErrorName(w.own_error));
  unsigned long long total;
  cudaMemcpyFromSymbol(&total, grandTotal, sizeof total);
  printf("total %llu\n", total);

  int *first, *second;
  cudaMalloc(&first, 64 * sizeof(int));
  cudaMalloc(&second, 64 * sizeof(int));
  std::promise<cudaEvent_t> filled;
  auto consumer = std::async(std::launch::async, [&] {
    int result[64];
    cudaStreamWaitEvent(cudaStreamPerThread, filled.get_future().get());
    reverse<<<1, 64, 0, cudaStreamPerThread>>>(first, second);
    cudaMemcpyAsync(result, second, sizeof result, cudaMemcpyDeviceToHost, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    return result[0];
  });
  cudaEvent_t event;
  cudaEventCreate(&event, cudaEventBlockingSync);
  fill<<<1, 64, 0, cudaStreamPerThread>>>(first, 100);
  cudaEventRecord(event, cudaStreamPerThread);
  filled.set_value(event);
  printf("handed over %d\n", consumer.get());
}
