// The parts of `simplify`.
//
// We compile with hardly any optimisation, so that every memory access in the source still happens.
// The arithmetic between the accesses is then far longer than a GPU would run. These passes shorten
// it, for speed and for believable timing, and never touch an access except to respell its address.
#pragma once

#include "ptx/passes/data_flow.h"
#include "ptx/passes/passes.h"

namespace warpbox::ptx {

/// Replaces each value by the simplest one known to equal it. Returns whether it decided a branch.
bool propagate_values(Body& body, ConstantPool& constants);

/// Rewrites one operation by the laws of arithmetic; often it becomes a move.
void apply_algebra(Operation& operation, const DataFlow& flow, ConstantPool& constants);

/// Merges a multiplication or a shift into the addition that reads it.
void fuse_additions(Body& body, const ConstantPool& constants);

}  // namespace warpbox::ptx
