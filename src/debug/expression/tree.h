// An expression once its names and types are settled. Every conversion is a node of its own.
#pragma once

#include "debug/expression/arithmetic.h"

namespace warpbox::debug::expr {

/// threadIdx, blockIdx, blockDim and gridDim.
enum class Builtin : std::uint8_t { Thread, Block, BlockDim, GridDim };

enum class Op : std::uint8_t {
  // These stand for an object, whose bytes are read only if its value is wanted.
  Variable,
  Builtin,
  Field,        ///< Of `a`, at the offset `bits`.
  Index,        ///< `a[b]`, where `a` is an array or a pointer.
  Dereference,  ///< `*a`, where `a` is a pointer or a reference.
  Repeat,       ///< `a@b`.
  ChooseObject,
  // These only have a value.
  Constant,
  Address,
  Convert,
  Calculate,  ///< `operation` on `a`, and on `b` if there is one.
  Not,
  And,
  Or,
  Choose,  ///< `a ? b : c`.
  Comma,
};

/// What a value depends on; all memory counts as the thread's. Each includes those before it.
enum class Needs : std::uint8_t { Nothing, Block, Thread };

struct Node {
  Op op = Op::Constant;
  Type type;
  std::string_view text;  ///< Its source, for messages.
  const Node *a = nullptr, *b = nullptr, *c = nullptr;
  Bits bits = 0;
  unsigned width = 0;  ///< Not 0 for a bit-field.
  Operator operation = Operator::Add;
  Builtin builtin = Builtin::Thread;
  const compile::SourceVariable* variable = nullptr;
  Needs needs = Needs::Nothing;
  unsigned depth = 0;

  bool is_object() const { return op < Op::Constant; }
};

}  // namespace warpbox::debug::expr
