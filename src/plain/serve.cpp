#include "plain/serve.h"

#include <algorithm>
#include <cstring>

#include "machine/memory/address_check.h"
#include "machine/memory/atomics.h"
#include "plain/execute.h"
#include "plain/meetings.h"
#include "plain/observers.h"
#include "plain/ordering.h"
#include "plain/registers.h"
#include "ptx/addresses.h"

namespace warpbox::plain {
namespace {

using ptx::Space;

machine::Object object_for(State& state, ThreadIndex index, std::uint32_t pc,
                           std::uint64_t address) {
  const machine::Object object =
      object_at(state.launch(), state.setup.memory, state.thread(index).stack.size(), pc, address);
  if (object.allocation != nullptr) state.setup.memory.fill_fresh(*object.allocation);
  return object;
}

/// Where offset 0 of such memory lies. Nothing ever writes to parameters.
std::byte* memory_of(State& state, ThreadIndex index, Space space,
                     machine::Allocation* allocation) {
  if (allocation != nullptr) return allocation->data;
  if (space == Space::Shared) return state.shared_memory(state.block_of(index));
  if (space == Space::Local) return state.edit_thread(index).stack.data();
  return const_cast<std::byte*>(state.launch().arguments.data());
}

// Each block's shared memory, and the stack whatever bounds a pointer carries, get addresses of
// their own.
std::uint64_t unique_address(const State& state, ThreadIndex index, const machine::Object& object,
                             std::uint64_t address) {
  if (object.space == Space::Shared) return address + (std::uint64_t{state.block_of(index)} << 32);
  return object.space == Space::Local ? ptx::kLocalWindow + object.start + (address - object.base)
                                      : address;
}

// False, with a fault, if the access reaches no memory of its own.
bool locate(State& state, ThreadIndex index, InFlight& access) {
  const ptx::Instruction& instruction = *access.instruction;
  std::uint64_t address = access.operands[0].bits + instruction.offset;
  if (instruction.space == Space::Shared) address = ptx::shared_to_generic(address);
  const machine::Object object = object_for(state, index, state.pc_of(access), address);
  if (!object.allows(instruction.op, address, instruction.bytes())) {
    const auto [kind, allocation] =
        access_fault(state.launch(), state.setup.memory, state.pc_of(access), address, object,
                     instruction.bytes());
    if (machine::Fault* fault = state.raise(kind, index, state.pc_of(access))) {
      fault->address = address;
      fault->allocation = allocation;
    }
    return false;
  }
  const std::uint64_t offset = object.start + (address - object.base);
  address = unique_address(state, index, object, address);
  access.target = {
      .space = object.space,
      .bytes = static_cast<ByteMask>(((1U << instruction.bytes()) - 1) << address % kGranuleBytes),
      .shared_variable = object.shared_variable,
      .granule = address - address % kGranuleBytes,
      .offset = offset,
      .allocation = object.allocation};
  return true;
}

std::uint64_t element_of(const std::byte* data, unsigned size, unsigned element = 0) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, data + element * size, size);
  return bits;
}

Results results_of(const ptx::Instruction& read, const std::byte* data) {
  const unsigned unused_bits = read.type == ptx::ValueType::Signed ? 64 - 8 * read.size : 0;
  Results results{};
  for (unsigned i = 0; i < read.dst_count; ++i) {
    results[i] =
        static_cast<std::int64_t>(element_of(data, read.size, i) << unused_bits) >> unused_bits;
  }
  return results;
}

Results access_privately(State& state, ThreadIndex index, const InFlight& access) {
  const ptx::Instruction& instruction = *access.instruction;
  const Target& target = access.target;
  std::byte* at = memory_of(state, index, target.space, target.allocation) + target.offset;
  const Results results = results_of(instruction, at);
  if (instruction.op != Op::Load) {
    std::copy_n(data_to_write(access, at).begin(), instruction.bytes(), at);
  }
  if (target.allocation != nullptr) {
    const std::uint64_t value = element_of(at, instruction.size);
    tell_access(state, index, access, {.before = value, .value = value}, 0);
  }
  return results;
}

