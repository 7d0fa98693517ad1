#include "check/memory/uninitialized.h"

#include <utility>

#include "check/bit_range.h"
#include "check/places.h"
#include "machine/launch.h"
#include "machine/names.h"

namespace warpbox::check {

using machine::Access;
using machine::Allocation;

namespace {

bool is_fed_by(const ptx::Program& program, const ptx::Instruction& store, std::uint32_t load) {
  const std::vector<std::uint32_t>& loads = program.accesses[store.target].fed_by;
  return std::find(loads.begin(), loads.end(), load) != loads.end();
}

bool only_overwrites(const ptx::Instruction& instruction) {
  return instruction.op == ptx::Op::Store ||
         (instruction.is_atomic(ptx::AtomicOp::Exchange) && instruction.dst_count == 0);
}

std::uint32_t warp_key(const machine::WarpId& who) { return who.block_slot << 8 | who.warp; }

}  // namespace

WrittenBytes& UninitializedChecker::written(const Allocation& allocation) {
  auto& [recent, result] = recent_[allocation.id % recent_.size()];
  if (result != nullptr && recent == allocation.id) return *result;
  const auto [entry, is_new] = global_.try_emplace(allocation.id);
  recent = allocation.id;
  result = &entry->second;
  if (is_new) {
    result->reset(allocation.size);
    // Variables start as zero, and the host writes mapped memory without telling us.
    const bool starts_unwritten =
        allocation.kind == MemoryKind::Device || allocation.kind == MemoryKind::Heap;
    if (!starts_unwritten) result->mark(0, allocation.size);
  }
  return *result;
}

void UninitializedChecker::transferred(const Transfer& transfer) {
  if (!transfer.to) return;
  const ByteRange& to = *transfer.to;
  if (!transfer.from) return written(to.allocation).mark(to.offset, to.bytes);
  if (!to.allocation.owns_data) return;
  const ByteRange& from = *transfer.from;
  written(to.allocation).copy(to.offset, written(from.allocation), from.offset, to.bytes);
}

void UninitializedChecker::freed(const Allocation& allocation) {
  global_.erase(allocation.id);
  recent_ = {};
}

void UninitializedChecker::launch_started(const machine::Launch& launch) {
  launch_ = &launch;
  only_stored_.clear();
  suspects_.clear();
  shared_variables_.clear();
  shared_index_.assign(launch.shared.size(), 0);
  for (std::uint32_t variable = 0; variable < launch.shared.size(); ++variable) {
    if (launch.shared[variable].size == 0) continue;
    shared_index_[variable] = static_cast<std::uint32_t>(shared_variables_.size());
    shared_variables_.push_back(variable);
  }
  shared_.resize(std::max(shared_.size(), launch.block_slots * shared_variables_.size()));
}

void UninitializedChecker::block_started(const machine::WarpId& block, std::uint64_t /*cycle*/) {
  std::size_t place = block.block_slot * shared_variables_.size();
  for (const std::uint32_t variable : shared_variables_) {
    shared_[place++].reset(launch_->shared[variable].size);
  }
}

void UninitializedChecker::access(const Access& access) {
  if (access.was_held) {
    if (!only_overwrites(*access.instruction)) follow(access);
    return;
  }
  if (!suspects_.empty() && access.writes()) convict(access);
  follow(access);
}

// A value that was merely late has been written: who missed it lacks a fence, and is told so.
void UninitializedChecker::access_held(const Access& access) {
  if (!suspects_.empty() && access.writes()) convict(access);
  if (only_overwrites(*access.instruction)) follow(access);
}

inline void UninitializedChecker::follow(const Access& access) {
  const bool shared = access.allocation == nullptr;
  WrittenBytes& bytes = shared ? shared_[access.who.block_slot * shared_variables_.size() +
                                         shared_index_[access.shared_variable]]
                               : written(*access.allocation);
  if (bytes.complete()) return;
  const std::uint64_t start = shared ? launch_->shared[access.shared_variable].offset : 0;
  if (access.reads()) check_read(access, bytes, start);
  if (access.writes()) {
    for_each_range(access, [&](std::uint64_t offset, std::uint64_t count) {
      bytes.mark(offset - start, count);
    });
  }
}

void UninitializedChecker::check_read(const Access& access, const WrittenBytes& written,
                                      std::uint64_t start) {
  bool all = true;
  for_each_range(access, [&](std::uint64_t offset, std::uint64_t count) {
    all &= written.all_written(offset - start, count);
  });
  if (all) return;

  const ptx::Instruction& instruction = *access.instruction;
  const ptx::AccessFacts& facts = launch_->program->accesses[instruction.target];
  const bool load = instruction.op == ptx::Op::Load;
  const auto op = instruction.atomic_op();
  if (load && facts.part_of_copy && facts.only_moved) return;
  if (only_overwrites(instruction)) return;
  // A wide load may cover padding or a ragged end, and a word-sized swap the byte next door.
  const bool needs_all =
      load ? !facts.part_of_copy && !facts.only_moved && !facts.seeds_cas && instruction.vector == 1
           : op != ptx::AtomicOp::Cas;

  for (const unsigned lane : machine::EachLane{access.lanes}) {
    const std::uint64_t offset = access.offset(lane) - start;
    if (needs_all ? written.all_written(offset, access.bytes)
                  : written.any_written(offset, access.bytes)) {
      continue;
    }
    if (load && matters_only_if_stored(access.pc)) {
      suspect(access, lane);
    } else {
      report_read(access, lane, access.offset(lane), 1);
    }
  }
}

// Branches, shuffles, calls and local memory would carry the value where we do not follow it.
bool UninitializedChecker::matters_only_if_stored(std::uint32_t pc) {
  const auto [known, is_new] = only_stored_.try_emplace(pc);
  if (!is_new) return known->second;
  const ptx::Program& program = *launch_->program;
  bool stored = false;
  bool escapes = program.accesses[program.code[pc].target].steers_branch;
  for (const ptx::Function& function : program.functions) {
    escapes |= function.entry <= pc && pc < function.end && function.local_bytes != 0;
  }
  for_each_instruction(*launch_, [&](const ptx::Instruction& each) {
    using ptx::Op;
    escapes |= each.op == Op::Call || each.op == Op::Service ||
               ((each.op == Op::WarpSync || each.op == Op::Barrier) && each.dst_count != 0);
    stored |= each.op == Op::Store && is_fed_by(program, each, pc);
  });
  return known->second = stored && !escapes;
}

void UninitializedChecker::suspect(const Access& access, unsigned lane) {
  std::vector<Suspect>& suspects = suspects_[warp_key(access.who)];
  if (!suspects.empty() && suspects[0].access.who.block != access.who.block) suspects.clear();
  auto same = std::find_if(suspects.begin(), suspects.end(), [&](const Suspect& each) {
    return each.access.pc == access.pc && each.access.allocation == access.allocation &&
           each.access.shared_variable == access.shared_variable;
  });
  if (same == suspects.end()) same = suspects.insert(same, {access});
  if (same->counts[lane]++ == 0) same->offsets[lane] = access.offset(lane);
}

// What feeds an atomic is not known, so any atomic counts.
void UninitializedChecker::convict(const Access& write) {
  const auto found = suspects_.find(warp_key(write.who));
  if (found == suspects_.end()) return;
  for (Suspect& each : found->second) {
    if (each.access.who.block != write.who.block ||
        (!write.reads() && !is_fed_by(*launch_->program, *write.instruction, each.access.pc))) {
      continue;
    }
    for (const unsigned lane : machine::EachLane{write.lanes}) {
      const std::uint64_t count = std::exchange(each.counts[lane], 0);
      if (count != 0) report_read(each.access, lane, each.offsets[lane], count);
    }
  }
}

void UninitializedChecker::report_read(const Access& access, unsigned lane, std::uint64_t offset,
                                       std::uint64_t count) {
  report_once({access.pc, 0}, count, [&] {
    const Allocation* allocation = access.allocation;
    const UnwrittenRead read{
        .element = element_name(*launch_, allocation, access.shared_variable, offset, access.bytes),
        .on_heap = allocation != nullptr && allocation->kind == MemoryKind::Heap};
    Mistake mistake = mistake_at(*launch_, access, lane, FindingKind::Uninitialized, read);
    if (allocation != nullptr) add_allocation_place(mistake, *allocation);
    return mistake;
  });
}

}  // namespace warpbox::check
