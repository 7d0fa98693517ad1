// Layers of a small language model: packed loads, a warp per row, an online softmax, layer
// normalisation, half-precision weights, and a product with a tile of registers per thread.
#include <assert.h>
#include <cuda_fp16.h>
#include <float.h>
#include <stdio.h>

#define CEIL_DIV(M, N) (((M) + (N)-1) / (N))
#define WARP_SIZE 32U
#define GELU_SCALING_FACTOR sqrtf(2.0f / M_PI)
#define FLOAT4(value) (reinterpret_cast<float4*>(&(value))[0])
typedef half floatX;

template <class Element>
struct alignas(16) Packed128 {
  Packed128() = default;
  __device__ explicit Packed128(int4 bits) { memcpy(&payload, &bits, sizeof(bits)); }
  __device__ Element& operator[](int index) { return payload[index]; }
  __device__ int4 get_bits() const {
    int4 bits;
    memcpy(&bits, &payload, sizeof(bits));
    return bits;
  }
  static constexpr const size_t size = sizeof(int4) / sizeof(Element);
  Element payload[size];
};
typedef Packed128<floatX> x128;

__global__ void gelu(floatX* out, const floatX* inp) {
  int idx = (blockIdx.x * blockDim.x + threadIdx.x) * x128::size;
  x128 packed_out, packed_inp{__ldcs(reinterpret_cast<const int4*>(inp + idx))};
  for (int k = 0; k < packed_inp.size; ++k) {
    float xi = (float)packed_inp[k];
    packed_out[k] =
        (floatX)(0.5f * xi * (1.0f + tanhf(GELU_SCALING_FACTOR * (xi + 0.044715f * xi * xi * xi))));
  }
  __stcg(reinterpret_cast<int4*>(out + idx), packed_out.get_bits());
}

__device__ inline float warpSum(float val) {
  for (int offset = 16; offset > 0; offset /= 2) val += __shfl_xor_sync(0xFFFFFFFF, val, offset);
  return val;
}
__device__ inline float warpMax(float val) {
  for (int offset = 16; offset > 0; offset /= 2)
    val = fmaxf(val, __shfl_xor_sync(0xFFFFFFFF, val, offset));
  return val;
}

using reduction_func_t = float (*)(float);
template <reduction_func_t warp_reduction>
__device__ inline float blockReduce(float val, float out_of_bounds = 0.0f) {
  __shared__ float shared_val[WARP_SIZE];
  const int lane_id = threadIdx.x % WARP_SIZE;
  val = warp_reduction(val);
  if (lane_id == 0) shared_val[threadIdx.x / WARP_SIZE] = val;
  __syncthreads();
  val = warp_reduction(lane_id < blockDim.x / WARP_SIZE ? shared_val[lane_id] : out_of_bounds);
  __syncthreads();
  return val;
}

__global__ void layernorm(float* __restrict__ out, const floatX* __restrict__ inp, int N, int C) {
  int row = blockIdx.x * (blockDim.x / WARP_SIZE) + threadIdx.x / WARP_SIZE,
      lane = threadIdx.x % WARP_SIZE;
  if (row >= N) return;
  const half2* x = (const half2*)(inp + row * C);
  float sum = 0, squares = 0;
  for (int i = lane; i < C / 2; i += WARP_SIZE) {
    float2 pair = __half22float2(x[i]);
    sum += pair.x + pair.y;
    squares = fmaf(pair.x, pair.x, __fmaf_rn(pair.y, pair.y, squares));
  }
  float mean = warpSum(sum) / C, scale = rsqrtf(warpSum(squares) / C - mean * mean + 1e-5f);
  for (int c = lane; c < C; c += WARP_SIZE)
    __stcs(out + row * C + c, scale * (__half2float(inp[row * C + c]) - mean));
}

