#include "machine/memory/shared_access.h"

#include <algorithm>

#include "machine/memory/atomics.h"
#include "machine/memory/memory_access.h"

namespace warpbox::machine {
namespace {

using ptx::Op;

constexpr unsigned kBanks = 32, kBankBytes = 4;

// The most different words, or with `every_lane` the most lanes, that fall in one bank. An element
// wider than a bank takes its neighbours with it, so its first word stands for it.
unsigned busiest_bank(const Footprint& footprint, bool every_lane) {
  std::array<std::uint8_t, kBanks> count{};
  std::array<std::array<std::uint32_t, kWarpSize>, kBanks> words;
  unsigned most = 0;
  for (const unsigned lane : EachLane{footprint.lanes}) {
    const auto word = static_cast<std::uint32_t>(footprint.offset(lane) / kBankBytes);
    const unsigned bank = word % kBanks;
    const std::uint32_t *first = words[bank].data(), *last = first + count[bank];
    if (!every_lane && std::find(first, last, word) != last) continue;
    words[bank][count[bank]++] = word;
    most = std::max<unsigned>(most, count[bank]);
  }
  return most;
}

unsigned passes_for(const Launch& launch, const ptx::Instruction& instruction,
                    const Footprint& footprint) {
  const auto span = static_cast<unsigned>(footprint.highest - footprint.lowest) + footprint.bytes;
  const unsigned rows = (span - 1) / (kBanks * kBankBytes) + 1;
  if (instruction.op != Op::Atomic) {
    return footprint.dense() || rows == 1 ? rows : busiest_bank(footprint, false);
  }
  if (merged_by_compiler(launch, instruction)) return 1;
  return footprint.dense() ? rows : busiest_bank(footprint, true);
}

}  // namespace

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

  unsigned passes = passes_for(launch, instruction, footprint);
  ++sm.stats.shared_accesses;
  Packet spare;
  std::byte* packet = landing_place(instruction, issue.lanes, spare);
  if (instruction.op == Op::Atomic) {
    Packet operands;
    pack_operands(instruction, issue.lanes, operands.data());
    sm.progressed |= apply_atomic(instruction, footprint, false, memory, operands.data(), packet,
                                  values != nullptr ? values + kWarpSize : nullptr);
    sm.stats.atomics += std::popcount(footprint.lanes);
    sm.stats.shared_atomics += std::popcount(footprint.lanes);
    passes = std::max(1U, static_cast<unsigned>(passes * launch.profile->shared_atomic_cycles));
  } else {
    sm.stats.bank_conflicts +=
        passes - std::min(passes, std::max(1U, footprint.bytes / kBankBytes));
    if (instruction.op == Op::Load) {
      gather(footprint, footprint.lanes, memory, 0, packet);
    } else {
      pack(instruction, issue.lanes, packet);
      sm.progressed |= launch.probing && would_change(footprint, memory, packet);
      scatter(footprint, footprint.lanes, memory, 0, packet);
    }
  }
  if (values != nullptr) log_values(instruction, footprint.lanes, packet, values);

  const std::uint64_t last_pass = use_memory_pipe(issue, passes);
  if (instruction.op != Op::Store) {
    unpack(instruction, issue.lanes, packet);
    issue.warp.expect(issue.step().fills, last_pass + launch.profile->shared_latency);
  }
}

}  // namespace warpbox::machine
