#include "plain/search/conflicts.h"

#include <algorithm>

namespace warpbox::plain {
namespace {

using ptx::AtomicOp;

constexpr std::uint64_t kRead = 0, kAnyWrite = 1;
constexpr std::uint64_t kOutputGranule = 1, kTrapGranule = 3;  // No real one is odd.
constexpr unsigned kWorkToLearn = 16;  // This also bounds the table's memory.

// Additions of integers commute whatever they add. Other writes do if they are one and the same.
std::uint64_t effect_of(const InFlight& access) {
  const ptx::Instruction& instruction = *access.instruction;
  if (instruction.op == Op::Load) return kRead;
  const auto is = [&](AtomicOp op) { return instruction.is_atomic(op); };
  const bool sums =
      (is(AtomicOp::Add) && !instruction.is_float()) || is(AtomicOp::Or) || is(AtomicOp::Xor);
  if (instruction.dst_count != 0) return sums && access.operands[1].bits == 0 ? kRead : kAnyWrite;
  std::uint64_t effect = mix(mix(access.target.bytes, static_cast<unsigned>(instruction.op)),
                             instruction.variant << 8 | static_cast<unsigned>(instruction.type));
  if (sums || is(AtomicOp::And) || is(AtomicOp::Min) || is(AtomicOp::Max)) return effect;
  for (unsigned i = 1; i < instruction.src_count; ++i) {
    // Each computed value would be news, and so cost another search.
    if (instruction.op == Op::Store && instruction.src[i].bank != ptx::Bank::Constant)
      return kAnyWrite;
    effect = mix(effect, access.operands[i].bits);
  }
  return effect;
}

bool are_concurrent(const State& state, const Use& a, const Use& b) {
  if (a.thread == b.thread) return false;
  if (state.block_of(a.thread) != state.block_of(b.thread)) return true;
  return a.phase.block == b.phase.block &&
         (a.phase.warp == b.phase.warp ||
          state.warp_mates(a.thread).first != state.warp_mates(b.thread).first);
}

std::uint64_t thread_and_pc(const Use& use) { return std::uint64_t{use.thread} << 32 | use.pc; }

}  // namespace

bool is_trap(const InFlight& request) {
  const ptx::Instruction& instruction = *request.instruction;
  if (instruction.op == Op::Service) {
    return static_cast<ptx::Service>(instruction.variant) == ptx::Service::Assert;
  }
  return request.is_call() && instruction.op != Op::Fence && instruction.op != Op::Special;
}

Use use_of(const State& state, ThreadIndex index, const InFlight& request) {
  Use use{.effect = kAnyWrite, .thread = index, .pc = state.pc_of(request), .phase = request.phase};
  if (request.instruction->op == Op::Service || is_trap(request)) {
    use.granule = kOutputGranule;
    use.bytes = 1;
  } else if (!request.is_call()) {
    use.granule = request.target.granule;
    use.bytes = request.target.bytes;
    use.effect = effect_of(request);
  }
  return use;
}

Conflicts::Conflicts(const machine::Launch& launch)
    : kernel_(launch.program->functions[launch.kernel->function]),
      lowest_reachable_(kernel_.end - kernel_.entry) {
  std::uint32_t lowest = kernel_.end;
  for (std::uint32_t pc = kernel_.end; pc-- > kernel_.entry;) {
    const ptx::Instruction& instruction = launch.program->code[pc];
    lowest = std::min({lowest, pc, instruction.op == Op::Branch ? instruction.target : pc});
    lowest_reachable_[pc - kernel_.entry] = lowest;
  }
  for (std::uint32_t& reached : lowest_reachable_)
    reached = lowest_reachable_[reached - kernel_.entry];
}

// Returns whether it is new.
bool Conflicts::add(State& state, const Use& use, bool is_cached) {
  const std::uint64_t key = mix(mix(mix(use.granule, use.effect), thread_and_pc(use)),
                                use.bytes << 16 | use.phase.block << 8 | use.phase.warp);
  if (use.bytes == 0 || !learnt_.insert(key).second) return false;
  state.work += kWorkToLearn;
  GranuleUses& known = granules_[use.granule];
  known.uses.push_back(use);
  known.has_several_effects |= use.effect != known.uses.front().effect;
  if (is_cached) {
    const std::uint32_t block = state.block_of(use.thread);
    auto same = std::ranges::find(known.caching, block, &CachingBlock::block);
    if (same == known.caching.end()) same = known.caching.insert(same, {.block = block});
    same->bytes |= use.bytes;
  }
  if (!has_news_ && !for_each_direct_conflict(state, use, [](const Use&) { return false; })) {
    has_news_ = has_any_ = true;
  }
  return true;
}

void Conflicts::add_side_use(State& state, const Use& use, Use side) {
  side.thread = use.thread;
  side.pc = use.pc;
  side.phase = use.phase;
  if (add(state, side, false)) side_uses_.emplace(thread_and_pc(use), side);
}

// The host can still read its own memory after a trap, and so tell which writes came before it.
void Conflicts::learn(State& state, const InFlight& request, const Use& use) {
  if (!add(state, use, request.uses_cache())) return;
  if (is_trap(request)) {
    add_side_use(state, use, {.granule = kTrapGranule, .effect = kAnyWrite, .bytes = 1});
  } else if (request.target.is_mapped() && use.effect != kRead) {
    add_side_use(state, use, {.granule = kTrapGranule, .effect = kRead, .bytes = 1});
  }
}

void Conflicts::learn_printed(State& state, const Use& use) {
  for (const Target& text : state.printed_from) {
    add_side_use(state, use, {.granule = text.granule, .effect = kRead, .bytes = text.bytes});
  }
}

std::span<const CachingBlock> Conflicts::caching_blocks(std::uint64_t granule) const {
  const auto found = granules_.find(granule);
  if (found == granules_.end()) return {};
  return found->second.caching;
}

bool Conflicts::for_each_conflict(State& state, const Use& use,
                                  const std::function<bool(const Use&)>& visit) const {
  const auto [first, end] = side_uses_.equal_range(thread_and_pc(use));
  return for_each_direct_conflict(state, use, visit) &&
         std::all_of(first, end, [&](const auto& side) {
           return for_each_direct_conflict(state, side.second, visit);
         });
}

bool Conflicts::for_each_direct_conflict(State& state, const Use& use,
                                         const std::function<bool(const Use&)>& visit) const {
  const auto found = granules_.find(use.granule);
  if (found == granules_.end()) return true;
  const GranuleUses& known = found->second;
  if (!known.has_several_effects && use.effect != kAnyWrite) return true;
  // A cache of another block remembers the values between two writes, and so their order.
  const auto is_cached_elsewhere = [&](const Use& write) {
    return std::ranges::any_of(known.caching, [&](const CachingBlock& caching) {
      return (caching.bytes & write.bytes) != 0 && caching.block != state.block_of(write.thread);
    });
  };
  for (const Use& other : known.uses) {
    ++state.work;
    if ((other.bytes & use.bytes) == 0 || !are_concurrent(state, use, other)) continue;
    const bool commute =
        use.effect == other.effect && use.effect != kAnyWrite &&
        (use.effect == kRead || !(is_cached_elsewhere(use) || is_cached_elsewhere(other)));
    if (!commute && !visit(other)) return false;
  }
  return true;
}

bool Conflicts::is_contested(State& state, const Use& use) const {
  return !for_each_conflict(state, use, [](const Use&) { return false; });
}

bool Conflicts::lies_ahead(const State& state, const Use& use) const {
  const Thread& thread = state.thread(use.thread);
  const auto is_there = [&](const InFlight& issued) { return state.pc_of(issued) == use.pc; };
  if (std::ranges::any_of(thread.in_flight, is_there)) return true;
  if (thread.wait == Wait::Exited) return false;
  if (thread.frames.size() != 1 || use.pc < kernel_.entry || use.pc >= kernel_.end) return true;
  return use.pc >= lowest_reachable_[thread.pc - kernel_.entry];
}

bool Conflicts::for_each_rival(State& state, const Use& use,
                               const std::function<bool(ThreadIndex)>& visit) const {
  return for_each_conflict(state, use, [&](const Use& other) {
    return !lies_ahead(state, other) || visit(other.thread);
  });
}

}  // namespace warpbox::plain
