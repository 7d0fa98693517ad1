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

/// Of two products, LLVM fuses the one that has no other use, or else the first. A term that has
/// been in a sum before may only look like a product, as `0 + a * b` does.
std::optional<std::uint64_t> fused_sum(RecentProducts& recent, ptx::Formula formula,
                                       std::uint64_t x, std::uint64_t y, bool is_ever_plain) {
  const std::uint64_t sign = std::uint64_t{1} << (ptx::bits_of(formula.type) - 1);
  if (formula.opcode == Opcode::Subtract) y ^= sign;
  const auto claim = [](const std::optional<Product>& product) {
    return product ? 1 + (product->is_always_fused ? 1 : 0) + (product->is_summed ? 0 : 2) : 0;
  };
  std::optional<Product> product = take_product(recent, x, sign);
  if (const auto second = take_product(recent, y, sign); claim(second) > claim(product)) {
    product = second;
    y = x;
  }
  if (!product || (is_ever_plain && !product->is_always_fused)) return std::nullopt;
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
          .is_always_fused = !counterpart.exists};
    } else if (const auto sum = fused_sum(recent, formula, x[lane], y[lane], counterpart.exists)) {
      machine::write_lane(turn.registers, instruction.dst[0], lane, *sum);
    }
  }
}

}  // namespace warpbox::debug
