#include "check/wording.h"

#include <fmt/core.h>

#include "base/numbers.h"
#include "machine/names.h"

namespace warpbox::check {

std::string thread_text(const ThreadId& id) {
  return fmt::format("thread ({},{},{}) of block ({},{},{})", id.thread.x, id.thread.y, id.thread.z,
                     id.block.x, id.block.y, id.block.z);
}

std::string access_word(const ptx::Instruction& instruction) {
  switch (instruction.op) {
    case ptx::Op::Load: return "read";
    case ptx::Op::Store: return "write";
    case ptx::Op::Atomic: return "atomic";
    case ptx::Op::Barrier:
    case ptx::Op::WarpSync: return "barrier";
    case ptx::Op::Call:
    case ptx::Op::Service: return "call";
    default: return "instruction";
  }
}

std::string access_verb(const ptx::Instruction& instruction) {
  if (instruction.op == ptx::Op::Atomic) return "updated atomically";
  return instruction.op == ptx::Op::Store ? "written" : "read";
}

std::string space_word(const machine::Allocation* allocation) {
  if (allocation == nullptr) return "shared";
  return allocation->kind == MemoryKind::Constant ? "constant" : "global";
}

bool is_whole_element(const machine::Launch& launch, const machine::Allocation* allocation,
                      std::uint32_t shared_variable, std::uint64_t offset, std::uint32_t bytes) {
  const auto starts_element = [&](std::uint64_t at) {
    return machine::element_name(launch, allocation, shared_variable, at, bytes).ends_with(']');
  };
  return starts_element(offset) && starts_element(offset + bytes);
}

Site site_at(const machine::Launch& launch, const machine::Position& position,
             std::string_view verb) {
  const ptx::Instruction& instruction = launch.program->code[position.pc];
  const ThreadId id = machine::thread_id(launch, position.who, position.lane);
  return {launch.program->locations[instruction.location], access_word(instruction), id,
          fmt::format("{} by {}", verb, thread_text(id)), launch.kernel->name};
}

void add_allocation_site(Finding& finding, const AllocationInfo& allocation) {
  if (allocation.label.location.line == 0) return;
  finding.sites.push_back({allocation.label.location, "allocation", std::nullopt,
                           base::counted(allocation.size, "byte") + " allocated here"});
}

}  // namespace warpbox::check
