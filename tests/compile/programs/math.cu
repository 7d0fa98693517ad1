#include <cuComplex.h>
#include <math_constants.h>

#include <cmath>

#include "expect.h"

constexpr int kMost = 200;
__managed__ double from_device[kMost];

// The same text runs on both sides: the C names, then the overloads of namespace std.
template <class Real>
__host__ __device__ int evaluate(Real x, Real y, double* out) {
  int n = 0, whole;
  Real part, other;
#define ONE(name) out[n++] = name##f(x), out[n++] = std::name(x)
#define TWO(name) out[n++] = name##f(y, x), out[n++] = std::name(y, x)
#define CUDAS(name) out[n++] = name##f(x), out[n++] = name(x)
  ONE(sin), ONE(cos), ONE(tan), ONE(asin), ONE(acos), ONE(atan), ONE(sinh), ONE(cosh), ONE(tanh);
  ONE(asinh), ONE(atanh), ONE(exp), ONE(exp2), ONE(expm1), ONE(log), ONE(log2), ONE(log10);
  ONE(log1p), ONE(logb), ONE(ilogb), ONE(sqrt), ONE(cbrt), ONE(erf), ONE(erfc), ONE(tgamma);
  ONE(lgamma), ONE(fabs), ONE(floor), ONE(ceil), ONE(trunc), ONE(rint), ONE(nearbyint), ONE(round);
  ONE(lrint), ONE(llrint), ONE(lround), ONE(llround);
  TWO(atan2), TWO(pow), TWO(hypot), TWO(fdim), TWO(fmod), TWO(remainder), TWO(nextafter);
  TWO(fmin), TWO(fmax), TWO(copysign);
  CUDAS(rsqrt), CUDAS(rcbrt), CUDAS(exp10), CUDAS(sinpi), CUDAS(cospi), CUDAS(erfinv);
  CUDAS(erfcinv), CUDAS(erfcx), CUDAS(normcdf), CUDAS(normcdfinv), CUDAS(j0), CUDAS(y1);
  out[n++] = std::frexp(y, &whole), out[n++] = whole;
  out[n++] = std::modf(-y, &part), out[n++] = part;
  out[n++] = std::remquo(y, x, &whole), out[n++] = whole % 8;
  sincos(x, &part, &other), out[n++] = part, out[n++] = other;
  sincospi(x, &part, &other), out[n++] = part, out[n++] = other;
  out[n++] = std::ldexp(x, 3), out[n++] = std::scalbn(x, -3), out[n++] = std::fma(x, y, x);
  out[n++] = pow(y, 3), out[n++] = std::pow(2, 10), out[n++] = sqrt(16), out[n++] = abs(-y);
  out[n++] = cuCabs(cuCdiv(make_cuDoubleComplex(x, y), make_cuDoubleComplex(y, 1)));
  return n;
}

__device__ float (*table[])(float) = {expf, sqrtf};

template <class Real>
__global__ void on_device(Real x, Real y) {
  EXPECT(table[0](0) == 1 && table[1](9) == 3);
  evaluate(x, y, from_device);
  const Real infinity = opaque<Real>(CUDART_INF);
  EXPECT(std::isinf(infinity) && isnan(infinity - infinity) && !isfinite(infinity));
  EXPECT(__signbitf(-x) == 1 && __signbit(x) == 0);
  EXPECT(signbit(-x) && max(x, infinity - infinity) == x);
  EXPECT(std::abs(opaque(-3LL)) == 3 && max(opaque(-1), 1u) == ~0u && min(opaque(-1), 1) == -1);
  EXPECT(std::fmod(opaque(1e20f), 3.0f) == 2 && std::round(opaque(0.49999997f)) == 0);
}

template <class Real>
void compare(Real x, Real y) {
  on_device<<<1, 1>>>(x, y);
  cudaDeviceSynchronize();
  double expected[kMost];
  for (int i = 0, count = evaluate(x, y, expected); i < count; i++) {
    if (fabs(from_device[i] - expected[i]) <= 2e-6 * fabs(expected[i])) continue;
    printf("result %d is %.9g, not %.9g\n", i, from_device[i], expected[i]);
    failures = 1;
  }
}

int main() {
  compare(0.625f, 7.25f);
  compare(0.3, 2.5);
  return finish();
}