template <const int BM, const int BK, const int TM>
__global__ void __launch_bounds__(BM* BM / (TM * TM))
    scores(int N, int K, float alpha, float* A, float* C) {
  __shared__ __align__(16) float As[BM * BK], Bs[BK][BM + 1];
  const uint threadCol = threadIdx.x % (BM / TM), threadRow = threadIdx.x / (BM / TM);
  const uint innerRow = threadIdx.x / (BK / 4), innerCol = threadIdx.x % (BK / 4) * 4;
  assert(blockDim.x * 4 == BM * BK);
  float results[TM * TM] = {0.0}, regM[TM], regN[TM];
  for (uint bk = 0; bk < K; bk += BK) {
    FLOAT4(As[innerRow * BK + innerCol]) =
        FLOAT4(A[(blockIdx.y * BM + innerRow) * K + bk + innerCol]);
    float4 tmp = FLOAT4(A[(blockIdx.x * BM + innerRow) * K + bk + innerCol]);
    for (int i = 0; i < 4; i++) Bs[innerCol + i][innerRow] = (&tmp.x)[i];
    __syncthreads();
    for (uint k = 0; k < BK; ++k) {
#pragma unroll
      for (uint i = 0; i < TM; ++i)
        regM[i] = As[(threadRow * TM + i) * BK + k], regN[i] = Bs[k][threadCol * TM + i];
#pragma unroll
      for (uint i = 0; i < TM * TM; ++i) results[i] += regM[i / TM] * regN[i % TM] * alpha;
    }
    __syncthreads();
  }
  for (uint i = 0; i < TM; ++i)
    FLOAT4(C[(blockIdx.y * BM + threadRow * TM + i) * N + blockIdx.x * BM + threadCol * TM]) =
        FLOAT4(results[i * TM]);
}

__global__ void causal_softmax(float* x, int T) {
  x += blockIdx.x * T;
  float maxval = -INFINITY, sumval = 0.0f;
  for (int i = threadIdx.x; i <= blockIdx.x; i += blockDim.x) {
    float old_maxval = maxval;
    maxval = max(maxval, x[i]);
    sumval = sumval * expf(old_maxval - maxval) + expf(x[i] - maxval);
  }
  float block_max = blockReduce<warpMax>(maxval, -FLT_MAX);
  float scale = __frcp_rn(blockReduce<warpSum>(sumval * expf(maxval - block_max)));
  for (int i = threadIdx.x; i < T; i += blockDim.x)
    x[i] = i <= blockIdx.x ? __expf(x[i] - block_max) * scale : 0;
}

int main() {
  const int T = 64, C = 48;
  static floatX input[T * C];
  static float attention[T][T];
  for (int i = 0; i < T * C; i++) input[i] = __float2half((i * i % 61 - 25) / 16.0f);
  floatX *d_input, *d_active;
  float *d_normal, *d_attention;
  cudaStream_t main_stream;
  cudaStreamCreateWithFlags(&main_stream, cudaStreamNonBlocking);
  cudaMallocAsync(&d_input, sizeof input, main_stream);
  cudaMalloc(&d_active, sizeof input);
  cudaMalloc(&d_normal, T * C * sizeof(float));
  cudaMalloc(&d_attention, sizeof attention);
  cudaMemcpyAsync(d_input, input, sizeof input, cudaMemcpyHostToDevice, main_stream);
  gelu<<<CEIL_DIV(T * C, 128 * x128::size), 128, 0, main_stream>>>(d_active, d_input);
  cudaFreeAsync(d_input, main_stream);
  layernorm<<<CEIL_DIV(T, 3), 96, 0, main_stream>>>(d_normal, d_active, T, C);
  scores<32, 8, 4><<<dim3(2, 2), 64, 0, main_stream>>>(T, C, 0.05f, d_normal, d_attention);
  causal_softmax<<<T, 64, 0, main_stream>>>(d_attention, T);
  cudaMemcpyAsync(attention, d_attention, sizeof attention, cudaMemcpyDeviceToHost, main_stream);
  printf("%s\n", cudaGetErrorName(cudaStreamSynchronize(main_stream)));
  for (int t = 0; t < T; t += 9) {
    float sum = 0;
    for (float a : attention[t]) sum += a;
    printf("token %2d: first %.3f, itself %.3f, sum %.3f\n", t, attention[t][0], attention[t][t],
           sum);
  }
}
