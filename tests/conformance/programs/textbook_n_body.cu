// A physics course: bodies in tiles of shared memory with home-made vector operators, in float and
// double, then heat on a pitched grid until it settles, and a Monte Carlo estimate.
#include <math_constants.h>
#include <stdint.h>
#include <stdio.h>

inline __host__ __device__ float3 operator-(float4 a, float4 b) {
  return make_float3(a.x - b.x, a.y - b.y, a.z - b.z);
}
inline __host__ __device__ float3 operator*(float3 a, float s) {
  return make_float3(a.x * s, a.y * s, a.z * s);
}
inline __host__ __device__ void operator+=(float3& a, float3 b) {
  a.x += b.x, a.y += b.y, a.z += b.z;
}
inline __host__ __device__ float dot(float3 a, float3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline __device__ __host__ float clamp(float f, float a, float b) { return fmaxf(a, fminf(f, b)); }
inline __device__ __host__ float lerp(float a, float b, float t) { return a + t * (b - a); }

namespace physics {
struct Params {
  float softening, dt;
  int bodies;
  struct {
    float3 low, high;
  } box;
  bool walls;
};
__constant__ Params params;
static __device__ const float kDamping[2] = {1.0f, 0.995f};

__device__ __forceinline__ float3 attraction(float4 me, float4 other) {
  float3 r = other - me;
  float inverse = rsqrtf(dot(r, r) + params.softening);
  return r * (other.w * inverse * inverse * inverse);
}

__global__ void integrate(float4* __restrict__ next, const float4* __restrict__ now,
                          float3* velocity) {
  extern __shared__ float4 tile[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = now[i];
  float3 acc = {0.0f, 0.0f, 0.0f};
  for (int first = 0; first < params.bodies; first += blockDim.x) {
    tile[threadIdx.x] = now[first + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (unsigned j = 0; j < blockDim.x;) acc += attraction(me, tile[j++]);
    __syncthreads();
  }
  velocity[i] += acc * params.dt;
  float3 step = velocity[i] * kDamping[params.walls] * params.dt;
  next[i] = make_float4(clamp(me.x + step.x, params.box.low.x, params.box.high.x), me.y + step.y,
                        lerp(me.z, me.z + step.z, 1), me.w);
}
}  // namespace physics

namespace {
__global__ void place(float4* bodies, float3* velocity) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float s, c;
  sincosf(2 * CUDART_PI_F * i / 37, &s, &c);
  bodies[i] = make_float4(c * cbrtf(i + 1), s * powf(i + 1, 0.3f), tanhf(i / 64.0f - 1),
                          __expf(-i / 100.0f));
  velocity[i] = make_float3(-s, c, 0);
}

__global__ void energy(const float4* bodies, const float3* velocity, double* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(total,
            0.5 * bodies[i].w * pow(norm3df(velocity[i].x, velocity[i].y, velocity[i].z), 2));
}

#define AT(grid, y, x) ((double*)((char*)(grid) + (y)*pitch))[x]
__global__ void jacobi(double* next, const double* now, size_t pitch, int n,
                       unsigned long long* change) {
  int x = threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x < n - 1 && y < n - 1) {
    AT(next, y, x) =
        (AT(now, y - 1, x) + AT(now, y + 1, x) + AT(now, y, x - 1) + AT(now, y, x + 1)) / 4;
    atomicMax(change, __double_as_longlong(abs(AT(next, y, x) - AT(now, y, x))));
  }
}

struct Random {
  uint64_t state;
  __device__ explicit Random(uint64_t seed) : state(seed * 0x9E3779B97F4A7C15ULL + 1) {}
  __device__ float operator()() {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return ldexpf(__umul64hi(state, 1 << 12), -12);
  }
};

__managed__ unsigned hits;
__global__ void darts(int throws) {
  Random random(blockIdx.x * blockDim.x + threadIdx.x);
  unsigned mine = 0;
  do {
    float x = random(), y = random();
    mine += (double)x * x + (double)y * y <= 1;
  } while (--throws);
  atomicAdd(&hits, mine);
}
}  // namespace

int main() {
  const int N = 128;
  physics::Params host = {0.1f, 0.01f, N, {{-4, -4, -4}, {4, 4, 4}}, true};
  cudaMemcpyToSymbol(physics::params, &host, sizeof host);
  float4 *position[2], sample[2];
  float3* velocity;
  double *total, kinetic = 0;
  for (auto& p : position) cudaMalloc(&p, N * sizeof *p);
  cudaMalloc(&velocity, N * sizeof(float3));
  cudaMalloc(&total, sizeof(double));
  cudaMemset(total, 0, sizeof(double));
  place<<<N / 32, 32>>>(position[0], velocity);
  for (int step = 0; step < 4; step++)
    physics::integrate<<<N / 64, 64, 64 * sizeof(float4)>>>(position[1 - step % 2],
                                                            position[step % 2], velocity);
  energy<<<1, N>>>(position[0], velocity, total);
  cudaMemcpy2D(sample, sizeof(float4), position[0] + 5, 100 * sizeof(float4), sizeof(float4), 2,
               cudaMemcpyDeviceToHost);
  cudaMemcpy(&kinetic, total, sizeof kinetic, cudaMemcpyDeviceToHost);
  for (float4 p : sample) printf("body at %.3f %.3f %.3f\n", p.x, p.y, p.z);
  printf("kinetic energy %.2f\n", kinetic);

  enum { n = 12 };
  double plate[n][n] = {}, *grid[2], change;
  size_t pitch;
  for (int x = 0; x < n; x++) plate[0][x] = 100;
  for (int g = 0; g < 2; g++) {
    cudaMallocPitch(&grid[g], &pitch, sizeof plate[0], n);
    cudaMemcpy2D(grid[g], pitch, plate, sizeof plate[0], sizeof plate[0], n,
                 cudaMemcpyHostToDevice);
  }
  int sweeps = 0;
  do {
    cudaMemsetAsync(total, 0, sizeof(double));
    jacobi<<<dim3{1, 3}, dim3{16, 4}>>>(grid[1], grid[0], pitch, n, (unsigned long long*)total);
    std::swap(grid[0], grid[1]);
    cudaMemcpy(&change, total, sizeof change, cudaMemcpyDeviceToHost);
  } while (++sweeps < 100 && change > 0.3);
  cudaMemcpy2D(plate, sizeof plate[0], grid[0], pitch, sizeof plate[0], n, cudaMemcpyDeviceToHost);
  printf("%d sweeps, centre %.10f\n", sweeps, plate[n / 2][n / 2]);

  darts<<<4, 50>>>(20);
  cudaDeviceSynchronize();
  printf("pi is about %g\n", 4.0 * hits / 4000);
  return cudaGetLastError();
}
