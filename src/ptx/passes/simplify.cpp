#include "ptx/passes/simplify.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpbox::ptx {
namespace {

/// Each hoisted value holds a register for the whole loop.
constexpr unsigned kMaxHoistedPerLoop = 24;

bool is_removable(const Operation& operation) {
  return operation.op == Op::Arithmetic || operation.op == Op::Special;
}

/// Removes the arithmetic on which no access, branch or call depends.
void remove_dead_operations(Body& body) {
  const DataFlow flow(body);
  std::vector<bool> needed(body.registers.size());
  std::vector<Operation*> pending;
  for (BasicBlock& block : body.blocks) {
    for (Operation& operation : block.operations) {
      if (!is_removable(operation)) pending.push_back(&operation);
    }
  }
  while (!pending.empty()) {
    Operation* operation = pending.back();
    pending.pop_back();
    for (const Operand source : operation->sources()) {
      if (!is_register(source) || needed[source.offset]) continue;
      needed[source.offset] = true;
      for (const Mention& write : flow.writes(source.offset)) {
        if (is_removable(*write.operation)) pending.push_back(write.operation);
      }
    }
  }
  for (BasicBlock& block : body.blocks) {
    std::erase_if(block.operations, [&](const Operation& operation) {
      return is_removable(operation) && !needed[operation.dst[0].offset];
    });
  }
}

/// An atomic whose old value nobody reads does not make its warp wait.
void drop_unread_atomic_results(Body& body) {
  const DataFlow flow(body);
  for (BasicBlock& block : body.blocks) {
    for (Operation& operation : block.operations) {
      if (operation.op != Op::Atomic || operation.dst_count == 0 ||
          !flow.reads(operation.dst[0].offset).empty()) {
        continue;
      }
      operation.dst = {};
      operation.dst_count = 0;
    }
  }
}

/// A hoisted operation also runs for lanes that would have skipped it, so it must be cheap and
/// harmless.
bool is_worth_hoisting(const Operation& operation) {
  if (operation.op != Op::Arithmetic) return operation.is_pure();
  return !divides_integers(operation.formula) && cost_of(operation.formula).weight <= 10;
}

/// Moves what is the same in every round of a loop to before the outermost such loop.
void hoist_invariants(Body& body) {
  const DataFlow flow(body);
  std::vector<std::uint32_t> home(body.registers.size());  // The block of each stable register.
  for (std::uint32_t number = 0; number < home.size(); ++number) {
    if (!flow.writes(number).empty()) home[number] = flow.writes(number)[0].block;
  }
  std::vector<unsigned> hoisted(body.blocks.size());
  for (BasicBlock& block : body.blocks) {
    if (block.loop == kNone) continue;
    std::vector<Operation> kept;
    for (Operation& operation : block.operations) {
      std::uint32_t target = kNone;
      if (is_worth_hoisting(operation) && flow.is_stable(operation.dst[0]) &&
          flow.has_stable_sources(operation)) {
        std::uint32_t latest = 0;
        for (const Operand source : operation.sources()) {
          latest = std::max(latest, is_register(source) ? home[source.offset] : 0);
        }
        for (std::uint32_t loop = block.loop;
             loop != kNone && loop > latest && hoisted[loop] < kMaxHoistedPerLoop;
             loop = body.blocks[target].loop) {
          target = body.blocks[loop].preheader;
          ++hoisted[loop];
        }
      }
      if (target != kNone) home[operation.dst[0].offset] = target;
      (target == kNone ? kept : body.blocks[target].operations).push_back(std::move(operation));
    }
    block.operations = std::move(kept);
  }
}

/// The first read of a stable register, if it leads to all the others and is in no loop.
const Mention* leading_read(Operand value, const Body& body, const DataFlow& flow) {
  const auto reads = flow.reads(value.offset);
  if (reads.empty() || !flow.is_stable(value)) return nullptr;
  const BasicBlock& block = body.blocks[reads[0].block];
  const bool leads = std::all_of(reads.begin(), reads.end(), [&](const Mention& read) {
    return block.dominates(body.blocks[read.block]);
  });
  return leads && block.loop == kNone ? reads.data() : nullptr;
}

/// A function starts by making the address of every local object, one for each printf among them.
/// Hardware spends no register on those, so each is made only when it is needed.
void sink_local_addresses(Body& body) {
  const DataFlow flow(body);
  std::multimap<std::uint32_t, Operation> arrivals;  // By the position that they go before.
  std::vector<bool> sunk(body.registers.size());
  for (Operation& operation : body.blocks[0].operations) {
    if (!operation.computes(Opcode::Bounds) || !flow.has_stable_sources(operation)) continue;
    const Mention* read = leading_read(operation.dst[0], body, flow);
    if (read == nullptr) continue;
    const Operation* sum = flow.computed_by(operation.src[0], Opcode::Add);
    // What it is made from must stay where it is.
    const Operation* frame = flow.definition(sum != nullptr ? sum->src[0] : operation.src[0]);
    if (frame == nullptr || is_register(operation.src[1]) ||
        (sum != nullptr && is_register(sum->src[1]))) {
      continue;
    }
    if (!frame->computes(Opcode::Bounds) || sunk[frame->dst[0].offset]) continue;
    if (sum != nullptr && flow.reads(sum->dst[0].offset).size() == 1) {
      arrivals.emplace(read->position, *sum);
      sunk[sum->dst[0].offset] = true;
    }
    arrivals.emplace(read->position, operation);
    sunk[operation.dst[0].offset] = true;
  }
  if (arrivals.empty()) return;
  std::uint32_t position = 0;
  for (BasicBlock& block : body.blocks) {
    for (Operation& operation : std::exchange(block.operations, {})) {
      for (auto [arrival, end] = arrivals.equal_range(position++); arrival != end; ++arrival) {
        block.operations.push_back(arrival->second);
        block.operations.back().location = operation.location;
      }
      if (operation.op != Op::Arithmetic || !sunk[operation.dst[0].offset]) {
        block.operations.push_back(std::move(operation));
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
  remove_dead_operations(body);
  hoist_invariants(body);
  fuse_additions(body, context.constants);
  remove_dead_operations(body);
  sink_local_addresses(body);
  drop_unread_atomic_results(body);
}

}  // namespace warpbox::ptx
