// The values that are the same in every lane of a launch.
//
// Until code is emitted, a constant operand's `offset` is an index into this pool. Only those that
// survive simplification get a row.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "ptx/limits.h"
#include "ptx/program.h"
#include "ptx/types.h"

namespace warpbox::ptx {

class ConstantPool {
 public:
  explicit ConstantPool(Program& program);

  /// A true predicate is a narrow row of ones, which also reads as a full LaneMask.
  Operand number(std::uint64_t bits, Type type);
  Operand launch_value(const LaunchRow& value);

  /// The bits of a constant that is known now.
  std::optional<std::uint64_t> value_of(Operand operand) const;
  /// Null unless this is a constant that only the launch knows.
  const LaunchRow* launch_row(Operand operand) const;

  /// Gives the constant its row in Program::constants, and returns the operand that reads it.
  Operand place(Operand operand);

 private:
  struct Constant {
    std::uint64_t bits = 0;
    std::optional<LaunchRow> launch;
    std::optional<std::uint32_t> offset;
  };

  Program& program_;
  std::vector<Constant> constants_;
  std::array<std::unordered_map<std::uint64_t, std::uint32_t>, 2> numbers_;  ///< Narrow, wide.
  std::map<std::tuple<LaunchValue, std::uint32_t, std::int64_t, std::uint8_t, bool, bool>,
           std::uint32_t>
      launch_values_;
  Budget row_bytes_{kMaxConstantRowBytes, "bytes for its constants"};
};

}  // namespace warpbox::ptx
