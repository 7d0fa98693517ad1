// Things that went wrong in a launch, as the machine saw them. src/check/faults/ reports them.
#pragma once

#include <vector>

#include "machine/events.h"

namespace warpbox::machine {

enum class FaultKind : std::uint8_t {
  // The access is dropped, a load gives zero, and the launch goes on.
  OutOfBounds,
  WildPointer,  ///< Near no allocation at all.
  UseAfterFree,
  Misaligned,
  ReadOnly,  ///< A write to constant memory or to a kernel parameter.
  BadFree,
  // The launch goes on.
  DivisionByZero,
  DivergentBarrier,  ///< `other` waits at another barrier.
  NotInOwnMask,
  MaskNeverMet,  ///< `other` is named in the mask, but waits elsewhere.
  AbsentLane,    ///< A shuffle reads lane `other.lane`, which does not take part.
  // The launch ends.
  Assertion,
  Trap,
  BadCall,
  StackOverflow,
};

/// One thread at one instruction.
struct Position {
  WarpId who;
  std::uint32_t lane = 0, pc = 0;
};

/// The first occurrence of one kind of fault at one instruction.
struct Fault {
  FaultKind kind = FaultKind::Trap;
  Position at, other;
  std::uint64_t address = 0;  ///< Or a warp mask.
  const Allocation* allocation = nullptr;
  std::string text;  ///< An assertion's expression.
  std::uint64_t cycle = 0;
  std::uint64_t count = 0;  ///< Threads, over all occurrences.
};

/// Where some lanes were when a launch was cut short.
struct Whereabouts {
  Position at;  ///< For a loop, the read that it polls with, if there is one.
  std::uint64_t threads = 0;
  bool blocked = false;  ///< At a barrier or a warp-wide operation.
  bool stale = false;    ///< That read keeps getting a value from L1 that L2 no longer holds.
};

}  // namespace warpbox::machine
