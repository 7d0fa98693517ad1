/* This is the header of the driver API, which warpbox does not run. Most programs that include it
 * use only the runtime API, so it exists, and a call such as cuInit is refused by name. */
#include "cuda_runtime.h"

#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif
