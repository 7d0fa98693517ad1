// What the code does with the result of `__activemask()`.
//
// The mask names the lanes that happen to be together. Code that reads it and adapts is right for
// any mask: it elects a leader among them, or counts its rank. Code that only hands it to a shuffle
// from a fixed lane, or lets a fixed lane speak for a vote, takes it for the whole warp.
#pragma once

#include <optional>

#include "ptx/program.h"

namespace warpbox::check {

/// For the `__activemask()` at `pc`: an instruction that works only if no lane is missing from it.
std::optional<std::uint32_t> find_trust_in_active_mask(const ptx::Program& program,
                                                       std::uint32_t pc);

/// Whether the warp-wide operation at `pc` has its mask straight from an `__activemask()`.
bool has_active_mask(const ptx::Program& program, std::uint32_t pc);

}  // namespace warpbox::check