// Nothing if it has to stay in flight.
std::optional<Results> try_privately(State& state, ThreadIndex index, std::size_t place) {
  const std::span<InFlight> in_flight = state.edit_thread(index).in_flight;
  InFlight& issued = in_flight[place];
  if (issued.is_call()) return std::nullopt;
  if (issued.is_request() && !issued.target.known()) {
    if (!issued.operands[0].known()) return std::nullopt;
    if (!locate(state, index, issued)) return Results{};
    state.edit_thread(index).has_accessed |= issued.target.is_common();
  }
  if (issued.target.is_common() || !issued.has_operands()) return std::nullopt;
  if (!issued.is_request()) return compute(state, index, *issued.instruction, issued.operands);
  const auto is_in_the_way = [&](const InFlight& earlier) {
    return earlier.is_request() &&
           (!earlier.target.known() || earlier.target.overlaps(issued.target));
  };
  if (std::ranges::any_of(in_flight.first(place), is_in_the_way)) return std::nullopt;
  return access_privately(state, index, issued);
}

// Other blocks' caches may go on showing what a write replaces.
void leave_old_value(State& state, ThreadIndex writer, const Target& target, const Granule& data) {
  if (!state.setup.use_l1 || !state.caching_blocks) return;
  for (const auto& [block, cached] : state.caching_blocks(target.granule)) {
    OldValue old{.bytes = static_cast<ByteMask>(cached & target.bytes)};
    if (old.bytes == 0 || block == state.block_of(writer) || state.block(block).live == 0) continue;
    for (const unsigned byte : machine::EachLane{old.bytes}) old.data[byte] = data[byte];
    state.edit_block(block).cache[target.granule].push_back(old);
  }
}

void empty_cache(State& state, ThreadIndex index) {
  const std::uint32_t block = state.block_of(index);
  if (!state.block(block).cache.empty()) state.edit_block(block).cache.clear();
}

Results serve_access(State& state, ThreadIndex index, const InFlight& access, unsigned age,
                     Served& served) {
  const ptx::Instruction& instruction = *access.instruction;
  const Target& target = access.target;
  const std::uint32_t block = state.block_of(index), bytes = instruction.bytes();
  std::byte* at = memory_of(state, index, target.space, target.allocation) + target.offset;
  Granule granule{};
  std::byte* seen = &granule[std::countr_zero(target.bytes)];
  std::copy_n(at, bytes, seen);
  if (!instruction.bypass_l1 && count_old_values(state.block(block).cache, target) != 0) {
    look_back(state.edit_block(block).cache, target, age, granule);
  }

  served = {.before = element_of(at, instruction.size),
            .value = element_of(seen, instruction.size)};
  std::copy_n(seen, bytes, served.data.begin());
  if (instruction.op != Op::Load) {
    const Granule& data = served.data = data_to_write(access, at);
    served.value = element_of(data.data(), instruction.size);
    if (std::memcmp(at, data.data(), bytes) != 0) {
      if (target.space == Space::Global) leave_old_value(state, index, target, granule);
      state.write(target, at, std::span(data).first(bytes));
    }
  }
  if (instruction.acquires() && instruction.scope != ptx::Scope::Block) empty_cache(state, index);
  if (instruction.op != Op::Store && state.program().accesses[instruction.target].steers_branch) {
    Thread& thread = state.edit_thread(index);
    thread.polls_at = state.pc_of(access);
    thread.read_stale = age != 0;
  }
  tell_access(state, index, access, served, age);
  return results_of(instruction, seen);
}

void note_text(State& state, std::uint64_t address, std::span<const std::byte> text) {
  const std::size_t length = std::ranges::find(text, std::byte{0}) - text.begin();
  for (const std::uint64_t end = address + length + 1; address < end; ++address) {
    const std::uint64_t granule = address - address % kGranuleBytes;
    if (state.printed_from.empty() || state.printed_from.back().granule != granule) {
      state.printed_from.push_back({.granule = granule});
    }
    state.printed_from.back().bytes |= 1U << address % kGranuleBytes;
  }
}

