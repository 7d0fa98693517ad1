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

/// The latest product that equals `term`, with its sign turned if that takes it.
std::optional<Product> take_product(RecentProducts& recent, std::uint64_t term,
                                    std::uint64_t sign) {
  for (unsigned age = 1; age <= std::min<std::size_t>(recent.count, recent.ring.size()); ++age) {
    Product& kept = recent.ring[(recent.count - age) % recent.ring.size()];
    if (((kept.result ^ term) & ~sign) != 0) continue;
    Product product = kept;
    product.a ^= product.result ^ term;
    kept.is_summed = true;
    return product;
  }
  return std::nullopt;
}

/// How likely it is that this is the term which has been fused. One that has been in a sum before
/// may only look like a product, as `0 + a * b` does.
unsigned likelihood(const std::optional<Product>& product, const Counterpart& sum) {
  if (!product) return 0;
  const bool is_added = std::ranges::count(sum.addends, product->site) != 0;
  return 1 + (is_added ? 0 : 4) + (product->is_summed ? 0 : 2) + (product->is_always_fused ? 1 : 0);
}

std::optional<std::uint64_t> fused_sum(RecentProducts& recent, ptx::Formula formula,
                                       std::uint64_t x, std::uint64_t y, const Counterpart& sum) {
  const std::uint64_t sign = std::uint64_t{1} << (ptx::bits_of(formula.type) - 1);
  if (formula.opcode == Opcode::Subtract) y ^= sign;
  std::optional<Product> product = take_product(recent, x, sign);
  const std::optional<Product> second = take_product(recent, y, sign);
  if (likelihood(second, sum) > likelihood(product, sum)) {
    product = second;
    y = x;
  }
  // A helper's sum may be fused where it is called from one place, and not from another.
  if (!product || (sum.exists && !product->is_always_fused)) return std::nullopt;
  formula.opcode = Opcode::MultiplyAdd;
  return ptx::evaluate(formula, {product->a, product->b, y});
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
