// What the runtime API returns at its edges. api_edges/PART.out is what a real GPU printed.
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show(const char* call, cudaError_t status) {
  printf("%s: %s, then %d\n", call, cudaGetErrorName(status), (int)cudaGetLastError());
}
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError()))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

__device__ int table[4] = {1, 2, 3, 4};
__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void store(int* p) { *p = 1; }
static void not_a_kernel() {}
static int host[64];

static void allocation() {
  int *d = host, *h = host, *m = host;
  size_t pitch = 1;
  SHOW(cudaMalloc((void**)NULL, 4));
  SHOW(cudaMalloc(&d, 0));
  VALUE(d == NULL);
  d = host;
  SHOW(cudaMalloc(&d, (size_t)-1));
  VALUE(d == NULL);
  SHOW(cudaMallocHost(&h, 0));
  VALUE(h == NULL);
  SHOW(cudaMallocHost(&h, (size_t)1 << 50));
  SHOW(cudaMallocManaged(&m, 0));
  VALUE(m == NULL);
  SHOW(cudaMallocManaged(&m, 4, 0));
  SHOW(cudaHostAlloc(&h, 4, 64));
  SHOW(cudaMallocPitch(&d, &pitch, 0, 4));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&d, &pitch, 513, 4));
  VALUE(pitch);
  SHOW(cudaMallocHost(&h, 256));
  SHOW(cudaMallocManaged(&m, 256));
  SHOW(cudaFree(d + 1));
  SHOW(cudaFree(host));
  SHOW(cudaFree(h));
  SHOW(cudaFreeHost(d));
  SHOW(cudaFreeHost(m));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(NULL));

  int* registered = (int*)malloc(8192);
  void* alias = NULL;
  SHOW(cudaHostGetDevicePointer(&alias, registered, 0));
  SHOW(cudaHostUnregister(registered));
  SHOW(cudaHostRegister(registered, 0, 0));
  SHOW(cudaHostRegister(registered, 8192, 0));
  SHOW(cudaHostRegister(registered, 8192, 0));
  SHOW(cudaHostGetDevicePointer(&alias, registered, 0));
  SHOW(cudaFreeHost(registered));
  SHOW(cudaHostUnregister(h));
  void* pointers[] = {host, d + 1, h + 1, m + 1, registered};
  for (void* p : pointers) {
    cudaPointerAttributes a;
    SHOW(cudaPointerGetAttributes(&a, p));
    printf("type %d device %d, %d %d\n", (int)a.type, a.device, a.devicePointer == p,
           a.hostPointer == p);
  }
  SHOW(cudaHostUnregister(registered));
  SHOW(cudaFree(d));
  SHOW(cudaFree(d));
  SHOW(cudaFree(m));
  SHOW(cudaFreeHost(h));
  SHOW(cudaFreeHost(h));
  SHOW(cudaMallocAsync(&d, 16, 0));
  SHOW(cudaFree(d));
  SHOW(cudaMalloc(&d, 16));
  SHOW(cudaFreeAsync(d, 0));
  SHOW(cudaFreeAsync(NULL, 0));
  SHOW(cudaDeviceSynchronize());
}

