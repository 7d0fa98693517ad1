// inclusive_scan and exclusive_scan are with the reductions.
#include "reduce.h"