std::uint64_t serve_service(State& state, ThreadIndex index, const InFlight& call) {
  const std::uint32_t pc = state.pc_of(call);
  machine::Caller caller{.launch = state.launch(),
                         .memory = state.setup.memory,
                         .position = state.position(index, pc)};
  for (std::size_t i = 0; i < caller.arguments.size(); ++i) {
    caller.arguments[i] = call.operands[i].bits;
  }
  caller.bytes_at = [&](std::uint64_t address) -> std::span<const std::byte> {
    const machine::Object object = object_for(state, index, pc, address);
    if (!object.holds(address, 1)) return {};
    const std::byte* memory = memory_of(state, index, object.space, object.allocation);
    const auto bytes = std::span(memory + object.start, object.size).subspan(address - object.base);
    if (object.space == Space::Global || object.space == Space::Shared) {
      note_text(state, unique_address(state, index, object, address), bytes);
    }
    return bytes;
  };
  caller.raise = [&](machine::FaultKind kind) { return state.raise(kind, index, pc); };

  const std::size_t printed = state.services.output.size();
  const std::uint64_t result = serve_call(state.services, caller);
  for (const char c : std::string_view(state.services.output).substr(printed)) {
    state.totals.output_hash = mix(state.totals.output_hash, static_cast<unsigned char>(c));
    ++state.work;
  }
  return result;
}

Results serve_one_call(State& state, ThreadIndex index, const InFlight& call) {
  const ptx::Instruction& instruction = *call.instruction;
  if (instruction.op == Op::Service) {
    const std::uint64_t result = serve_service(state, index, call);
    tell_answer(state, index, instruction, result);
    return {result};
  }
  if (instruction.op == Op::Fence) {
    empty_cache(state, index);
    tell_fence(state, index, instruction.scope);
  } else {
    state.raise(fault_of_trap(state, state.thread(index), instruction), index, state.pc_of(call));
  }
  return {};
}

void hand_back(State& state, ThreadIndex index, std::size_t place, const Results& results) {
  Thread& thread = state.edit_thread(index);
  if (thread.in_flight[place].rank != 0) --state.edit_block(state.block_of(index)).ranked;
  complete(thread, place, results);
  finish_private_work(state, index);
  if (thread.wait == Wait::Memory) thread.wait = Wait::None;
  if (!thread.is_live()) retire(state, index);
}

// The lanes that are waiting at this same __activemask() are the active ones.
void serve_active_mask(State& state, ThreadIndex index) {
  const ptx::Instruction* instruction = state.thread(index).in_flight[0].instruction;
  const Threads warp = state.warp_mates(index);
  LaneMask active = 0;
  for (ThreadIndex mate = warp.first; mate != warp.end; ++mate) {
    const std::vector<InFlight>& in_flight = state.thread(mate).in_flight;
    if (in_flight.empty() || in_flight[0].instruction != instruction) continue;
    active |= 1U << (mate - warp.first);
  }
  for (const unsigned lane : machine::EachLane{active}) {
    tell_answer(state, warp.first + lane, *instruction, active);
    hand_back(state, warp.first + lane, 0, {active});
  }
}

}  // namespace

Granule data_to_write(const InFlight& write, const std::byte* old) {
  const ptx::Instruction& instruction = *write.instruction;
  Granule data{};
  for (unsigned i = 0; i < instruction.vector; ++i) {
    std::uint64_t bits = write.operands[1 + i].bits;
    if (instruction.op == Op::Atomic) {
      bits =
          machine::atomic_result(instruction, write.target.space == Space::Global,
                                 element_of(old, instruction.size), bits, write.operands[2].bits);
    }
    std::memcpy(&data[std::size_t{i} * instruction.size], &bits, instruction.size);
  }
  return data;
}

unsigned old_values_for(const State& state, ThreadIndex index, const InFlight& request) {
  if (!request.uses_cache()) return 0;
  return count_old_values(state.block(state.block_of(index)).cache, request.target);
}

Served serve(State& state, ThreadIndex index, std::size_t place, unsigned age) {
  state.work += 4;
  state.printed_from.clear();
  rank_passed_writes(state, index, place);
  if (place != 0) announce_overtaken(state, index, place);
  const InFlight& request = state.edit_thread(index).in_flight[place];
  Served served;
  if (request.instruction->op == Op::Special) {
    serve_active_mask(state, index);
  } else {
    hand_back(state, index, place,
              request.is_call() ? serve_one_call(state, index, request)
                                : serve_access(state, index, request, age, served));
  }
  return served;
}

// A result can only help later instructions, so one pass in program order does it all.
void finish_private_work(State& state, ThreadIndex index) {
  Thread& thread = state.edit_thread(index);
  for (std::size_t place = 0; place < thread.in_flight.size();) {
    if (const std::optional<Results> results = try_privately(state, index, place)) {
      complete(thread, place, *results);
    } else {
      ++place;
    }
  }
}

}  // namespace warpbox::plain
