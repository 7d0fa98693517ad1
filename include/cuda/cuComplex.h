/* Complex numbers as pairs of floats or doubles, for the host and the device. */
#ifndef WARPBOX_CUCOMPLEX_H
#define WARPBOX_CUCOMPLEX_H

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define WARPBOX_FUNCTION static __host__ __device__ __inline__
/* `f` is the suffix of the precision. Division scales its operands first, against overflow. */
#define WARPBOX_COMPLEX(Complex, Real, f)                                                \
  WARPBOX_FUNCTION Complex make_##Complex(Real real, Real imaginary) {                   \
    Complex made = {real, imaginary};                                                    \
    return made;                                                                         \
  }                                                                                      \
  WARPBOX_FUNCTION Real cuCreal##f(Complex a) { return a.x; }                            \
  WARPBOX_FUNCTION Real cuCimag##f(Complex a) { return a.y; }                            \
  WARPBOX_FUNCTION Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }              \
  WARPBOX_FUNCTION Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }    \
  WARPBOX_FUNCTION Complex cuCadd##f(Complex a, Complex b) {                             \
    return make_##Complex(a.x + b.x, a.y + b.y);                                         \
  }                                                                                      \
  WARPBOX_FUNCTION Complex cuCsub##f(Complex a, Complex b) {                             \
    return make_##Complex(a.x - b.x, a.y - b.y);                                         \
  }                                                                                      \
  WARPBOX_FUNCTION Complex cuCmul##f(Complex a, Complex b) {                             \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                 \
  }                                                                                      \
  WARPBOX_FUNCTION Complex cuCfma##f(Complex a, Complex b, Complex c) {                  \
    return cuCadd##f(cuCmul##f(a, b), c);                                                \
  }                                                                                      \
  WARPBOX_FUNCTION Complex cuCdiv##f(Complex a, Complex b) {                             \
    const Real scale = fabs##f(b.x) + fabs##f(b.y), x = b.x / scale, y = b.y / scale;    \
    const Real divisor = b.x * x + b.y * y;                                              \
    return make_##Complex((a.x * x + a.y * y) / divisor, (a.y * x - a.x * y) / divisor); \
  }
WARPBOX_COMPLEX(cuFloatComplex, float, f)
WARPBOX_COMPLEX(cuDoubleComplex, double, )

WARPBOX_FUNCTION cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
WARPBOX_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_cuDoubleComplex(a.x, a.y);
}
WARPBOX_FUNCTION cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_cuFloatComplex((float)a.x, (float)a.y);
}
#undef WARPBOX_COMPLEX
#undef WARPBOX_FUNCTION

#endif
