// The wording for loads, stores and atomics that reach no memory of theirs.
#include <fmt/core.h>

#include <cstring>

#include "base/numbers.h"
#include "check/fault_findings.h"
#include "check/wording.h"
#include "machine/memory/global_memory.h"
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
  bool whole_element = false, dynamic_shared = false;
};

Target find_target(const Launch& launch, const Fault& fault, std::uint32_t bytes) {
  const std::uint64_t address = fault.address;
  if (const machine::Allocation* allocation = fault.allocation) {
    const std::uint64_t offset = address - allocation->base;
    return {space_word(allocation),
            variable_name(launch, allocation, 0),
            fmt::format("`{}`", element_name(launch, allocation, 0, offset, bytes)),
            static_cast<std::int64_t>(offset),
            allocation->size,
            is_whole_element(launch, allocation, 0, offset, bytes)};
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
              is_whole_element(launch, nullptr, variable, range.offset + offset, bytes),
              variable == 0};
    }
    case ptx::kLocalWindow: {
      const ptx::LocalAddress local = ptx::split_local_address(address);
      return {"local",
              "",
              fmt::format("element {} of a local array", local.offset / std::int64_t{bytes}),
              local.offset,
              local.size,
              true};
    }
    case ptx::kParameterWindow:
      return {"constant", "", "a kernel parameter",
              static_cast<std::int64_t>(address - ptx::kParameterWindow), launch.arguments.size()};
    default: return {};
  }
}

// The parameter that a wild address was computed from, where the code shows just one.
const ptx::KernelParameter* source_parameter(const Launch& launch, const ptx::Instruction& access) {
  if (access.op == ptx::Op::Service) return nullptr;
  const ptx::AccessFacts& facts = launch.program->accesses[access.target];
  if (facts.from_unknown || facts.from_parameters.size() != 1) return nullptr;
  for (const ptx::KernelParameter& parameter : launch.kernel->parameters) {
    if (parameter.offset == facts.from_parameters[0] && parameter.size == 8) return &parameter;
  }
  return nullptr;
}

// An unsigned index of -1 lands 2^32 elements past the place that was meant.
bool has_wrapped(std::uint64_t address, std::uint64_t array) {
  constexpr std::uint64_t kLargestElement = 4096, kNear = 1 << 19;
  const std::uint64_t distance = address - array + kNear, element_bytes = distance >> 32;
  return element_bytes != 0 && element_bytes <= kLargestElement &&
         static_cast<std::uint32_t>(distance) < 2 * kNear;
}

// The name of the array whose index has wrapped around on the way to the fault's address, or
// nothing.
std::string wrapped_array(const Launch& launch, const Fault& fault,
                          const ptx::KernelParameter* source) {
  const std::uint64_t address = fault.address;
  for (std::uint32_t variable = 0; variable < launch.shared.size(); ++variable) {
    if (has_wrapped(address, ptx::kSharedWindow + ptx::shared_address(variable))) {
      return variable_name(launch, nullptr, variable);
    }
  }
  const ptx::Instruction& access = launch.program->code[fault.at.pc];
  if (access.op == ptx::Op::Service) return {};
  for (const std::uint32_t variable : launch.program->accesses[access.target].from_variables) {
    if (has_wrapped(address, launch.variables[variable])) {
      return launch.program->variables[variable].name;
    }
  }
  if (source == nullptr) return {};
  DevicePointer array = 0;
  std::memcpy(&array, &launch.arguments[source->offset], sizeof array);
  return machine::GlobalMemory::is_device_address(array) && has_wrapped(address, array)
             ? source->name
             : "";
}

void explain_wild(const Launch& launch, const Fault& fault, Finding& finding) {
  const ptx::KernelParameter* source = source_parameter(launch, launch.program->code[fault.at.pc]);
  if (source != nullptr) finding.variable = source->name;
  const std::string wrapped = wrapped_array(launch, fault, source);
  const std::string through =
      finding.variable.empty() ? "" : fmt::format(" (`{}`)", finding.variable);
  const bool plausible_on_host =
      fault.address >> 48 == 0 && !machine::GlobalMemory::is_device_address(fault.address);
  if (!wrapped.empty()) {
    finding.variable = wrapped;
    finding.message = fmt::format("an unsigned index into `{}` has gone below zero", wrapped);
    finding.notes = {
        "`threadIdx` and its kin are unsigned, and in unsigned arithmetic 0 - 1 is 4,294,967,295"};
    finding.helps = {"test before subtracting, as in `if (i > 0)`; `i - 1 >= 0` is always true"};
  } else if (fault.address < kNullPage) {
    finding.message = fmt::format("the kernel uses a null pointer{}", through);
    finding.helps = {"allocate it with `cudaMalloc`, and check that the call succeeded"};
  } else if (plausible_on_host) {
    finding.message = fmt::format("the kernel uses a host pointer{}", through);
    finding.notes = {
        "the GPU has a memory of its own, and cannot reach what `malloc`, `new` or a `std::vector` "
        "holds"};
    finding.helps = {
        "pass a pointer from `cudaMalloc`, after copying the data there with `cudaMemcpy`"};
    if (source == nullptr) {
      finding.helps.emplace_back(
          "if the pointer is inside a struct or an array, copying that does not copy what it "
          "points to");
    }
  } else {
    finding.message =
        fmt::format("the kernel uses an address far from any {} memory{}", finding.space, through);
    finding.helps = {"look for an index that has overflowed, or a pointer that was never set"};
  }
}

void explain_overrun(const Target& target, std::uint32_t bytes, Finding& finding) {
  const std::uint64_t size = target.size.value_or(0);
  finding.message = fmt::format("{} is out of bounds", target.element);
  const std::string room =
      target.whole_element
          ? fmt::format(", room for {} of {}", base::counted(size / bytes, "element"),
                        base::counted(bytes, "byte"))
          : "";
  finding.notes = {fmt::format("there are {} here{}; this access starts at byte {}",
                               base::counted(size, "byte"), room, target.offset)};
  // An unsigned index below zero spills into the size that a local pointer carries.
  if (target.space == "local" && target.offset < 0) {
    finding.notes = {"this access starts " + base::counted(-target.offset, "byte") +
                     " before the array"};
  }
  if (target.dynamic_shared && target.offset >= 0) {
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
  const std::uint32_t bytes = std::max(1U, instruction.bytes());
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