static void copies() {
  int *d, *e, *h, *m;
  size_t size = 0;
  cudaMalloc(&d, 64);
  cudaMalloc(&e, 64);
  cudaMallocHost(&h, 64);
  cudaMallocManaged(&m, 64);
  SHOW(cudaMemcpy(d, host, 68, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, d + 1, 64, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(h, d, 68, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(d, host, 4, (cudaMemcpyKind)7));
  SHOW(cudaMemcpy(NULL, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(d, NULL, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(NULL, d, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyDeviceToHost));
  int* places[] = {host, d, h, m};
  int* sources[] = {host + 16, e, h + 8, m + 8};
  const char* names[] = {"pageable", "device", "pinned", "managed"};
  for (int to = 0; to < 4; to++) {
    for (int from = 0; from < 4; from++) {
      printf("%s to %s, by kind:", names[from], names[to]);
      for (int kind = 0; kind < 5; kind++) {
        printf(" %d", (int)cudaMemcpy(places[to], sources[from], 4, (cudaMemcpyKind)kind));
        cudaGetLastError();
      }
      printf("\n");
    }
  }
  SHOW(cudaMemset(d, 0, 68));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(h, 0, 4));
  SHOW(cudaMemset(NULL, 0, 0));
  SHOW(cudaMemset(NULL, 0, 4));
  SHOW(cudaMemcpy2D(d, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(d, 8, host, 16, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(d, 32, host, 16, 16, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(d, 48, host, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(d, 8, 0, 16, 2));
  SHOW(cudaMemset2D(d, 8, 0, 16, 1));
  SHOW(cudaMemcpyToSymbol(table, host, 20));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(table, d, 4, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyToSymbol("table", host, 4));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(table, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaGetSymbolSize(&size, host));
  SHOW(cudaGetSymbolAddress((void**)&e, table));
  SHOW(cudaFree(e));
  cudaFree(d);
  SHOW(cudaMemcpy(d, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(d, 0, 4));
}

static void streams_and_events() {
  cudaStream_t s;
  cudaEvent_t a, b, untimed;
  float ms = -1;
  int least, greatest, priority;
  unsigned flags;
  SHOW(cudaStreamCreateWithFlags(&s, 8));
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  printf("priorities %d to %d\n", least, greatest);
  SHOW(cudaStreamCreateWithPriority(&s, cudaStreamNonBlocking, -100));
  SHOW(cudaStreamGetPriority(s, &priority));
  SHOW(cudaStreamGetFlags(s, &flags));
  printf("priority %d, flags %u\n", priority, flags);
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaStreamSynchronize(cudaStreamPerThread));
  SHOW(cudaStreamQuery(cudaStreamLegacy));
  SHOW(cudaEventCreateWithFlags(&a, 64));
  cudaEventCreate(&a);
  cudaEventCreate(&b);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(a));
  SHOW(cudaEventSynchronize(a));
  SHOW(cudaStreamWaitEvent(s, a, 0));
  SHOW(cudaStreamWaitEvent(s, a, 8));
  SHOW(cudaEventElapsedTime(&ms, a, b));
  SHOW(cudaEventRecord(NULL));
  SHOW(cudaEventDestroy(NULL));
  cudaEventRecord(a);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  SHOW(cudaEventElapsedTime(&ms, a, untimed));
  SHOW(cudaEventElapsedTime(NULL, a, a));
  SHOW(cudaEventElapsedTime(&ms, a, a));
  VALUE(ms == 0);
  SHOW(cudaLaunchHostFunc(s, NULL, NULL));
  SHOW(cudaStreamDestroy(s));
}

static void launches() {
  int blocks = -1, threads = -1;
  cudaFuncAttributes attributes;
  LAUNCH(idle<<<0, 1>>>());
  LAUNCH(idle<<<1, 0>>>());
  LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(idle<<<dim3(1, 65536), 1>>>());
  LAUNCH(idle<<<1, dim3(32, 33)>>>());
  LAUNCH(idle<<<1, 1, 49152>>>());
  LAUNCH(idle<<<1, 1, 49153>>>());
  LAUNCH(bounded<<<1, 65>>>());
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  LAUNCH(idle<<<1, 1, 2048>>>());
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  LAUNCH(idle<<<1, 1, 100000>>>());
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetCacheConfig(idle, (cudaFuncCache)4));
  SHOW(cudaFuncGetAttributes(&attributes, bounded));
  printf("%d threads, %d dynamic, carve-out %d\n", attributes.maxThreadsPerBlock,
         attributes.maxDynamicSharedSizeBytes, attributes.preferredShmemCarveout);
  SHOW(cudaFuncGetAttributes(&attributes, not_a_kernel));
  SHOW(cudaLaunchKernel((void*)not_a_kernel, 1, 1, NULL, 0, 0));
  SHOW(cudaLaunchKernel((void*)NULL, 1, 1, NULL, 0, 0));
  SHOW(cudaLaunchCooperativeKernel((void*)idle, 100000, 256, NULL, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 2048, 0));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 128, 0));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 64, 60000));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 64, 20000));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, idle));
  printf("%d blocks of %d\n", blocks, threads);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, idle, 0, 200));
  printf("%d blocks of %d\n", blocks, threads);
  SHOW(cudaDeviceSynchronize());
}

