// The wording for loads, stores and atomics that reach no memory of theirs.
#include <fmt/core.h>

#include "check/fault_findings.h"
#include "check/wording.h"
#include "machine/names.h"
#include "ptx/addresses.h"

namespace warpbox::check {
namespace {

using machine::Fault;
using machine::FaultKind;
using machine::Launch;

constexpr std::uint64_t kNullPage = 1 << 20;

/// The object that an address is in, or has strayed from.
struct Target {
  std::string space = "global", variable, element;
  std::int64_t offset = 0;
  std::optional<std::uint64_t> size;
  bool dynamic_shared = false;
};

Target find_target(const Launch& launch, const Fault& fault, std::uint32_t bytes) {
  const std::uint64_t address = fault.address;
  if (const machine::Allocation* allocation = fault.allocation) {
    const std::uint64_t offset = address - allocation->base;
    return {space_word(allocation), variable_name(launch, allocation, 0),
            fmt::format("`{}`", element_name(launch, allocation, 0, offset, bytes)),
            static_cast<std::int64_t>(offset), allocation->size};
  }
  switch (address & ptx::kWindowMask) {
    case ptx::kSharedWindow: {
      const std::uint64_t index = ((address - ptx::kSharedWindow) >> ptx::kSharedVariableBits) - 1;
      if (index >= launch.shared.size()) return {"shared"};
      const auto variable = static_cast<std::uint32_t>(index);
      const std::uint64_t offset = address - ptx::kSharedWindow - ptx::shared_address(variable);
      const machine::SharedRange range = launch.shared[variable];
      return {"shared",
              variable_name(launch, nullptr, variable),
              fmt::format("`{}`",
                          element_name(launch, nullptr, variable, range.offset + offset, bytes)),
              static_cast<std::int64_t>(offset),
              range.size,
              variable == 0};
    }
    case ptx::kLocalWindow: {
      const ptx::LocalAddress local = ptx::split_local_address(address);
      return {"local", "",
              fmt::format("element {} of a local array", local.offset / std::int64_t{bytes}),
              local.offset, local.size};
    }
    case ptx::kParameterWindow:
      return {"constant", "", "a kernel parameter",
              static_cast<std::int64_t>(address - ptx::kParameterWindow), launch.arguments.size()};
    default: return {};
  }
}

// The parameter that a wild address was computed from, where the code shows just one.
std::string source_parameter(const Launch& launch, const ptx::Instruction& instruction) {
  if (instruction.op == ptx::Op::Service) return {};
  const ptx::AccessFacts& facts = launch.program->accesses[instruction.target];
  if (facts.from_unknown || facts.from_parameters.size() != 1) return {};
  for (const ptx::KernelParameter& parameter : launch.kernel->parameters) {
    if (parameter.offset == facts.from_parameters[0] && parameter.size == 8) return parameter.name;
  }
  return {};
}

void explain_wild(const Launch& launch, const Fault& fault, Finding& finding) {
  finding.variable = source_parameter(launch, launch.program->code[fault.at.pc]);
  const std::string through =
      finding.variable.empty() ? "" : fmt::format(" (`{}`)", finding.variable);
  const bool plausible_on_host = fault.address >> 48 == 0 && !Gpu::is_device_address(fault.address);
  if (fault.address < kNullPage) {
    finding.message = fmt::format("the kernel uses a null pointer{}", through);
    finding.helps = {"allocate it with `cudaMalloc`, and check that the call succeeded"};
  } else if (plausible_on_host) {
    finding.message = fmt::format("the kernel uses a host pointer{}", through);
    finding.notes = {
        "the GPU has a memory of its own, and cannot reach what `malloc`, `new` or a `std::vector` "
        "holds"};
    finding.helps = {
        "pass a pointer from `cudaMalloc`, after copying the data there with `cudaMemcpy`"};
  } else {
    finding.message =
        fmt::format("the kernel uses an address far from any {} memory{}", finding.space, through);
    finding.helps = {"look for an index that has overflowed, or a pointer that was never set"};
  }
}

void explain_overrun(const Target& target, std::uint32_t bytes, Finding& finding) {
  const std::uint64_t size = target.size.value_or(0);
  finding.message = fmt::format("{} is out of bounds", target.element);
  finding.notes = {fmt::format(
      "there are {} here, room for {} of {}; this access starts at byte {}", counted(size, "byte"),
      counted(size / bytes, "element"), counted(bytes, "byte"), target.offset)};
  if (target.dynamic_shared) {
    finding.helps = {
        "pass the size in bytes as the launch's third argument: `<<<grid, block, bytes>>>`"};
  } else if (target.space == "global" && target.offset >= 0) {
    finding.helps = {
        "guard the access with `if (i < n)`, as a grid usually has more threads than elements; "
        "and check that the allocation counts bytes: `n * sizeof(T)`"};
  } else {
    finding.helps = {"check the index at the edges, and that the array is large enough for them"};
  }
}

}  // namespace

Finding describe_bad_access(const Launch& launch, const Fault& fault) {
  const ptx::Instruction& instruction = launch.program->code[fault.at.pc];
  const std::uint32_t bytes = std::max(1, instruction.size * instruction.vector);
  const Target target = find_target(launch, fault, bytes);
  Finding finding{.kind = "out-of-bounds",
                  .space = target.space,
                  .variable = target.variable,
                  .sites = {site_at(launch, fault.at, access_verb(instruction))}};
  switch (fault.kind) {
    case FaultKind::UseAfterFree:
      finding.kind = "use-after-free";
      finding.message = fmt::format("{} is used after it was freed", target.element);
      finding.helps = {"free it after the last launch that uses it"};
      if (fault.allocation->freed_at.line != 0) {
        finding.sites.push_back({fault.allocation->freed_at, "free", std::nullopt, "freed here"});
      }
      break;
    case FaultKind::Misaligned:
      finding.kind = "misaligned";
      finding.message = fmt::format(
          "an access of {} bytes starts at an address that is no multiple of {}", bytes, bytes);
      finding.notes = {
          fmt::format("it starts at byte {} of {}", target.offset,
                      target.variable.empty() ? "its object" : "`" + target.variable + "`")};
      finding.helps = {
          "cast only pointers that are aligned for the wider type, or copy with `memcpy`"};
      break;
    case FaultKind::ReadOnly:
      finding.kind = "read-only";
      finding.message = fmt::format("{} is written, but kernels can only read it", target.element);
      finding.helps = {
          "declare it `__device__`, or set it from the host with `cudaMemcpyToSymbol`"};
      break;
    default:
      if (target.size) {
        explain_overrun(target, bytes, finding);
      } else {
        explain_wild(launch, fault, finding);
      }
  }
  if (fault.allocation != nullptr) add_allocation_site(finding, *fault.allocation);
  return finding;
}

}  // namespace warpbox::check
