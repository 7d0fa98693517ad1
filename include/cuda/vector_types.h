/* float4 and its kin, and dim3. Valid C as well as C++.
 *
 * The alignments are CUDA's. They let a GPU move a float4 in one access, and they are why casting
 * an arbitrary float* to float4* can fault. */
#ifndef WARPBOX_VECTOR_TYPES_H
#define WARPBOX_VECTOR_TYPES_H

/* Course helpers test this name. */
#define __VECTOR_TYPES_H__

#include "host_defines.h"

#define WARPBOX_VECTORS(name, T, align2, align4) \
  typedef struct name##1 {                       \
    T x;                                         \
  }                                              \
  name##1;                                       \
  typedef struct __align__(align2) name##2 {     \
    T x, y;                                      \
  }                                              \
  name##2;                                       \
  typedef struct name##3 {                       \
    T x, y, z;                                   \
  }                                              \
  name##3;                                       \
  typedef struct __align__(align4) name##4 {     \
    T x, y, z, w;                                \
  }                                              \
  name##4;

WARPBOX_VECTORS(char, signed char, 2, 4)
WARPBOX_VECTORS(uchar, unsigned char, 2, 4)
WARPBOX_VECTORS(short, short, 4, 8)
WARPBOX_VECTORS(ushort, unsigned short, 4, 8)
WARPBOX_VECTORS(int, int, 8, 16)
WARPBOX_VECTORS(uint, unsigned int, 8, 16)
WARPBOX_VECTORS(long, long, 16, 16)
WARPBOX_VECTORS(ulong, unsigned long, 16, 16)
WARPBOX_VECTORS(longlong, long long, 16, 16)
WARPBOX_VECTORS(ulonglong, unsigned long long, 16, 16)
WARPBOX_VECTORS(float, float, 8, 16)
WARPBOX_VECTORS(double, double, 16, 16)
#undef WARPBOX_VECTORS

/* CUDA 13 asks for these names in place of double4. */
typedef double4 double4_16a;
typedef struct __align__(32) double4_32a {
  double x, y, z, w;
}
double4_32a;

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
#if __cplusplus >= 201103L
#define WARPBOX_DIM3 __host__ __device__ __attribute__((always_inline)) constexpr
#else
#define WARPBOX_DIM3 __host__ __device__
#endif
  WARPBOX_DIM3 dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  WARPBOX_DIM3 dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
#if __cplusplus >= 201103L
  WARPBOX_DIM3 operator uint3() const { return uint3{x, y, z}; }
#endif
#undef WARPBOX_DIM3
#endif
} dim3;

#endif
