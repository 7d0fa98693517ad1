// An online course's image homework: grey levels, a blur per channel, tone mapping by histogram,
// and a radix sort of the scores.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <float.h>

#include <cassert>
#include <iomanip>
#include <iostream>

#include "device_launch_parameters.h"

struct GpuTimer {
  cudaEvent_t start, stop;
  GpuTimer() { cudaEventCreate(&start), cudaEventCreate(&stop); }
  ~GpuTimer() { cudaEventDestroy(start), cudaEventDestroy(stop); }
  void Start() { cudaEventRecord(start, 0); }
  float Stop() {
    float elapsed;
    cudaEventRecord(stop, 0);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&elapsed, start, stop);
    return elapsed;
  }
};
static GpuTimer timer;

enum Channel : unsigned char { Red, Green, Blue };

__global__ void rgba_to_greyscale(const uchar4* const rgbaImage, unsigned char* const greyImage,
                                  int numRows, int numCols) {
  const int2 pos = make_int2(blockIdx.x * blockDim.x + threadIdx.x,
                             __umul24(blockIdx.y, blockDim.y) + threadIdx.y);
  if (pos.x >= numCols || pos.y >= numRows) return;
  uchar4 rgba = rgbaImage[pos.y * numCols + pos.x];
  greyImage[pos.y * numCols + pos.x] = .25f * rgba.x + .625f * rgba.y + .125f * rgba.z;
}

__device__ unsigned char& channelOf(uchar4& pixel, Channel channel) {
  return channel == Red ? pixel.x : channel == Green ? pixel.y : pixel.z;
}

// Three launches write different bytes of the same pixels.
__global__ void blur(uchar4* in, uchar4* out, Channel channel, short numRows, size_t numCols,
                     bool opaque, char radius) {
  const float weights[] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
  if (c >= numCols || r >= numRows) return;
  float result = 0.f;
  for (int dr = -radius; dr <= radius; ++dr) {
    for (int dc = -radius; dc <= radius; ++dc) {
      int row = min(max(r + dr, 0), static_cast<int>(numRows - 1));
      int col = fminf(fmaxf(c + dc, 0), numCols - 1);
      result += channelOf(in[row * numCols + col], channel) * weights[dr + 2] * weights[dc + 2];
    }
  }
  channelOf(out[r * numCols + c], channel) = __float2uint_rn(__saturatef(result / 256) * 256);
  if (opaque) out[r * numCols + c].w = 255;
}

__global__ void findRange(const unsigned char* grey, int size, int* range) {
  int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i < size) atomicMin(range, grey[i]), atomicMax(range + 1, grey[i]);
}

__global__ void histogram(const unsigned char* grey, int size, const int* range, unsigned int* bins,
                          const size_t numBins) {
  extern __shared__ unsigned int local[];
  for (size_t b = threadIdx.x; b < numBins; b += blockDim.x) local[b] = 0;
  __syncthreads();
  int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i < size) {
    unsigned int bin =
        min(static_cast<unsigned int>(numBins - 1),
            static_cast<unsigned int>((grey[i] - range[0]) / float(range[1] - range[0]) * numBins));
    atomicInc(&local[bin], ~0u);
  }
  __syncthreads();
  if (threadIdx.x < numBins) atomicAdd(&(bins[threadIdx.x]), local[threadIdx.x]);
}

__global__ void sortBlock(unsigned char* values) {
  __shared__ unsigned char keys[128];
  __shared__ unsigned short onesOfWarp[4];
  unsigned char key = values[threadIdx.x];
  for (int bit = 0; bit < CHAR_BIT; bit++) {
    bool one = key >> bit & 1;
    unsigned ballot = __ballot_sync(~0, one), lane = threadIdx.x & 31;
    if (!lane) onesOfWarp[threadIdx.x >> 5] = __popc(ballot);
    int zeros = __syncthreads_count(!one), before = __popc(ballot & ((1u << lane) - 1));
    for (int w = 0; w < threadIdx.x / 32; w++) before += onesOfWarp[w];
    keys[one ? zeros + before : threadIdx.x - before] = key;
    __syncthreads();
    key = keys[threadIdx.x];
  }
  assert(threadIdx.x == 0 || keys[threadIdx.x - 1] <= key);
  values[threadIdx.x] = key;
}

int main() {
  const size_t numRows = 21, numCols = 35, size = numRows * numCols;
  uchar4 *image = new uchar4[size], *d_image, *d_blurred;
  for (size_t i = 0; i < size; i++) image[i] = make_uchar4(i * 3, i * i >> 3, 255 - i % 97, 7);
  unsigned char grey[size], *d_grey;
  int range[] = {INT_MAX, INT_MIN}, *d_range;
  unsigned int bins[12], *d_bins;
  cudaFree(0);
  cudaMalloc(&d_image, sizeof(uchar4) * size);
  cudaMalloc(&d_blurred, sizeof(uchar4) * size);
  cudaMalloc(&d_grey, size);
  cudaMalloc(&d_range, sizeof range);
  cudaMalloc(&d_bins, sizeof bins);
  cudaMemcpy(d_image, image, sizeof(uchar4) * size, cudaMemcpyHostToDevice);
  cudaMemcpy(d_range, range, sizeof range, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof bins);

  const dim3 blockSize(16, 8, 1), gridSize(numCols / 16 + 1, numRows / 8 + 1, 1);
  timer.Start();
  cudaStream_t streams[3];
  for (Channel channel : {Red, Green, Blue}) {
    cudaStreamCreate(streams + channel);
    blur<<<gridSize, blockSize, 0, streams[channel]>>>(d_image, d_blurred, channel, numRows,
                                                       numCols, channel == Blue, 2);
  }
  rgba_to_greyscale<<<gridSize, blockSize>>>(d_blurred, d_grey, numRows, numCols);
  findRange<<<size / 256 + 1, 256>>>(d_grey, size, d_range);
  histogram<<<size / 64 + 1, 64, sizeof bins>>>(d_grey, size, d_range, d_bins, 12);
  sortBlock<<<1, 128>>>(d_grey + 301);
  std::cout << std::boolalpha << "timed " << (timer.Stop() > 0) << ", "
            << cudaGetErrorString(cudaPeekAtLastError()) << std::endl;

  cudaMemcpy(image, d_blurred, sizeof(uchar4) * size, cudaMemcpyDeviceToHost);
  cudaMemcpy(grey, d_grey, size, cudaMemcpyDeviceToHost);
  cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
  for (unsigned int count : bins) std::cout << std::setw(4) << count;
  std::cout << "\nsorted";
  for (int i = 0; i < 128; i += 9) std::cout << ' ' << +grey[301 + i];
  std::cout << "\npixels" << std::hex;
  for (size_t i = 0; i < size; i += 101)
    std::cout << ' ' << *reinterpret_cast<unsigned*>(&image[i]);
  std::cout << std::endl;
  delete[] image;
}
