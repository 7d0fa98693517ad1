// Runs a twin warp for as long as it has the events that it needs.
#pragma once

#include "debug/twin/memory_image.h"
#include "debug/twin/twin_warp.h"

namespace warpbox::debug {

/// Decides where twins stop. The group that runs is always the warp's first.
class Listener {
 public:
  virtual ~Listener() = default;

  /// The group is about to run this statement. For the lanes `entering`, it starts a line.
  virtual std::optional<Halt> at_statement(TwinWarp& warp, std::uint32_t statement,
                                           LaneMask entering) = 0;
  /// These lanes have returned from a call, or have exited.
  virtual std::optional<Halt> after_return(TwinWarp& /*warp*/, LaneMask /*lanes*/) { return {}; }
  /// Only for a warp that `is_scrutinised`.
  virtual std::optional<Halt> before_instruction(TwinWarp& /*warp*/) { return {}; }
};

struct Surroundings {
  const DebugInfo& info;
  const TwinLaunch& launch;
  MemoryImage& memory;
  Listener& listener;
  std::span<const std::byte> shared;  ///< Of the warp's block.
  bool is_timed = true;               ///< On the plain machine, lanes do not wait for each other.
  bool events_keep_order = true;      ///< No event is late but those of `held_reads`.
  /// The real warp is at a barrier or has ended, so no event that is missing will still come.
  bool must_catch_up = false;
};

/// The warp's first group at one instruction.
struct Turn {
  TwinWarp& warp;
  const Surroundings& around;
  ptx::Lanes registers;

  TwinGroup& group() const { return warp.groups[0]; }
  const ptx::Instruction& instruction() const { return around.launch.program.code[group().pc]; }
};

TwinWarp start_twin(const TwinLaunch& launch, const machine::WarpId& id);

/// Runs until all lanes wait or have exited, or until the warp has a `halt`. Returns false if it
/// has run so many instructions instead.
bool advance(TwinWarp& warp, const Surroundings& around, std::uint64_t most_instructions);

// accesses.cpp. These return the lanes that are done. The others must wait for an event.
LaneMask access_memory(Turn& turn);
LaneMask take_answer(Turn& turn);

// stack.cpp
/// Does the access, if it is to a variable that all lanes have at one address, as most are.
bool access_stack_rows(Turn& turn);
/// For one lane. `data` is what it stores, or gets what it reads.
void access_stack(Turn& turn, unsigned lane, std::uint64_t offset, std::span<std::byte> data);

// meetings.cpp
/// Lets lanes go on whose shuffle, vote or __syncwarp has all its members. Returns whether any do.
bool hold_meetings(TwinWarp& warp, const TwinLaunch& launch);
void release_barrier(std::span<TwinWarp> warps, const TwinLaunch& launch);

// fused.cpp
/// Arithmetic in a launch that `fuses`.
void compute_as_if_fused(Turn& turn);

}  // namespace warpbox::debug
