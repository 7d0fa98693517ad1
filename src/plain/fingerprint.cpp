#include "plain/fingerprint.h"

#include <algorithm>

namespace warpbox::plain {
namespace {

using Registers = std::vector<std::uint32_t>;  ///< Sorted.

void set_liveness(Registers& live, const ptx::Function& function,
                  std::span<const ptx::Operand> rows, bool is_live) {
  for (const ptx::Operand row : rows) {
    if (row.bank == ptx::Bank::Constant) continue;
    const std::uint32_t index = register_index(function, row);
    const auto place = std::ranges::lower_bound(live, index);
    const bool listed = place != live.end() && *place == index;
    if (is_live && !listed) live.insert(place, index);
    if (!is_live && listed) live.erase(place);
  }
}

Registers live_before(const ptx::Program& program, const ptx::Function& function, std::uint32_t pc,
                      const std::vector<Registers>& known) {
  const ptx::Instruction& instruction = program.code[pc];
  const Op op = instruction.op;
  const bool leaves = op == Op::Branch || op == Op::Return || op == Op::Exit;
  const Registers none;
  const Registers& next =
      (!leaves || instruction.guarded) && pc + 1 < function.end ? known[pc + 1] : none;
  Registers live;
  std::ranges::set_union(next, op == Op::Branch ? known[instruction.target] : none,
                         std::back_inserter(live));
  if (instruction.guarded) {
    set_liveness(live, function, {&instruction.guard, 1}, true);
  } else {
    set_liveness(live, function, {instruction.dst.data(), instruction.dst_count}, false);
  }
  if (op == Op::Call)
    set_liveness(live, function, program.calls[instruction.target].arguments, true);
  if (op == Op::Return) set_liveness(live, function, function.results, true);
  set_liveness(live, function, {instruction.src.data(), instruction.src_count}, true);
  return live;
}

// An instruction's number depends on the way here, and its place in flight does not.
std::uint64_t mix_value(std::uint64_t hash, const Thread& thread, const Value& value) {
  if (value.known()) return mix(hash, value.bits);
  const auto place = std::ranges::find(thread.in_flight, value.awaits, &InFlight::number);
  return mix(~hash, 4 * (place - thread.in_flight.begin()) + value.result);
}

std::uint64_t mix_bytes(std::uint64_t hash, std::span<const std::byte> bytes) {
  return mix(hash, std::hash<std::string_view>()(
                       {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

std::uint64_t hash_of_faults(const State& state) {
  std::uint64_t hash = 0;
  for (const machine::Fault& fault : state.faults) {
    hash ^= mix(static_cast<std::uint64_t>(fault.kind), fault.at.pc);
  }
  return hash;
}

}  // namespace

Fingerprints::Fingerprints(const machine::Launch& launch) : live_(launch.program->code.size()) {
  for (const std::uint32_t index : launch.kernel->functions) {
    const ptx::Function& function = launch.program->functions[index];
    for (bool changed = true; changed;) {
      changed = false;
      for (std::uint32_t pc = function.end; pc-- > function.entry;) {
        Registers live = live_before(*launch.program, function, pc, live_);
        changed |= live != live_[pc];
        live_[pc] = std::move(live);
      }
    }
  }
}

std::uint64_t Fingerprints::of_thread(const State& state, const Thread& thread) const {
  std::uint64_t hash = mix(thread.clock, static_cast<std::uint64_t>(thread.wait));
  if (thread.wait != Wait::Exited) {
    hash = mix(mix(hash, thread.pc), thread.phase.block << 8 | thread.phase.warp);
    hash = mix_bytes(mix(hash, thread.has_accessed ? 1 : 0), thread.stack);
  }
  for (std::size_t depth = 0; depth < thread.frames.size(); ++depth) {
    const bool innermost = depth + 1 == thread.frames.size();
    const std::uint32_t pc = innermost ? thread.pc : thread.frames[depth + 1].call_pc + 1;
    hash = mix(hash, pc);
    for (const std::uint32_t index : live_[pc]) {
      hash = mix_value(hash, thread, thread.registers[thread.frames[depth].registers + index]);
    }
  }
  for (const InFlight& issued : thread.in_flight) {
    hash = mix(hash, std::uint64_t{state.pc_of(issued)} << 32 | issued.rank);
    hash = mix(hash, issued.phase.block << 16 | issued.phase.warp << 8 | (issued.fenced ? 1 : 0));
    for (unsigned i = 0; i < issued.instruction->src_count; ++i) {
      hash = mix_value(hash, thread, issued.operands[i]);
    }
  }
  return hash;
}

std::uint64_t Fingerprints::of_state(State& state, std::span<const ThreadIndex> live) const {
  std::uint64_t hash = mix(fingerprint_of_end(state), state.totals.shared_hash);
  ThreadIndex next_block = 0;
  for (const ThreadIndex index : live) {
    const Thread& thread = state.thread(index);
    std::uint64_t& known = state.thread_hashes[index];
    if (known == 0) {
      known = mix(of_thread(state, thread), index) | 1;
      state.work += 4 + thread.in_flight.size() + thread.frames.size() + thread.stack.size() / 256;
    }
    hash = mix(hash, known);
    if (index < next_block) continue;
    next_block = state.block_mates(index).end;
    const Block& block = state.block(state.block_of(index));
    hash = mix(hash, block.warps_left);
    for (const auto& [granule, values] : block.cache) {
      for (const OldValue& old : values)
        hash = mix_bytes(mix(mix(hash, granule), old.bytes), old.data);
      state.work += values.size();
    }
  }
  state.work += live.size();
  return hash;
}

// After a trap no copy succeeds, so only the host's own memory still matters.
std::uint64_t fingerprint_of_end(const State& state) {
  const Totals& totals = state.totals;
  if (totals.trapped)
    return mix(mix(~totals.output_hash, totals.mapped_hash),
               static_cast<unsigned>(state.faults.back().kind));
  return mix(mix(totals.output_hash, totals.global_hash), hash_of_faults(state));
}

// The program ends with the launch.
std::uint64_t fingerprint_of_hang(const State& state) { return mix(state.totals.output_hash, 0); }

}  // namespace warpbox::plain
