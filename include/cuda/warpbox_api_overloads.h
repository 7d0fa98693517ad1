// The runtime API's typed overloads for C++. Include cuda_runtime_api.h, not this file.
//
// Each is inlined without a line of its own, so findings point at the caller.
#pragma once

// Allocation
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMalloc(Type** pointer, size_t size) {
  return ::cudaMalloc((void**)(void*)pointer, size);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMallocAsync(Type** pointer, size_t size, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)(void*)pointer, size, stream);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMallocPitch(Type** pointer, size_t* pitch, size_t width,
                                             size_t height) {
  return ::cudaMallocPitch((void**)(void*)pointer, pitch, width, height);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMallocManaged(Type** pointer, size_t size,
                                               unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)(void*)pointer, size, flags);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMallocHost(Type** pointer, size_t size, unsigned flags = 0) {
  return ::cudaHostAlloc((void**)(void*)pointer, size, flags);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaHostAlloc(Type** pointer, size_t size, unsigned flags) {
  return ::cudaHostAlloc((void**)(void*)pointer, size, flags);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaHostGetDevicePointer(Type** pointer, void* host, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)(void*)pointer, host, flags);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, Type* pointer,
                                                      size_t length = 0,
                                                      unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, length, flags);
}

// CUDA 13 names the destination with a cudaMemLocation.
WARPBOX_OVERLOAD int warpboxDeviceAt(cudaMemLocation where) {
  if (where.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  return where.type == cudaMemLocationTypeDevice ? where.id : cudaCpuDeviceId;
}
WARPBOX_OVERLOAD cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t count,
                                                  cudaMemLocation where, unsigned /*flags*/,
                                                  cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(pointer, count, warpboxDeviceAt(where), stream);
}
WARPBOX_OVERLOAD cudaError_t cudaMemAdvise(const void* pointer, size_t count,
                                           cudaMemoryAdvise advice, cudaMemLocation where) {
  return ::cudaMemAdvise(pointer, count, advice, warpboxDeviceAt(where));
}

// Variables
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMemcpyToSymbol(const Type& symbol, const void* src, size_t count,
                                                size_t offset = 0,
                                                cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void*)&symbol, src, count, offset, kind);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMemcpyFromSymbol(void* dst, const Type& symbol, size_t count,
                                                  size_t offset = 0,
                                                  cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(dst, (const void*)&symbol, count, offset, kind);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMemcpyToSymbolAsync(const Type& symbol, const void* src,
                                                     size_t count, size_t offset = 0,
                                                     cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                     cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync((const void*)&symbol, src, count, offset, kind, stream);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const Type& symbol, size_t count,
                                                       size_t offset = 0,
                                                       cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                       cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(dst, (const void*)&symbol, count, offset, kind, stream);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaGetSymbolAddress(void** pointer, const Type& symbol) {
  return ::cudaGetSymbolAddress(pointer, (const void*)&symbol);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaGetSymbolSize(size_t* size, const Type& symbol) {
  return ::cudaGetSymbolSize(size, (const void*)&symbol);
}

// Events
WARPBOX_OVERLOAD cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

// Kernels
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaLaunchKernel(Type* kernel, dim3 grid, dim3 block, void** args,
                                              size_t sharedMem = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, args, sharedMem, stream);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaLaunchCooperativeKernel(Type* kernel, dim3 grid, dim3 block,
                                                         void** args, size_t sharedMem = 0,
                                                         cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, args, sharedMem, stream);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Type* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaFuncSetAttribute(Type* kernel, cudaFuncAttribute attribute,
                                                  int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaFuncSetCacheConfig(Type* kernel, cudaFuncCache config) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, config);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaFuncSetSharedMemConfig(Type* kernel, cudaSharedMemConfig config) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, config);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Type kernel,
                                                                           int blockSize,
                                                                           size_t sharedMem) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, blockSize,
                                                         sharedMem);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, Type kernel, int blockSize, size_t sharedMem, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                  blockSize, sharedMem, flags);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedMem,
                                                                       Type kernel, int blocks,
                                                                       int blockSize) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedMem, (const void*)kernel, blocks,
                                                     blockSize);
}

// The largest block size that keeps the most threads resident, and the grid that then fills the
// GPU.
template <class SharedFor, class Type>
WARPBOX_OVERLOAD cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(
    int* minGridSize, int* blockSize, Type kernel, SharedFor sharedFor, int blockSizeLimit = 0) {
  if (minGridSize == NULL || blockSize == NULL) return cudaErrorInvalidValue;
  cudaFuncAttributes attributes;
  int sms = 0, mostThreads = 0;
  cudaError_t status = ::cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (status != cudaSuccess) return status;
  ::cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  int size = attributes.maxThreadsPerBlock;
  if (blockSizeLimit > 0 && blockSizeLimit < size) size = blockSizeLimit;
  *minGridSize = *blockSize = 0;
  for (; size > 0; size = (size - 1) / 32 * 32) {
    int blocks = 0;
    ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void*)kernel, size,
                                                    sharedFor(size));
    if (blocks * size <= mostThreads) continue;
    mostThreads = blocks * size;
    *minGridSize = blocks * sms;
    *blockSize = size;
  }
  return cudaSuccess;
}

struct WarpboxFixedShared {
  size_t bytes;
  size_t operator()(int /*blockSize*/) const { return bytes; }
};

template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaOccupancyMaxPotentialBlockSize(int* minGridSize, int* blockSize,
                                                                Type kernel, size_t sharedMem = 0,
                                                                int blockSizeLimit = 0) {
  const WarpboxFixedShared sharedFor = {sharedMem};
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(minGridSize, blockSize, kernel, sharedFor,
                                                        blockSizeLimit);
}
template <class Type>
WARPBOX_OVERLOAD cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(
    int* minGridSize, int* blockSize, Type kernel, size_t sharedMem = 0, int blockSizeLimit = 0,
    unsigned /*flags*/ = 0) {
  return ::cudaOccupancyMaxPotentialBlockSize(minGridSize, blockSize, kernel, sharedMem,
                                              blockSizeLimit);
}
