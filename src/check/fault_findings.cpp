#include "check/fault_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.h"
#include "check/wording.h"
#include "machine/warp/control_flow.h"

namespace warpbox::check {
namespace {

using machine::Fault;
using machine::FaultKind;
using machine::Launch;

// Whether arithmetic uses a shuffle's result before any branch or choice could discard it.
bool used_unconditionally(const ptx::Program& program, std::uint32_t pc) {
  const ptx::Operand result = program.code[pc].dst[0];
  const auto is_result = [&](ptx::Operand row) {
    return row.bank == result.bank && row.offset == result.offset;
  };
  const auto is_predicate = [](ptx::Operand row) { return row.bank == ptx::Bank::Predicate; };
  for (std::uint32_t at = pc + 1; at < program.code.size(); ++at) {
    const ptx::Instruction& next = program.code[at];
    if (next.op == ptx::Op::Branch || next.op == ptx::Op::Return || next.op == ptx::Op::Exit) break;
    const auto *first = next.src.begin(), *last = first + next.src_count;
    if (std::any_of(first, last, is_result)) {
      return !next.guarded && std::none_of(first, last, is_predicate);
    }
  }
  return false;
}

Finding plain(const Launch& launch, const Fault& fault, std::string kind, std::string message,
              std::string_view verb) {
  return {.kind = std::move(kind),
          .message = std::move(message),
          .sites = {site_at(launch, fault.at, verb)}};
}

Finding divergent_barrier(const Launch& launch, const Fault& fault) {
  Finding finding = plain(launch, fault, "barrier-divergence",
                          "threads of one block wait at different barriers", "reached");
  finding.sites.push_back(site_at(launch, fault.other, "reached"));
  finding.notes = {
      "every thread of a block that has not returned must reach the same `__syncthreads()`; "
      "otherwise a real GPU may hang, or let threads through too early"};
  finding.helps = {
      "move the barrier out of the condition, or give every thread the same number of rounds"};
  return finding;
}

Finding wrong_mask(const Launch& launch, const Fault& fault) {
  Finding finding = plain(launch, fault, "warp-mask", "", "called");
  const auto mask = static_cast<std::uint32_t>(fault.address);
  finding.helps = {
      "name exactly the lanes that make this call: take the mask from `__ballot_sync` before the "
      "branch, or let all 32 lanes make it"};
  if (fault.kind == FaultKind::NotInOwnMask) {
    finding.message = fmt::format("lane {} is not in its own mask {:#010x}", fault.at.lane, mask);
  } else if (fault.kind == FaultKind::MaskNeverMet) {
    finding.message = fmt::format("the mask {:#010x} names lane {}, which never makes this call",
                                  mask, fault.other.lane);
    finding.sites.push_back(site_at(launch, fault.other, "meanwhile reached"));
    finding.notes = {"each waits for the other; a real GPU may hang here, or give any value"};
  } else {
    finding.severity = Severity::Warning;
    finding.message =
        fmt::format("a shuffle reads from lane {}, which does not take part", fault.other.lane);
    finding.notes = {"the value it gets is undefined; here it is 0"};
    finding.helps = {"let every lane make the call, with a neutral value where it has no data"};
  }
  return finding;
}

Finding bad_free(const Launch& launch, const Fault& fault) {
  const machine::Allocation* block = fault.allocation;
  const bool twice = block != nullptr && block->freed && block->base == fault.address;
  Finding finding =
      plain(launch, fault, twice ? "use-after-free" : "api-error",
            twice ? "a heap block is freed twice"
                  : "`free` gets a pointer that did not come from `malloc` in a kernel",
            "freed");
  finding.space = "global";
  if (block != nullptr) add_allocation_site(finding, *block);
  finding.helps = {
      "free each block once, from one thread, through the pointer that `malloc` returned"};
  return finding;
}

Finding stack_overflow(const Launch& launch, const Fault& fault) {
  Finding finding = plain(launch, fault, "stack-overflow", "calls nest too deeply", "called");
  finding.notes = {fmt::format(
      "the limits are {} calls and 512 KiB of local memory per thread, and {} MiB of stack per SM; "
      "a real GPU gives a thread 1 KiB unless asked for more",
      base::with_commas(machine::kMaxCallDepth), machine::kMaxStackBytesPerSm >> 20)};
  finding.helps = {"check that the recursion has a case that ends it, or use a loop"};
  return finding;
}

std::optional<Finding> describe(const Launch& launch, const Fault& fault, bool checking) {
  switch (fault.kind) {
    case FaultKind::BadFree: return bad_free(launch, fault);
    case FaultKind::DivisionByZero: {
      if (!checking) return std::nullopt;
      Finding finding =
          plain(launch, fault, "division-by-zero", "an integer is divided by zero", "divided");
      finding.notes = {"a GPU raises no error for this: it goes on with a meaningless result"};
      finding.helps = {"test the divisor first"};
      return finding;
    }
    case FaultKind::DivergentBarrier:
      if (!checking) return std::nullopt;
      return divergent_barrier(launch, fault);
    case FaultKind::AbsentLane:
      if (!used_unconditionally(*launch.program, fault.at.pc)) return std::nullopt;
      [[fallthrough]];
    case FaultKind::NotInOwnMask:
      if (!checking) return std::nullopt;
      [[fallthrough]];
    case FaultKind::MaskNeverMet: return wrong_mask(launch, fault);
    case FaultKind::Assertion:
      return plain(launch, fault, "assertion", fmt::format("the assertion `{}` failed", fault.text),
                   "failed");
    case FaultKind::Trap: {
      Finding finding = plain(launch, fault, "trap", "the kernel stopped at a trap", "reached");
      finding.notes = {
          "besides `__trap()`, this can be a function that ends without returning its value, or a "
          "grid-wide barrier in a launch that is not cooperative"};
      return finding;
    }
    case FaultKind::BadCall: {
      Finding finding =
          plain(launch, fault, "out-of-bounds",
                "a call goes through a pointer that is no device function of this type", "called");
      finding.helps = {
          "take a function's address in device code, and construct objects with virtual functions "
          "there: the host's addresses mean nothing to the GPU"};
      return finding;
    }
    case FaultKind::StackOverflow: return stack_overflow(launch, fault);
    default: return describe_bad_access(launch, fault);
  }
}

}  // namespace

std::optional<Finding> describe_fault(const Launch& launch, const Fault& fault, bool checking) {
  std::optional<Finding> finding = describe(launch, fault, checking);
  if (finding) {
    finding->kernel = launch.kernel->name;
    finding->count = fault.count;
  }
  return finding;
}

}  // namespace warpbox::check
