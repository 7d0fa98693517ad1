// What ran where and when during one launch. Cycles count from the start of the launch.
#pragma once

#include <cstdint>
#include <vector>

namespace warpbox {

struct BlockSpan {
  std::uint64_t block = 0;  ///< Linear index in the grid.
  std::uint32_t sm = 0, slot = 0;
  std::uint64_t start = 0, end = 0;
  bool finished = true;  ///< False if the launch was stopped while the block was on its SM.
};

enum class WarpState : std::uint8_t {
  Running,      ///< Issuing, or waiting a few cycles for its own arithmetic.
  Memory,       ///< Waiting for a load, an atomic or a fence.
  Barrier,      ///< Waiting for the rest of its block.
  SwitchedOut,  ///< Ready, while its scheduler runs another warp.
  Sleeping,     ///< In __nanosleep, or held back by the schedule.
};

struct WarpSpan {
  std::uint64_t block = 0;
  std::uint32_t warp = 0;  ///< Within its block.
  std::uint32_t slot = 0;  ///< Within the SM; the scheduler is this modulo their number.
  WarpState state = WarpState::Running;
  std::uint32_t line = 0;
  std::uint64_t start = 0, end = 0;
};

/// A sample when the launch is large: the counts say how much was left out.
struct Timeline {
  std::vector<BlockSpan> blocks;
  std::uint64_t blocks_left_out = 0;
  std::vector<WarpSpan> warps;  ///< Of SM 0.
  std::uint64_t warp_spans_left_out = 0;
};

}  // namespace warpbox
