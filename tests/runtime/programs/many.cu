// Programs with very many allocations or streams. $COUNT says how many.
#include <vector>

#include "scenario.h"

__global__ void set(int* v, int value) { *v = value; }

static int count() { return atoi(getenv("COUNT")); }

SCENARIO(allocations) {
  std::vector<int*> all(count());
  for (int*& each : all) OK(cudaMalloc(&each, 64));
  int value = 0;
  set<<<1, 1>>>(all.back(), 7);
  OK(cudaMemcpy(&value, all.back(), sizeof value, cudaMemcpyDeviceToHost));
  EXPECT(value == 7);
  for (int* each : all) OK(cudaFree(each));
}

static std::vector<int*> set_managed_buffers(size_t bytes, int wait_every) {
  std::vector<int*> all(count());
  for (int i = 0; i < count(); i++) {
    OK(cudaMallocManaged(&all[i], bytes));
    set<<<1, 1>>>(all[i], i);
    if (i % wait_every == wait_every - 1) OK(cudaDeviceSynchronize());
  }
  return all;
}

SCENARIO(managed_buffers) {
  const std::vector<int*> all = set_managed_buffers(64, count());
  for (int i = 0; i < count(); i++) {
    EXPECT(*all[i] == i);
    OK(cudaFree(all[i]));
  }
}

SCENARIO(first_buffer_too_early) { EXPECT(*set_managed_buffers(64, INT_MAX).front() == 0); }
SCENARIO(last_buffer_too_early) { EXPECT(*set_managed_buffers(64, INT_MAX).back() != 0); }
SCENARIO(scattered_pages) { set_managed_buffers(2048, INT_MAX); }
SCENARIO(scattered_pages_with_waits) { set_managed_buffers(2048, 1000); }

static void set_elements(int wait_every) {
  int* v;
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&v, count() * 1024));
  for (int i = 0; i < count(); i++) {
    OK(cudaMemsetAsync(v + i * 256, 0, sizeof(int), stream));
    if (i % wait_every == wait_every - 1) OK(cudaDeviceSynchronize());
  }
}

SCENARIO(long_queue) { set_elements(INT_MAX); }
SCENARIO(long_queue_with_waits) { set_elements(10000); }

__global__ void add(int* v) { *v += 1; }

SCENARIO(events_and_waits_order_streams) {
  int *sum, *own;
  OK(cudaMallocManaged(&sum, sizeof(int)));
  OK(cudaMallocManaged(&own, count() * sizeof(int)));
  *sum = 0;
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  std::vector<cudaStream_t> streams(count());
  for (cudaStream_t& each : streams) OK(cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking));
  for (int i = 0; i < count(); i++) {
    cudaStream_t stream = streams[i * 7 % count()];
    OK(cudaStreamWaitEvent(stream, event));
    add<<<1, 1, 0, stream>>>(sum);
    OK(cudaEventRecord(event, stream));
  }
  OK(cudaEventSynchronize(event));
  EXPECT(*sum == count());
  for (int i = 0; i < count(); i++) set<<<1, 1, 0, streams[i]>>>(own + i, i);
  for (int i = 0; i < count(); i++) {
    OK(cudaStreamSynchronize(streams[i]));
    EXPECT(own[i] == i);
  }
}

SCENARIO(first_and_last_stream_race) {
  int* v;
  OK(cudaMalloc(&v, count() * sizeof(int)));
  for (int i = 0; i <= count(); i++) {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    set<<<1, 1, 0, stream>>>(v + i % count(), i);
    OK(cudaStreamDestroy(stream));
  }
}
