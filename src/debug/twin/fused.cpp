// Rounds as the real program does.
//
// In `t = a * b; y = t + c;` the compiler fuses the two into one instruction, which rounds once.
// The twin has `t` in memory, so nothing of it is fused, and `y` could be off in its last bit. So
// it remembers its latest products. Where the real program has a fused sum, and one term is such a
// product, it goes back to the factors.
#include "debug/twin/interpreter.h"
#include "machine/warp/registers.h"
#include "ptx/alu/formula.h"

namespace warpbox::debug {
namespace {

using ptx::Opcode;

/// A term of a sum that equals a recent product, with its sign turned if that takes it.
struct Match {
  Product product;
  unsigned age = 0;
  bool is_added = false;  ///< The real sum adds such a product, and fuses the other term.
};

std::optional<Match> match_term(const RecentProducts& recent, std::uint64_t term,
                                std::uint64_t sign, const Counterpart& sum, std::size_t oldest) {
  for (unsigned age = 1; age <= std::min<std::size_t>(recent.count, oldest); ++age) {
    Product product = recent.ring[(recent.count - age) % recent.ring.size()];
    if (((product.result ^ term) & ~sign) != 0) continue;
    product.a ^= product.result ^ term;
    return Match{product, age, std::ranges::count(sum.addends, product.site) != 0};
  }
  return std::nullopt;
}

/// Only a product of the same basic block can be fused, and then LLVM prefers the first term.
bool second_is_fused(const Match& first, const Match& second) {
  return !second.is_added && (first.is_added || second.age < first.age);
}

std::optional<std::uint64_t> fused_sum(const RecentProducts& recent, ptx::Formula formula,
                                       std::uint64_t x, std::uint64_t y, const Counterpart& sum) {
  const std::uint64_t sign = std::uint64_t{1} << (ptx::bits_of(formula.type) - 1);
  if (formula.opcode == Opcode::Subtract) y ^= sign;
  const std::optional<Match> second = match_term(recent, y, sign, sum, recent.ring.size());
  const bool must_be_younger = second && sum.addends.empty();
  std::optional<Match> fused =
      match_term(recent, x, sign, sum, must_be_younger ? second->age : recent.ring.size());
  if (second && (!fused || second_is_fused(*fused, *second))) {
    fused = second;
    y = x;
  }
  // A helper's sum may be fused where it is called from one place, and not from another.
  if (!fused || (sum.exists && !fused->product.is_always_fused)) return std::nullopt;
  formula.opcode = Opcode::MultiplyAdd;
  return ptx::evaluate(formula, {fused->product.a, fused->product.b, y});
}

}  // namespace

void compute_as_if_fused(Turn& turn) {
  const ptx::Instruction& instruction = turn.instruction();
  const Counterpart& counterpart = turn.around.launch.counterparts[turn.group().pc];
  if (!counterpart.is_fused && !counterpart.is_product) {
    return instruction.handler(instruction, turn.registers);
  }
  ByLane<std::uint64_t> x, y;
  for (const unsigned lane : EachLane{turn.group().lanes}) {
    x[lane] = machine::read_lane(turn.registers, instruction.src[0], lane);
    y[lane] = machine::read_lane(turn.registers, instruction.src[1], lane);
  }
  instruction.handler(instruction, turn.registers);
  turn.warp.products.resize(kWarpSize);
  const ptx::Formula formula = ptx::unpack(instruction.packed_formula);
  for (const unsigned lane : EachLane{turn.group().lanes}) {
    RecentProducts& recent = turn.warp.products[lane];
    if (counterpart.is_product) {
      recent.ring[recent.count++ % recent.ring.size()] = {
          .a = x[lane],
          .b = y[lane],
          .result = machine::read_lane(turn.registers, instruction.dst[0], lane),
          .site = counterpart.site,
          .is_always_fused = !counterpart.exists};
    } else if (const auto sum = fused_sum(recent, formula, x[lane], y[lane], counterpart)) {
      machine::write_lane(turn.registers, instruction.dst[0], lane, *sum);
    }
  }
}

}  // namespace warpbox::debug
