// The value of a tree for one thread. A condition runs for millions of threads, so only a refusal
// allocates.
#pragma once

#include "debug/expression/object.h"
#include "debug/expression/tree.h"

namespace warpbox::debug::expr {

// These throw Refusal.

/// Of a scalar.
Bits value_of(const Node& node, const ThreadView& thread);
/// Of a node that `is_object`. All of it can be read, and it may point into `thread`.
Object object_of(const Node& node, const ThreadView& thread);
/// Of a scalar that needs nothing.
Bits constant_value(const Node& node);

/// Whether a scalar may come out as `outcome` in any thread of this block. It reads no memory.
bool may_be(bool outcome, const Node& node, const ThreadView& thread);

}  // namespace warpbox::debug::expr
