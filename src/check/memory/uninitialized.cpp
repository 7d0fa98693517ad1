#include "check/memory/uninitialized.h"

#include <fmt/core.h>

#include <utility>

#include "check/bit_range.h"
#include "check/wording.h"
#include "machine/launch.h"
#include "machine/names.h"

namespace warpbox::check {

using machine::Access;
using machine::Allocation;

namespace {

constexpr std::uint64_t kOnes = ~std::uint64_t{0};

std::uint64_t words_for(std::uint64_t bytes) { return (bytes + 63) / 64; }

bool is_fed_by(const ptx::Program& program, const ptx::Instruction& store, std::uint32_t load) {
  const std::vector<std::uint32_t>& loads = program.accesses[store.target].fed_by;
  return std::find(loads.begin(), loads.end(), load) != loads.end();
}

std::uint32_t place_of(const machine::WarpId& who) { return who.block_slot << 8 | who.warp; }

}  // namespace

void WrittenBytes::reset(std::uint64_t size) {
  size_ = size;
  full_words_ = 0;
  bits_.clear();
}

std::uint64_t WrittenBytes::word(std::uint64_t index) const {
  if (!bits_.empty()) return bits_[index];
  return index < full_words_ ? kOnes : 0;
}

void WrittenBytes::spell_out() {
  if (!bits_.empty()) return;
  bits_.assign(words_for(size_), full_words_ != 0 ? kOnes : 0);
  if (size_ % 64 != 0) bits_.back() |= kOnes << size_ % 64;  // Past the end counts as written.
}

bool WrittenBytes::complete() {
  while (full_words_ < bits_.size() && bits_[full_words_] == kOnes) ++full_words_;
  return full_words_ == words_for(size_);
}

void WrittenBytes::mark(std::uint64_t offset, std::uint64_t bytes) {
  if (bytes == size_) {
    bits_ = {};
    full_words_ = words_for(size_);
  }
  if (full_words_ == words_for(size_)) return;
  spell_out();
  for_each_mask(offset, bytes,
                [&](std::uint64_t index, std::uint64_t mask) { bits_[index] |= mask; });
}

void WrittenBytes::copy(std::uint64_t to, const WrittenBytes& source, std::uint64_t from,
                        std::uint64_t bytes) {
  if (source.all_written(from, bytes)) return mark(to, bytes);
  // Read it all first: the source may be this very allocation.
  std::vector<bool> written(bytes);
  for (std::uint64_t i = 0; i < bytes; ++i) {
    written[i] = (source.word((from + i) / 64) >> (from + i) % 64 & 1) != 0;
  }
  spell_out();
  full_words_ = std::min(full_words_, to / 64);
  for (std::uint64_t i = 0; i < bytes; ++i) {
    std::uint64_t& target = bits_[(to + i) / 64];
    const std::uint64_t bit = std::uint64_t{1} << (to + i) % 64;
    target = written[i] ? target | bit : target & ~bit;
  }
}

bool WrittenBytes::all_written(std::uint64_t offset, std::uint64_t bytes) const {
  std::uint64_t missing = 0;
  for_each_mask(offset, bytes,
                [&](std::uint64_t index, std::uint64_t mask) { missing |= mask & ~word(index); });
  return missing == 0;
}

bool WrittenBytes::any_written(std::uint64_t offset, std::uint64_t bytes) const {
  std::uint64_t found = 0;
  for_each_mask(offset, bytes,
                [&](std::uint64_t index, std::uint64_t mask) { found |= mask & word(index); });
  return found != 0;
}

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

void UninitializedChecker::host_wrote(const Allocation& allocation, std::uint64_t offset,
                                      std::uint64_t bytes) {
  written(allocation).mark(offset, bytes);
}

void UninitializedChecker::copied(const Allocation& to, std::uint64_t to_offset,
                                  const Allocation& from, std::uint64_t from_offset,
                                  std::uint64_t bytes) {
  if (to.owns_data) written(to).copy(to_offset, written(from), from_offset, bytes);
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
  shared_.resize(std::max(shared_.size(), launch.block_slots() * shared_variables_.size()));
}

void UninitializedChecker::block_started(const machine::WarpId& block, std::uint64_t /*cycle*/) {
  std::size_t place = block.block_slot * shared_variables_.size();
  for (const std::uint32_t variable : shared_variables_) {
    shared_[place++].reset(launch_->shared[variable].size);
  }
}

void UninitializedChecker::access(const Access& access) {
  if (!suspects_.empty() && access.writes()) convict(access);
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
  if (!load && op == ptx::AtomicOp::Exchange && instruction.dst_count == 0) return;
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
      report(access, lane, access.offset(lane), 1);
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
  std::vector<Suspect>& suspects = suspects_[place_of(access.who)];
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
  const auto found = suspects_.find(place_of(write.who));
  if (found == suspects_.end()) return;
  for (Suspect& each : found->second) {
    if (each.access.who.block != write.who.block ||
        (!write.reads() && !is_fed_by(*launch_->program, *write.instruction, each.access.pc))) {
      continue;
    }
    for (const unsigned lane : machine::EachLane{write.lanes}) {
      const std::uint64_t count = std::exchange(each.counts[lane], 0);
      if (count != 0) report(each.access, lane, each.offsets[lane], count);
    }
  }
}

void UninitializedChecker::report(const Access& access, unsigned lane, std::uint64_t offset,
                                  std::uint64_t count) {
  auto same = std::find_if(findings_.begin(), findings_.end(),
                           [&](const auto& entry) { return entry.first == access.pc; });
  if (same == findings_.end()) {
    findings_.emplace_back(access.pc, describe(access, lane, offset)).second.count = count;
  } else {
    same->second.count += count;
  }
}

Finding UninitializedChecker::describe(const Access& access, unsigned lane,
                                       std::uint64_t offset) const {
  const Allocation* allocation = access.allocation;
  Finding finding{.kind = "uninitialized",
                  .space = space_word(allocation),
                  .kernel = launch_->kernel->name,
                  .message = fmt::format("`{}` is read before anything has written it",
                                         element_name(*launch_, allocation, access.shared_variable,
                                                      offset, access.bytes)),
                  .variable = variable_name(*launch_, allocation, access.shared_variable),
                  .sites = {site_at(*launch_, {access.who, lane, access.pc},
                                    access_verb(*access.instruction))}};
  if (allocation == nullptr) {
    finding.notes = {"shared memory starts with whatever the SM's last block left there"};
    finding.helps = {"write every element that will be read, then call `__syncthreads()`"};
    return finding;
  }
  add_allocation_site(finding, *allocation);
  finding.notes = {
      "new device memory is not cleared; on a real GPU it is often zero, but only by luck"};
  finding.helps = {
      allocation->kind == MemoryKind::Heap
          ? "write the memory before reading it"
          : "fill it with `cudaMemcpy` or clear it with `cudaMemset` before the launch"};
  return finding;
}

std::vector<Finding> UninitializedChecker::take_findings() {
  std::vector<Finding> result;
  result.reserve(findings_.size());
  for (auto& [pc, finding] : findings_) result.push_back(std::move(finding));
  findings_.clear();
  return result;
}

}  // namespace warpbox::check
