// The order in which compilers visit the blocks of a function.
#pragma once

#include <cstdint>
#include <vector>

namespace warpbox::base {

/// For each node, the nodes that its edges lead to.
using Successors = std::vector<std::vector<std::uint32_t>>;

/// The nodes that node 0 reaches, in the reverse of the order in which a depth-first walk leaves
/// them. An edge then goes backwards, or to its own node, only if it closes a cycle.
std::vector<std::uint32_t> reverse_postorder(const Successors& graph);

}  // namespace warpbox::base
