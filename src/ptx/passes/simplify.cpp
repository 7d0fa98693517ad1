#include "ptx/passes/simplify.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpbox::ptx {
namespace {

/// Each hoisted value holds a register for the whole loop.
constexpr unsigned kMaxHoistedPerLoop = 24;

bool is_removable(const Step& step) { return step.op == Op::Arithmetic || step.op == Op::Special; }

/// Removes the arithmetic on which no access, branch or call depends.
void remove_dead_steps(Body& body) {
  const DataFlow flow(body);
  std::vector<bool> needed(body.registers.size());
  std::vector<Step*> pending;
  for (Block& block : body.blocks) {
    for (Step& step : block.steps) {
      if (!is_removable(step)) pending.push_back(&step);
    }
  }
  while (!pending.empty()) {
    Step* step = pending.back();
    pending.pop_back();
    for (const Operand source : step->sources()) {
      if (!is_register(source) || needed[source.offset]) continue;
      needed[source.offset] = true;
      for (const Mention& write : flow.writes(source.offset)) {
        if (is_removable(*write.step)) pending.push_back(write.step);
      }
    }
  }
  for (Block& block : body.blocks) {
    std::erase_if(block.steps, [&](const Step& step) {
      return is_removable(step) && !needed[step.dst[0].offset];
    });
  }
}

/// An atomic whose old value nobody reads does not make its warp wait.
void drop_unread_atomic_results(Body& body) {
  const DataFlow flow(body);
  for (Block& block : body.blocks) {
    for (Step& step : block.steps) {
      if (step.op != Op::Atomic || step.dst_count == 0 || !flow.reads(step.dst[0].offset).empty()) {
        continue;
      }
      step.dst = {};
      step.dst_count = 0;
    }
  }
}

/// A hoisted step also runs for lanes that would have skipped it, so it must be cheap and harmless.
bool is_worth_hoisting(const Step& step) {
  if (step.op != Op::Arithmetic) return step.is_pure();
  return !divides_integers(step.formula) && cost_of(step.formula).weight <= 10;
}

/// Moves what is the same in every round of a loop to before the outermost such loop.
void hoist_invariants(Body& body) {
  const DataFlow flow(body);
  std::vector<std::uint32_t> home(body.registers.size());  // The block of each stable register.
  for (std::uint32_t number = 0; number < home.size(); ++number) {
    if (!flow.writes(number).empty()) home[number] = flow.writes(number)[0].block;
  }
  std::vector<unsigned> hoisted(body.blocks.size());
  for (Block& block : body.blocks) {
    if (block.loop == kNone) continue;
    std::vector<Step> kept;
    for (Step& step : block.steps) {
      std::uint32_t target = kNone;
      if (is_worth_hoisting(step) && flow.is_stable(step.dst[0]) && flow.has_stable_sources(step)) {
        std::uint32_t latest = 0;
        for (const Operand source : step.sources()) {
          latest = std::max(latest, is_register(source) ? home[source.offset] : 0);
        }
        for (std::uint32_t loop = block.loop;
             loop != kNone && loop > latest && hoisted[loop] < kMaxHoistedPerLoop;
             loop = body.blocks[target].loop) {
          target = body.blocks[loop].preheader;
          ++hoisted[loop];
        }
      }
      if (target != kNone) home[step.dst[0].offset] = target;
      (target == kNone ? kept : body.blocks[target].steps).push_back(std::move(step));
    }
    block.steps = std::move(kept);
  }
}

/// The first read of a stable register, if it leads to all the others and is in no loop.
const Mention* leading_read(Operand value, const Body& body, const DataFlow& flow) {
  const auto reads = flow.reads(value.offset);
  if (reads.empty() || !flow.is_stable(value)) return nullptr;
  const Block& block = body.blocks[reads[0].block];
  const bool leads = std::all_of(reads.begin(), reads.end(), [&](const Mention& read) {
    return block.dominates(body.blocks[read.block]);
  });
  return leads && block.loop == kNone ? reads.data() : nullptr;
}

/// A function starts by making the address of every local object, one for each printf among them.
/// Hardware spends no register on those, so each is made only when it is needed.
void sink_local_addresses(Body& body) {
  const DataFlow flow(body);
  std::multimap<std::uint32_t, Step> arrivals;  // By the position that they go before.
  std::vector<bool> sunk(body.registers.size());
  for (Step& step : body.blocks[0].steps) {
    if (!step.computes(Opcode::Bounds) || !flow.has_stable_sources(step)) continue;
    const Mention* read = leading_read(step.dst[0], body, flow);
    if (read == nullptr) continue;
    const Step* sum = flow.computed_by(step.src[0], Opcode::Add);
    // What it is made from must stay where it is.
    const Step* frame = flow.definition(sum != nullptr ? sum->src[0] : step.src[0]);
    if (frame == nullptr || is_register(step.src[1]) ||
        (sum != nullptr && is_register(sum->src[1]))) {
      continue;
    }
    if (!frame->computes(Opcode::Bounds) || sunk[frame->dst[0].offset]) continue;
    if (sum != nullptr && flow.reads(sum->dst[0].offset).size() == 1) {
      arrivals.emplace(read->position, *sum);
      sunk[sum->dst[0].offset] = true;
    }
    arrivals.emplace(read->position, step);
    sunk[step.dst[0].offset] = true;
  }
  if (arrivals.empty()) return;
  std::uint32_t position = 0;
  for (Block& block : body.blocks) {
    for (Step& step : std::exchange(block.steps, {})) {
      for (auto [arrival, end] = arrivals.equal_range(position++); arrival != end; ++arrival) {
        block.steps.push_back(arrival->second);
        block.steps.back().location = step.location;
      }
      if (step.op != Op::Arithmetic || !sunk[step.dst[0].offset]) {
        block.steps.push_back(std::move(step));
      }
    }
  }
}

}  // namespace

void simplify(Body& body, Context& context) {
  // Deciding a branch leaves some registers with a single write, which may decide more.
  for (int round = 0; round < 3 && propagate_values(body, context.constants); ++round) {
    arrange_blocks(body, context.work);
  }
  remove_dead_steps(body);
  hoist_invariants(body);
  fuse_additions(body, context.constants);
  remove_dead_steps(body);
  sink_local_addresses(body);
  drop_unread_atomic_results(body);
}

}  // namespace warpbox::ptx
