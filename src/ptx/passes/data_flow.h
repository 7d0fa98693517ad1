// Which operations write and read each register.
#pragma once

#include "ptx/passes/body.h"

namespace warpbox::ptx {

/// One appearance of a register in an operation.
struct Mention {
  Operation* operation;
  std::uint32_t block;
  std::uint32_t position;  ///< The operation's number, counting through all blocks.
};

/// A snapshot: it holds pointers to operations, so adding or removing one spoils it.
class DataFlow {
 public:
  explicit DataFlow(Body& body);

  std::span<const Mention> writes(std::uint32_t number) const { return slice(2 * number); }
  std::span<const Mention> reads(std::uint32_t number) const { return slice(2 * number + 1); }

  /// Whether the operand names one value wherever it appears: a constant, or a register whose only
  /// write comes before every read. Compilers write nearly all registers that way.
  bool is_stable(Operand operand) const { return !is_register(operand) || stable_[operand.offset]; }
  /// The operation that writes a stable register; null for any other operand.
  Operation* definition(Operand operand) const {
    return is_register(operand) && stable_[operand.offset] ? writes(operand.offset)[0].operation
                                                           : nullptr;
  }
  /// The definition, if it is this arithmetic and could be repeated wherever the operand appears.
  const Operation* computed_by(Operand operand, Opcode opcode) const;
  bool has_stable_sources(Operation& operation) const;

 private:
  std::span<const Mention> slice(std::uint32_t list) const {
    return std::span(mentions_).subspan(starts_[list], starts_[list + 1] - starts_[list]);
  }

  std::vector<Mention> mentions_;  ///< Each register's writes and then its reads, in order.
  std::vector<std::uint32_t> starts_;
  std::vector<bool> stable_;
};

}  // namespace warpbox::ptx
