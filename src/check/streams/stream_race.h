// The details of a race between launches, copies and the host. See check/mistake.h.
#pragma once

#include <cstdint>

namespace warpbox::check {

/// Two whole operations that may overlap.
struct StreamRace {
  enum class Actor { Kernel, Call, Host };
  struct Side {
    Actor actor = Actor::Kernel;
    std::uint32_t stream = 0;
  };
  Side earlier, later;
  std::uint64_t offset = 0;
  std::uint32_t element_bytes = 0;  ///< 0 where that is not known.
};

}  // namespace warpbox::check
