// A graphics assignment: a renderer class, its constants in one struct, circles culled per tile
// through a scan, and colours read through casts to vector types.
#include <cuda.h>
#include <cuda_runtime.h>
#include <driver_functions.h>
#include <math.h>
#include <stdio.h>

#include <string>

#define TILE 8
#define SCAN_BLOCK_DIM (TILE * TILE)
#define CLAMP(x, minimum, maximum) std::max(minimum, std::min(x, maximum))

typedef enum { FLAT, RAMP } SceneName;
struct GlobalConstants {
  SceneName sceneName;
  int numCircles;
  float *position, *color, *radius;
  int imageWidth, imageHeight;
  float* imageData;
};
__constant__ GlobalConstants cuConstRendererParams;
__constant__ float cuConstColorRamp[4][3];

__device__ __inline__ float3 lookupColor(float coord) {
  int base = min(static_cast<int>(coord * 4), 3);
  return *(float3*)cuConstColorRamp[base];
}

inline __device__ uint warpScanInclusive(uint idata, volatile uint* s_Data, uint size) {
  uint pos = 2 * threadIdx.x - (threadIdx.x & (size - 1));
  s_Data[pos] = 0;
  pos += size;
  s_Data[pos] = idata;
  for (uint offset = 1; offset < size; offset <<= 1) {
    __syncwarp();
    uint sum = s_Data[pos] + s_Data[pos - offset];
    __syncwarp();
    s_Data[pos] = sum;
  }
  return s_Data[pos];
}

__device__ __inline__ void shadePixel(int circleIndex, float2 pixelCenter, float3 p,
                                      float4* imagePtr) {
  float diffX = p.x - pixelCenter.x, diffY = p.y - pixelCenter.y;
  float pixelDist = diffX * diffX + diffY * diffY, rad = cuConstRendererParams.radius[circleIndex];
  if (pixelDist > rad * rad) return;
  float3 rgb;
  if (cuConstRendererParams.sceneName == RAMP)
    rgb = lookupColor(pixelDist / (rad * rad));
  else
    rgb = *(float3*)&(cuConstRendererParams.color[3 * circleIndex]);
  float4 existing = *imagePtr, blended;
  blended.x = .5f * rgb.x + .5f * existing.x;
  blended.y = .5f * rgb.y + .5f * existing.y;
  blended.z = .5f * rgb.z + .5f * existing.z;
  blended.w = .5f + existing.w;
  *imagePtr = blended;
}

__global__ void kernelClearImage(float r, float g, float b, float a) {
  *(float4*)(&cuConstRendererParams.imageData[4 * (blockIdx.x * blockDim.x + threadIdx.x)]) =
      make_float4(r, g, b, a);
}

__global__ void kernelRenderTiles() {
  __shared__ uint scratch[2 * SCAN_BLOCK_DIM], hits[SCAN_BLOCK_DIM], totals[2];
  const GlobalConstants& params = cuConstRendererParams;
  short left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  short x = left + threadIdx.x % TILE, y = top + threadIdx.x / TILE;
  float4* pixel = (float4*)params.imageData + y * params.imageWidth + x;
  for (int first = 0; first < params.numCircles; first += SCAN_BLOCK_DIM) {
    int index = first + threadIdx.x;
    uint inBox = 0;
    if (index < params.numCircles) {
      float3 p = *(float3*)(&params.position[3 * index]);
      float dx = p.x - fmin(fmax(p.x, left), left + TILE),
            dy = p.y - ::min(::max(p.y, 1.f * top), top + 8.0);
      inBox = dx * dx + dy * dy <= params.radius[index] * params.radius[index];
    }
    uint rank = warpScanInclusive(inBox, scratch, warpSize);
    if (threadIdx.x % 32 == 31) totals[threadIdx.x / 32] = rank;
    __syncthreads();
    if (inBox) hits[rank - 1 + (threadIdx.x < 32 ? 0 : totals[0])] = index;
    uint count = totals[0] + totals[1];
    __syncthreads();
    for (uint i = 0; i < count; i++)
      shadePixel(hits[i], make_float2(x + 0.5f, y + 0.5f), ((float3*)params.position)[hits[i]],
                 pixel);
  }
}

class CircleRenderer {
 public:
  virtual ~CircleRenderer(){};
  virtual void render(SceneName scene) = 0;
};

class CudaRenderer : public CircleRenderer {
  static const int kCircles = 90, kWidth = 32, kHeight = 16;
  GlobalConstants params;

  static float* table(int count, int step, int modulus, float scale) {
    float *host = new float[count], *device;
    for (int i = 0; i < count; i++) host[i] = (i * step % modulus + 1) * scale;
    cudaMalloc(&device, sizeof(float) * count);
    cudaMemcpy(device, host, sizeof(float) * count, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
  }

 public:
  CudaRenderer() {
    params.numCircles = kCircles, params.imageWidth = kWidth, params.imageHeight = kHeight;
    params.position = table(3 * kCircles, 29, 127, 0.25f);
    params.color = table(3 * kCircles, 5, 16, 0.0625f);
    params.radius = table(kCircles, 3, 7, 0.5f);
    cudaMalloc(&params.imageData, sizeof(float) * 4 * kWidth * kHeight);
    float ramp[4][3] = {{1.f, 1.f, 1.f}, {.75f, .5f, 1.f}, {.5f, .25f, 1.f}, {.25f, 0.f, 1.f}};
    cudaMemcpyToSymbol(cuConstColorRamp, ramp, sizeof(float) * 3 * 4);
  }
  ~CudaRenderer() {
    for (float* p : {params.position, params.color, params.radius, params.imageData}) cudaFree(p);
  }
  void render(SceneName scene) {
    params.sceneName = scene;
    cudaMemcpyToSymbol(cuConstRendererParams, &params, sizeof(GlobalConstants));
    dim3 blockDim(SCAN_BLOCK_DIM, 1);
    dim3 gridDim(kWidth / TILE, kHeight / TILE);
    kernelClearImage<<<kHeight, kWidth>>>(0.f, 0.f, 0.f, 1.f);
    kernelRenderTiles<<<gridDim, blockDim>>>();
    float image[kHeight][kWidth][4];
    cudaMemcpy(image, params.imageData, sizeof image, cudaMemcpyDeviceToHost);
    for (int y = 0; y < kHeight; y += 2) {
      std::string row;
      for (int x = 0; x < kWidth; x++) row += '0' + int(9.f * CLAMP(image[y][x][0], 0.f, 1.f));
      printf("%s %g\n", row.c_str(), image[y][y][3]);
    }
  }
};

int main() {
  CircleRenderer* renderer = new CudaRenderer();
  renderer->render(FLAT);
  renderer->render(RAMP);
  delete renderer;
}
