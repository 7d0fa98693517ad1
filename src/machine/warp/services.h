// What device code asks of the world outside the GPU: printf, malloc, free and assert.
#pragma once

#include <functional>
#include <string>

#include "machine/sm.h"

namespace warpbox::machine {

struct Services {
  DeviceLimits limits;
  std::string output, errors;
  std::uint64_t output_left_out = 0;  ///< Bytes past the limit.
};

/// One thread's call.
struct Caller {
  const Launch& launch;
  GlobalMemory& memory;
  Position position;
  std::array<std::uint64_t, 4> arguments{};
  /// The bytes at a generic address as this thread sees them, to the end of their object.
  std::function<std::span<const std::byte>(std::uint64_t address)> bytes_at;
  /// Counts a fault, and returns the first of its kind at this call, for details.
  std::function<Fault*(FaultKind)> raise;
};

/// Returns the call's result.
std::uint64_t serve_call(Services& services, const Caller& caller);
/// Carries out the call for each of its lanes, in lane order.
void serve_call(Services& services, Sm& sm, const Request& request, const ptx::Lanes& lanes);

}  // namespace warpbox::machine
