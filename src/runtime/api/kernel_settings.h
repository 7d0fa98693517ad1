// What cudaFuncSetAttribute and its kin have set for a kernel, and so how many of its blocks fit.
#pragma once

#include "runtime/core/runtime.h"

namespace warpbox::runtime {

/// The preferred shared part of a split store, as a percentage; -1 for none.
int carveout_of(const Runtime& state, const Function& function);
/// More than the default has to be asked for, with cudaFuncSetAttribute.
std::uint64_t dynamic_shared_limit(const Runtime& state, const Function& function);

}  // namespace warpbox::runtime
