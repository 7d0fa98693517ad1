/* NVTX labels a program for NVIDIA's profilers. None is attached here, so its calls do nothing. */
#ifndef WARPBOX_NVTOOLSEXT_H
#define WARPBOX_NVTOOLSEXT_H

typedef unsigned long nvtxRangeId_t;

enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };
typedef struct {
  unsigned short version, size;
  unsigned category;
  int colorType;
  unsigned color;
  int messageType;
  union {
    const char* ascii;
  } message;
} nvtxEventAttributes_t;
#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)

static __inline__ void nvtxMarkEx(const nvtxEventAttributes_t* mark) { (void)mark; }
static __inline__ int nvtxRangePushEx(const nvtxEventAttributes_t* mark) { return (void)mark, -2; }
static __inline__ void nvtxMarkA(const char* label) { (void)label; }
static __inline__ int nvtxRangePushA(const char* label) { return (void)label, -2; }
static __inline__ int nvtxRangePop(void) { return -2; }
static __inline__ nvtxRangeId_t nvtxRangeStartA(const char* label) { return (void)label, 0; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) { (void)range; }

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA

#endif
