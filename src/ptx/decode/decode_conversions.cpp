// Moves, conversions between types, and conversions between address spaces.
#include "ptx/addresses.h"
#include "ptx/decode/decoder.h"

namespace warpbox::ptx {

using enum Opcode;
using enum Type;

/// The value at this bit of a row. Above a short value the result holds junk.
Operand Decoder::extract(Operand row, Type type, unsigned bit) {
  if (bit == 0) return resize(row, U64, is_wide(type));
  return compute({Extract, U32, row.wide ? U64 : U32, static_cast<std::uint8_t>(bit)}, {row});
}

Operand Decoder::insert(Operand row, Operand value, Type type, unsigned bit) {
  return compute(
      {Insert, row.wide ? U64 : U32, unsigned_type(bits_of(type)), static_cast<std::uint8_t>(bit)},
      {row, value});
}

// mov d, a    mov d, {low, high}    mov {low, high}, a
void Decoder::decode_move(Mnemonic& mnemonic) {
  const Type type = mnemonic.take_type();
  expect_arguments(2);
  const Argument &to = argument(0), &from = argument(1);
  const Formula move{Move, row_type(type)};
  if (to.kind != Argument::Kind::List && from.kind != Argument::Kind::List) {
    // LLVM takes the address of every struct parameter, and seldom uses it. Those it does use have
    // been moved to local memory.
    const Binding* binding = from.name.starts_with('%') ? nullptr : find(from.name);
    const bool unused =
        binding != nullptr && binding->kind == Binding::Kind::CallParameter && binding->spillable;
    return compute_into(destination(to, type), move,
                        {unused ? number(0, type) : source(from, type)});
  }

  const std::vector<Argument>& parts = (to.kind == Argument::Kind::List ? to : from).items;
  mnemonic.require((parts.size() == 2 || parts.size() == 4) && bits_of(type) >= 8 * parts.size());
  const unsigned bits = bits_of(type) / parts.size();
  const Type part = unsigned_type(bits);
  if (to.kind == Argument::Kind::List) {
    const Operand whole = compute(move, {source(from, type)});
    for (unsigned index = 0; index < parts.size(); ++index) {
      assign(parts[index], extract(whole, part, index * bits), part);
    }
    return;
  }
  Operand whole = resize(source(parts[0], part), part, is_wide(type));
  for (unsigned index = 1; index < parts.size(); ++index) {
    whole = insert(whole, source(parts[index], part), part, index * bits);
  }
  compute_into(destination(to, type), move, {whole});
}

// cvt
void Decoder::decode_convert(Mnemonic& mnemonic) {
  Formula formula{Convert, mnemonic.take_type(), mnemonic.take_type()};
  const Type to = formula.type, from = formula.source;
  mnemonic.require(to != Pred && from != Pred && from != F16x2 && (to != F16x2 || from == F32));
  formula.saturate = mnemonic.take("sat");
  formula.flush = (to == F32 || from == F32) && mnemonic.take("ftz");
  if (is_float(from) && (to == from || is_integer(to))) {
    const auto rounding = mnemonic.take_any_of<Rounding>({{"rni", Rounding::Nearest},
                                                          {"rzi", Rounding::Zero},
                                                          {"rmi", Rounding::Down},
                                                          {"rpi", Rounding::Up}});
    mnemonic.require(rounding || to == from);
    formula.mode = rounding ? kToWhole : 0;
    formula.rounding = rounding.value_or(Rounding::Nearest);
    formula.saturate = formula.saturate && to == from;  // Integers always do.
  } else if (is_float(to)) {
    formula.rounding = take_rounding(mnemonic);
  }
  mnemonic.finish();

  expect_arguments(to == F16x2 ? 3 : 2);
  const Operand value = resize(loose_source(argument(1), from), from, is_wide(from));
  if (to == F16x2) {
    formula.type = F16;
    const Operand high = compute(formula, {value});
    return assign(argument(0), insert(compute(formula, {source(2, from)}), high, F16, 16), to);
  }
  if (is_float(to) || is_float(from) || formula.saturate) {
    return assign(argument(0), compute(formula, {value}), to);
  }
  // Narrowing only leaves junk above the result.
  const bool widens = bits_of(to) > bits_of(from);
  assign(
      argument(0),
      widens ? compute({Convert, row_type(to), from}, {value}) : resize(value, from, is_wide(to)),
      to);
}

/// Constant memory has no window, so only its variables' own addresses tell it from global memory.
Operand Decoder::is_constant(Operand address) {
  const std::vector<Variable>& variables = context_.program.variables;
  context_.work.spend(variables.size());
  Operand found = number(0, Pred);
  for (std::uint32_t index = 0; index < variables.size(); ++index) {
    if (!variables[index].constant) continue;
    const Operand offset =
        compute({Subtract, U64}, {address, address_of({Symbol::Kind::Variable, index}, "")});
    const Operand inside =
        compute(Pred, {Compare, U64, Pred, kLess}, {offset, number(variables[index].size, U64)});
    found = compute({Or, Pred}, {found, inside});
  }
  return found;
}

// cvta, isspacep
void Decoder::decode_address_space(Mnemonic& mnemonic) {
  constexpr std::array<std::uint64_t, 6> kWindows{
      0, 0, kSharedWindow, kSharedWindow, kLocalWindow, kParameterWindow};
  const unsigned space =
      mnemonic.take_one({"global", "const", "shared", "shared::cta", "local", "param"});
  const std::uint64_t window = kWindows[space];
  expect_arguments(2);
  if (mnemonic.name() == "isspacep") {
    const Operand address = source(1, U64);
    const Operand top = compute({And, U64}, {address, number(kWindowMask, U64)});
    Operand inside = compute(Pred, {Compare, U64, Pred, kEqual}, {top, number(window, U64)});
    if (space == 0) {
      inside = compute({And, Pred}, {inside, compute({Not, Pred}, {is_constant(address)})});
    }
    return assign(argument(0), space == 1 ? is_constant(address) : inside, Pred);
  }
  const bool from_generic = mnemonic.take("to");
  mnemonic.require(mnemonic.take_type() == U64);
  const Operand result = destination(argument(0), U64), address = source(1, U64);
  if (window != kSharedWindow) return compute_into(result, {Move, U64}, {address});
  compute_into(result, {Add, U64}, {address, number(from_generic ? 0 - window : window, U64)});
}

}  // namespace warpbox::ptx
