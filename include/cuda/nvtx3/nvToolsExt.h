/* The newer name of the same header. */
#include "../nvToolsExt.h"
