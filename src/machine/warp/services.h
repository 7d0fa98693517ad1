// What device code asks of the world outside the GPU: printf, malloc, free and assert.
#pragma once

#include <string>

#include "machine/sm.h"

namespace warpbox::machine {

struct Services {
  DeviceLimits limits;
  std::string output, errors;
  std::uint64_t output_left_out = 0;  ///< Bytes past the limit.
};

/// Carries out the call for each of its lanes, in lane order.
void serve_call(Services& services, Sm& sm, const Request& request, const ptx::Lanes& lanes);

}  // namespace warpbox::machine
