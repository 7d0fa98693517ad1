// The words in a finding that are for programs, as enums.
//
// A Finding holds them as text, exactly as the JSON report does. Code tests them through here, so
// that a misspelt one does not compile.
#pragma once

#include <warpbox/finding.h>

namespace warpbox {

/// For Finding::kind. docs/findings.md describes each.
enum class FindingKind {
  Race,
  LostUpdate,
  OutOfBounds,
  UseAfterFree,
  Misaligned,
  ReadOnly,
  Uninitialized,
  BarrierDivergence,
  WarpMask,
  DivisionByZero,
  Assertion,
  Trap,
  StackOverflow,
  Deadlock,
  Budget,
  Interrupted,
  Limit,
  ApiError,
  CompileError,
  Unfinished,
  MissingFence,
  Leak,
};

constexpr const char* to_string(FindingKind value) {
  switch (value) {
    case FindingKind::Race: return "race";
    case FindingKind::LostUpdate: return "lost-update";
    case FindingKind::OutOfBounds: return "out-of-bounds";
    case FindingKind::UseAfterFree: return "use-after-free";
    case FindingKind::Misaligned: return "misaligned";
    case FindingKind::ReadOnly: return "read-only";
    case FindingKind::Uninitialized: return "uninitialized";
    case FindingKind::BarrierDivergence: return "barrier-divergence";
    case FindingKind::WarpMask: return "warp-mask";
    case FindingKind::DivisionByZero: return "division-by-zero";
    case FindingKind::Assertion: return "assertion";
    case FindingKind::Trap: return "trap";
    case FindingKind::StackOverflow: return "stack-overflow";
    case FindingKind::Deadlock: return "deadlock";
    case FindingKind::Budget: return "budget";
    case FindingKind::Interrupted: return "interrupted";
    case FindingKind::Limit: return "limit";
    case FindingKind::ApiError: return "api-error";
    case FindingKind::CompileError: return "compile-error";
    case FindingKind::Unfinished: return "unfinished";
    case FindingKind::MissingFence: return "missing-fence";
    case FindingKind::Leak: return "leak";
  }
  return "";
}

/// For Finding::space.
enum class MemorySpace {
  None,
  Global,
  Shared,
  Local,
  Constant,
};

constexpr const char* to_string(MemorySpace value) {
  switch (value) {
    case MemorySpace::None: return "";
    case MemorySpace::Global: return "global";
    case MemorySpace::Shared: return "shared";
    case MemorySpace::Local: return "local";
    case MemorySpace::Constant: return "constant";
  }
  return "";
}

/// For Site::access and StoryStep::access.
enum class AccessKind {
  Read,
  Write,
  Atomic,
  Barrier,
  Call,
  Instruction,  ///< Any other.
  Allocation,
  Free,
};

constexpr const char* to_string(AccessKind value) {
  switch (value) {
    case AccessKind::Read: return "read";
    case AccessKind::Write: return "write";
    case AccessKind::Atomic: return "atomic";
    case AccessKind::Barrier: return "barrier";
    case AccessKind::Call: return "call";
    case AccessKind::Instruction: return "instruction";
    case AccessKind::Allocation: return "allocation";
    case AccessKind::Free: return "free";
  }
  return "";
}

/// For StoryStep::level.
enum class MemoryLevel {
  L1,
  L2,
  Shared,
};

constexpr const char* to_string(MemoryLevel value) {
  switch (value) {
    case MemoryLevel::L1: return "L1";
    case MemoryLevel::L2: return "L2";
    case MemoryLevel::Shared: return "shared";
  }
  return "";
}

inline bool is(const Finding& finding, FindingKind kind) { return finding.kind == to_string(kind); }
inline bool is(const Site& site, AccessKind access) { return site.access == to_string(access); }

/// Whether it is about two accesses that collide, which are then its first two sites. A counter
/// that wraps collides with itself, and has only one.
inline bool is_race(const Finding& finding) {
  return is(finding, FindingKind::Race) || is(finding, FindingKind::LostUpdate) ||
         is(finding, FindingKind::MissingFence);
}

}  // namespace warpbox
