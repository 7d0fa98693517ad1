#include "machine/names.h"

#include <fmt/core.h>

#include <cstring>

namespace warpbox::machine {
namespace {

struct Name {
  std::string text;
  std::uint64_t start = 0;  ///< The offset at which its element 0 lies.
};

// Several parameters may point into one allocation; the nearest one below `offset` is meant.
std::optional<Name> parameter_name(const Launch& launch, const Allocation& allocation,
                                   std::uint64_t offset) {
  std::optional<Name> best;
  for (const ptx::KernelParameter& parameter : launch.kernel->parameters) {
    DevicePointer value = 0;
    if (parameter.size != sizeof value || parameter.name.empty()) continue;
    std::memcpy(&value, launch.arguments.data() + parameter.offset, sizeof value);
    if (!allocation.holds(value, 1)) continue;
    const std::uint64_t start = value - allocation.base;
    if (!best || offset - start < offset - best->start) best = Name{parameter.name, start};
  }
  return best;
}

Name name_of(const Launch& launch, const Allocation* allocation, std::uint32_t shared_variable,
             std::uint64_t offset) {
  if (allocation == nullptr) {
    const std::string& name = shared_variable == 0
                                  ? launch.kernel->dynamic_shared_name
                                  : launch.program->shared_variables[shared_variable].name;
    return {name.empty() ? "shared" : name, launch.shared[shared_variable].offset};
  }
  if (auto name = parameter_name(launch, *allocation, offset)) return *name;
  if (!allocation->label.name.empty()) return {allocation->label.name};
  return {fmt::format("{}{}", allocation->kind == MemoryKind::Heap ? "heap" : "buffer",
                      allocation->id)};
}

}  // namespace

std::string variable_name(const Launch& launch, const Allocation* allocation,
                          std::uint32_t shared_variable) {
  return name_of(launch, allocation, shared_variable, 0).text;
}

std::string element_name(const Launch& launch, const Allocation* allocation,
                         std::uint32_t shared_variable, std::uint64_t offset, std::uint32_t bytes) {
  const Name name = name_of(launch, allocation, shared_variable, offset);
  const bool declared =
      allocation == nullptr ? shared_variable != 0 : allocation->kind == MemoryKind::Variable;
  const std::uint64_t size =
      allocation != nullptr ? allocation->size : launch.shared[shared_variable].size;
  if (declared && size == bytes && offset == name.start) return name.text;  // A scalar.
  return fmt::format("{}[{}]", name.text,
                     static_cast<std::int64_t>(offset - name.start) / std::int64_t{bytes});
}

ThreadId thread_id(const Launch& launch, const WarpId& who, unsigned lane) {
  return {launch.config.grid.coordinates(who.block),
          launch.config.block.coordinates(who.warp * kWarpSize + lane), who.sm};
}

}  // namespace warpbox::machine
