#include "machine/memory/shared_access.h"

#include "machine/memory/atomics.h"
#include "machine/memory/memory_access.h"
#include "machine/timing/memory_costs.h"

namespace warpbox::machine {

using ptx::Op;

void access_shared(Issue& issue, std::uint32_t variable, const Footprint& footprint) {
  const ptx::Instruction& instruction = issue.instruction();
  const LaunchContext& launch = issue.launch();
  Sm& sm = issue.sm;
  std::byte* memory = issue.warp.block->shared.data();

  std::uint64_t* values = nullptr;
  if (launch.interests.accesses) {
    log_access(issue, footprint, nullptr).shared_variable = static_cast<std::uint16_t>(variable);
    if (launch.interests.values) values = sm.log.values(sm.log.add_values(instruction));
  }

  Packet spare;
  std::byte* packet = landing_place(instruction, issue.lanes, spare);
  if (instruction.op == Op::Atomic) {
    Packet operands;
    pack_operands(instruction, issue.lanes, operands.data());
    sm.progressed |= apply_atomic(instruction, footprint, false, memory, operands.data(), packet,
                                  values != nullptr ? values + kWarpSize : nullptr);
  } else if (instruction.op == Op::Load) {
    gather(footprint, footprint.lanes, memory, 0, packet);
  } else {
    pack(instruction, issue.lanes, packet);
    sm.progressed |= launch.probing && would_change(footprint, memory, packet);
    scatter(footprint, footprint.lanes, memory, 0, packet);
  }
  if (values != nullptr) log_values(instruction, footprint.lanes, packet, values);
  if (instruction.op != Op::Store) unpack(instruction, issue.lanes, packet);
  charge_shared_access(issue, footprint);
}

}  // namespace warpbox::machine
