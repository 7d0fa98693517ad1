#include "ptx/passes/data_flow.h"

#include <algorithm>
#include <numeric>

namespace warpbox::ptx {
namespace {

/// Calls visit(list, mention), where `list` is twice the register's number, plus one for a read.
template <class Visit>
void for_each_mention(Body& body, Visit visit) {
  std::uint32_t position = 0;
  for (std::uint32_t block = 0; block < body.blocks.size(); ++block) {
    for (Operation& operation : body.blocks[block].operations) {
      for (const Operand operand : operation.destinations()) {
        visit(2 * operand.offset, Mention{&operation, block, position});
      }
      for (const Operand operand : operation.sources()) {
        if (is_register(operand)) {
          visit(2 * operand.offset + 1, Mention{&operation, block, position});
        }
      }
      ++position;
    }
  }
}

}  // namespace

DataFlow::DataFlow(Body& body)
    : starts_(2 * body.registers.size() + 2), stable_(body.registers.size()) {
  for_each_mention(body, [&](std::uint32_t list, const Mention&) { ++starts_[list + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  mentions_.resize(starts_.back());
  for_each_mention(body, [&](std::uint32_t list, const Mention& mention) {
    mentions_[starts_[list + 1]++] = mention;
  });

  for (std::uint32_t number = 0; number < stable_.size(); ++number) {
    if (writes(number).size() != 1) continue;
    const Mention& write = writes(number)[0];
    stable_[number] =
        std::all_of(reads(number).begin(), reads(number).end(), [&](const Mention& read) {
          return write.position < read.position &&
                 body.blocks[write.block].dominates(body.blocks[read.block]);
        });
  }
}

const Operation* DataFlow::computed_by(Operand operand, Opcode opcode) const {
  Operation* operation = definition(operand);
  return operation != nullptr && operation->computes(opcode) && has_stable_sources(*operation)
             ? operation
             : nullptr;
}

bool DataFlow::has_stable_sources(Operation& operation) const {
  const auto sources = operation.sources();
  return std::all_of(sources.begin(), sources.end(),
                     [&](Operand source) { return is_stable(source); });
}

}  // namespace warpbox::ptx
