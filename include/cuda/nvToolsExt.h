/* NVTX labels a program for NVIDIA's profilers. With none attached, as here, its calls do nothing.
 */
#ifndef WARPBOX_NVTOOLSEXT_H
#define WARPBOX_NVTOOLSEXT_H

typedef unsigned long nvtxRangeId_t;

static __inline__ void nvtxMarkA(const char* label) { (void)label; }
static __inline__ int nvtxRangePushA(const char* label) { return (void)label, -2; }
static __inline__ int nvtxRangePop(void) { return -2; }
static __inline__ nvtxRangeId_t nvtxRangeStartA(const char* label) { return (void)label, 0; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) { (void)range; }

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA

#endif
