// Making and waiting for streams, and queueing host functions in them.
#include <algorithm>

#include "runtime/core/runtime.h"

using namespace warpbox::runtime;

namespace {

constexpr int kLeastPriority = 0, kGreatestPriority = -5;

cudaError_t create(const Call& call, cudaStream_t* stream, unsigned flags, int priority) {
  return api(call, [&](Runtime& state) {
    require(flags <= cudaStreamNonBlocking, "is given unknown flags");
    cudaStream_t& result = out(stream);
    result = state.streams.create({flags, std::clamp(priority, kGreatestPriority, kLeastPriority)});
  });
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(WARPBOX_CALL, stream, 0, 0); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return create(WARPBOX_CALL, stream, flags, 0);
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create(WARPBOX_CALL, stream, flags, priority);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api(WARPBOX_CALL, [&](Runtime& state) { state.streams.destroy(stream); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = kLeastPriority;
  if (greatest != nullptr) *greatest = kGreatestPriority;
  return cudaSuccess;
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(WARPBOX_CALL,
             [&](Runtime& state) { out(flags) = state.streams.settings(stream).flags; });
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api(WARPBOX_CALL,
             [&](Runtime& state) { out(priority) = state.streams.settings(stream).priority; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(WARPBOX_CALL, [&](Runtime& state) { state.wait(state.streams.frontier(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Call call = WARPBOX_CALL;
  bool ready = true;
  const cudaError_t status =
      api(call, [&](Runtime& state) { ready = state.query(call, state.streams.frontier(stream)); });
  return ready ? status : cudaErrorNotReady;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* userData) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    require(function != nullptr, "is given no function");
    state.submit(stream, {.call = call, .host_function = [&state, function, userData] {
                            if (state.fault == cudaSuccess) function(userData);
                          }});
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void* userData, unsigned flags) {
  const Call call = WARPBOX_CALL;
  return api(call, [&](Runtime& state) {
    require(callback != nullptr, "is given no function");
    require(flags == 0, "is given unknown flags");
    state.submit(stream, {.call = call, .host_function = [&state, stream, callback, userData] {
                            callback(stream, state.fault, userData);
                          }});
  });
}
