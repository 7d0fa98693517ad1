// When each register holds a value that may still be read.
#pragma once

#include "ptx/passes/data_flow.h"

namespace warpbox::ptx {

/// Operation n reads at time 2n + 2 and writes at 2n + 3. A register that is live at time 0 is read
/// before it is written.
struct Span {
  std::uint32_t begin, end;  ///< `end` is excluded.

  bool operator<(const Span& other) const { return begin < other.begin; }
};

using Lifetime = std::vector<Span>;  ///< Sorted and disjoint.

/// By register.
std::vector<Lifetime> find_lifetimes(Body& body, Budget& work);

}  // namespace warpbox::ptx
