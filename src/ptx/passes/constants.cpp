#include "ptx/passes/constants.h"

#include <cstring>

namespace warpbox::ptx {

ConstantPool::ConstantPool(Program& program) : program_(program) {
  program_.constants.resize(kWideRowBytes);
  constants_.push_back({.offset = 0});
  for (auto& numbers : numbers_) numbers[0] = 0;
}

Operand ConstantPool::number(std::uint64_t bits, Type type) {
  if (type == Type::Pred) bits = bits & 1 ? kAllLanes : 0;
  const bool wide = is_wide(type);
  if (!wide) bits &= low_mask(32);
  const auto [entry, added] = numbers_[wide ? 1 : 0].try_emplace(bits, constants_.size());
  if (added) constants_.push_back({.bits = bits});
  return {entry->second, Bank::Constant, wide};
}

Operand ConstantPool::launch_value(const LaunchRow& value) {
  const auto [entry, added] = launch_values_.try_emplace(
      {value.value, value.variable, value.offset, value.size, value.sign_extend, value.row.wide},
      constants_.size());
  if (added) constants_.push_back({.launch = value});
  return {entry->second, Bank::Constant, value.row.wide};
}

std::optional<std::uint64_t> ConstantPool::value_of(Operand operand) const {
  if (operand.bank != Bank::Constant || constants_[operand.offset].launch) return std::nullopt;
  return constants_[operand.offset].bits;
}

const LaunchRow* ConstantPool::launch_row(Operand operand) const {
  if (operand.bank != Bank::Constant) return nullptr;
  const std::optional<LaunchRow>& launch = constants_[operand.offset].launch;
  return launch ? &*launch : nullptr;
}

Operand ConstantPool::place(Operand operand) {
  Constant& constant = constants_[operand.offset];
  if (!constant.offset) {
    const std::size_t start = program_.constants.size(), size = operand.wide ? 8 : 4;
    row_bytes_.spend(size * kWarpSize);
    program_.constants.resize(start + size * kWarpSize);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      std::memcpy(&program_.constants[start + lane * size], &constant.bits, size);
    }
    constant.offset = start;
    if (constant.launch) constant.launch->row.offset = start;
  }
  operand.offset = *constant.offset;
  return operand;
}

}  // namespace warpbox::ptx
