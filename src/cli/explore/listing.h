// An exploration on the terminal, and as JSON.
#pragma once

#include "cli/explore/exploration.h"

namespace warpbox::cli {

void print_exploration(const Exploration& exploration, const ProgramArguments& program,
                       const SearchLimits& limits);
std::string exploration_json(const Exploration& exploration);

}  // namespace warpbox::cli