static void device() {
  int value = 0;
  unsigned flags = 0;
  size_t limit = 0;
  cudaDeviceProp p;
  SHOW(cudaSetDevice(99));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDeviceProperties(&p, 99));
  SHOW(cudaGetDeviceCount(NULL));
  SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)0, 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  SHOW(cudaSetDeviceFlags(0x10000));
  for (int i = 0; i < 3; i++) {
    SHOW(cudaDeviceGetLimit(&limit, (cudaLimit)i));
    if (i != 1) VALUE(limit);
  }
  SHOW(cudaDeviceGetLimit(&limit, (cudaLimit)15));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30));
#define ATTRIBUTE(name)                                 \
  cudaDeviceGetAttribute(&value, cudaDevAttr##name, 0); \
  printf("%d " #name " %d\n", (int)cudaDevAttr##name, value)
  ATTRIBUTE(MaxThreadsPerBlock);
  ATTRIBUTE(MaxBlockDimZ);
  ATTRIBUTE(MaxGridDimX);
  ATTRIBUTE(MaxSharedMemoryPerBlock);
  ATTRIBUTE(TotalConstantMemory);
  ATTRIBUTE(MaxPitch);
  ATTRIBUTE(MaxRegistersPerBlock);
  ATTRIBUTE(TextureAlignment);
  ATTRIBUTE(MultiProcessorCount);
  ATTRIBUTE(MaxThreadsPerMultiProcessor);
  ATTRIBUTE(UnifiedAddressing);
  ATTRIBUTE(ComputeCapabilityMajor);
  ATTRIBUTE(MaxSharedMemoryPerMultiprocessor);
  ATTRIBUTE(ManagedMemory);
  ATTRIBUTE(ConcurrentManagedAccess);
  ATTRIBUTE(CooperativeLaunch);
  ATTRIBUTE(MaxSharedMemoryPerBlockOptin);
  ATTRIBUTE(MaxBlocksPerMultiprocessor);
  ATTRIBUTE(ReservedSharedMemoryPerBlock);
  ATTRIBUTE(MemoryPoolsSupported);
}

static void after_a_fault() {
  int *d, count;
  cudaEvent_t event;
  cudaDeviceProp p;
  cudaMalloc(&d, 4);
  store<<<1, 1>>>(NULL);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemcpy(host, d, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaFree(d));
  SHOW(cudaMalloc(&d, 4));
  SHOW(cudaEventCreate(&event));
  SHOW(cudaGetDeviceCount(&count));
  SHOW(cudaGetDevice(&count));
  SHOW(cudaGetDeviceProperties(&p, 0));
  LAUNCH(idle<<<1, 1>>>());
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  const char* part = argc > 1 ? argv[1] : "";
  if (strcmp(part, "allocation") == 0) allocation();
  if (strcmp(part, "copies") == 0) copies();
  if (strcmp(part, "streams") == 0) streams_and_events();
  if (strcmp(part, "launches") == 0) launches();
  if (strcmp(part, "device") == 0) device();
  if (strcmp(part, "fault") == 0) after_a_fault();
  for (int code = 0; code <= 1000 && strcmp(part, "errors") == 0; code++) {
    const char* name = cudaGetErrorName((cudaError_t)code);
    if (code == 1000 || strncmp(name, "cuda", 4) == 0) {
      printf("%d %s: %s\n", code, name, cudaGetErrorString((cudaError_t)code));
    }
  }
}
