/* make_float4 and its kin. */
#ifndef WARPBOX_VECTOR_FUNCTIONS_H
#define WARPBOX_VECTOR_FUNCTIONS_H

#include "vector_types.h"

#define WARPBOX_MAKE(Vector, parameters, ...)                                  \
  static __host__ __device__ __forceinline__ Vector make_##Vector parameters { \
    Vector made = {__VA_ARGS__};                                               \
    return made;                                                               \
  }
#define WARPBOX_MAKERS(name, Part)                         \
  WARPBOX_MAKE(name##1, (Part x), x)                       \
  WARPBOX_MAKE(name##2, (Part x, Part y), x, y)            \
  WARPBOX_MAKE(name##3, (Part x, Part y, Part z), x, y, z) \
  WARPBOX_MAKE(name##4, (Part x, Part y, Part z, Part w), x, y, z, w)

WARPBOX_MAKERS(char, signed char)
WARPBOX_MAKERS(uchar, unsigned char)
WARPBOX_MAKERS(short, short)
WARPBOX_MAKERS(ushort, unsigned short)
WARPBOX_MAKERS(int, int)
WARPBOX_MAKERS(uint, unsigned int)
WARPBOX_MAKERS(long, long)
WARPBOX_MAKERS(ulong, unsigned long)
WARPBOX_MAKERS(longlong, long long)
WARPBOX_MAKERS(ulonglong, unsigned long long)
WARPBOX_MAKERS(float, float)
WARPBOX_MAKERS(double, double)
WARPBOX_MAKE(double4_16a, (double x, double y, double z, double w), x, y, z, w)
WARPBOX_MAKE(double4_32a, (double x, double y, double z, double w), x, y, z, w)
#undef WARPBOX_MAKERS
#undef WARPBOX_MAKE

#endif
