#include "debug/expression/evaluate.h"

#include "base/numbers.h"
#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

/// `&a[n]` reads nothing, so its index may be anywhere.
enum class Purpose : std::uint8_t { Read, Address };

/// For constants, which ask it nothing.
class NoThread : public ThreadView {
 public:
  std::uint64_t address_of(const compile::SourceVariable& variable) const override {
    refuse("`{}` is not a constant", variable.name);
  }
  void read(std::uint64_t /*address*/, std::span<std::byte> /*bytes*/) const override {
    refuse("memory is not constant");
  }
  std::uint64_t bytes_from(std::uint64_t /*address*/) const override { return 0; }
  std::string describe(std::uint64_t /*address*/) const override { return {}; }
};

std::string integer_text(Bits bits, Type type) {
  return type->kind == Kind::Signed ? std::to_string(static_cast<std::int64_t>(bits))
                                    : std::to_string(bits);
}

template <class T>
Object held_object(Type type, const T& value) {
  return {.type = type, .held = std::as_bytes(std::span(&value, 1))};
}

const Dim3& builtin_of(Builtin builtin, const ThreadView& thread) {
  if (builtin == Builtin::Thread) return thread.thread;
  if (builtin == Builtin::Block) return thread.block;
  return builtin == Builtin::BlockDim ? thread.block_dim : thread.grid_dim;
}

bool truth_of(const Node& node, const ThreadView& thread) {
  return is_nonzero(value_of(node, thread), node.type);
}

Object locate(const Node& node, Purpose purpose, const ThreadView& thread);

std::uint64_t target_of(const Node& pointer, Purpose purpose, const ThreadView& thread) {
  const Bits address = value_of(pointer, thread);
  if (address == 0 && purpose == Purpose::Read) refuse("`{}` is a null pointer", pointer.text);
  return address;
}

/// What an Index picks from.
Object locate_elements(const Node& node, Purpose purpose, const ThreadView& thread) {
  if (node.type->kind == Kind::Array) return locate(node, purpose, thread);
  return elements_at(node.type, target_of(node, purpose, thread));
}

Object locate_element(const Node& node, Purpose purpose, const ThreadView& thread) {
  const Object array = locate_elements(*node.a, purpose, thread);
  const Bits index = value_of(*node.b, thread);
  const std::uint64_t length = stated_length(array);
  if (purpose == Purpose::Read && length != 0 && index >= length) {
    refuse("index {} is outside `{}`, whose indices go from 0 to {}",
           integer_text(index, node.b->type), node.a->text, length - 1);
  }
  return element_of(array, index);
}

std::uint64_t address_in_memory(const Object& object, const Node& node) {
  if (object.held) refuse("`{}` is not in memory, so it has no address", node.text);
  return object.address;
}

Object locate_repeat(const Node& node, const ThreadView& thread) {
  const std::uint64_t address = address_in_memory(object_of(*node.a, thread), *node.a);
  const Bits count = value_of(*node.b, thread);
  const std::uint64_t room = thread.bytes_from(address) / node.a->type->size;
  if (count == 0 || count > room) {
    refuse("`{}` asks for {} elements, but from `{}` on there {}", node.text,
           integer_text(count, node.b->type), node.a->text,
           room == 1 ? "is 1" : fmt::format("are {}", base::with_commas(room)));
  }
  return {.type = node.type, .address = address, .repeats = count};
}

Object locate(const Node& node, Purpose purpose, const ThreadView& thread) {
  switch (node.op) {
    case Op::Variable:
      if (node.variable->storage == compile::SourceVariable::Storage::Known) {
        return held_object(node.type, node.variable->bits);
      }
      return {.type = node.type, .address = thread.address_of(*node.variable)};
    case Op::Builtin: return held_object(node.type, builtin_of(node.builtin, thread));
    case Op::Field:
      return field_of(locate(*node.a, purpose, thread), node.type, node.bits, node.width);
    case Op::Index: return locate_element(node, purpose, thread);
    case Op::Dereference:
      return {.type = node.type, .address = target_of(*node.a, purpose, thread)};
    case Op::Repeat: return locate_repeat(node, thread);
    default: return locate(truth_of(*node.a, thread) ? *node.b : *node.c, purpose, thread);
  }
}

/// The thread knows only the address that it cannot read. The index says more.
[[noreturn]] void refuse_read(const Node& node, std::string_view why, const ThreadView& thread) {
  const Node* element = &node;
  while (element->op == Op::Field) element = element->a;
  if (element->op == Op::Index) {
    const std::uint64_t length =
        length_of(locate_elements(*element->a, Purpose::Address, thread), thread);
    const Bits index = value_of(*element->b, thread);
    const bool is_negative =
        element->b->type->kind == Kind::Signed && static_cast<std::int64_t>(index) < 0;
    if (length != 0 && index >= length && !is_negative) {
      refuse("index {} is past the end of `{}`, whose last index is {}", index, element->a->text,
             length - 1);
    }
  }
  refuse("`{}` cannot be read: {}", node.text, why);
}

Bits load(const Node& node, const ThreadView& thread) {
  const Object object = locate(node, Purpose::Read, thread);
  try {
    return read_scalar(object, thread);
  } catch (const Refusal& refusal) {
    refuse_read(node, refusal.what(), thread);
  }
}

Bits calculate_node(const Node& node, const ThreadView& thread) {
  const Type type = node.a->type;
  const Bits a = value_of(*node.a, thread), b = node.b != nullptr ? value_of(*node.b, thread) : 0;
  const bool divides = node.operation == Operator::Divide || node.operation == Operator::Remainder;
  if (divides && b == 0 && type->kind != Kind::Float) refuse("`{}` divides by zero", node.text);
  const bool shifts =
      node.operation == Operator::ShiftLeft || node.operation == Operator::ShiftRight;
  if (shifts && b >= type->size * 8) {
    refuse("`{}` shifts by {}, and C defines only 0 to {} for `{}`", node.text,
           integer_text(b, node.b->type), type->size * 8 - 1, name_of(type));
  }
  return calculate(node.operation, type, a, b);
}

}  // namespace

Bits value_of(const Node& node, const ThreadView& thread) {
  switch (node.op) {
    case Op::Constant: return node.bits;
    case Op::Address: return address_in_memory(locate(*node.a, Purpose::Address, thread), *node.a);
    case Op::Convert: return convert(value_of(*node.a, thread), node.a->type, node.type);
    case Op::Calculate: return calculate_node(node, thread);
    case Op::Not: return !truth_of(*node.a, thread);
    case Op::And: return truth_of(*node.a, thread) && truth_of(*node.b, thread);
    case Op::Or: return truth_of(*node.a, thread) || truth_of(*node.b, thread);
    case Op::Choose: return value_of(truth_of(*node.a, thread) ? *node.b : *node.c, thread);
    case Op::Comma: return value_of(*node.b, thread);
    default: return load(node, thread);
  }
}

Object object_of(const Node& node, const ThreadView& thread) {
  const Object object = locate(node, Purpose::Read, thread);
  if (object.held || bytes_of(object, thread) <= thread.bytes_from(object.address)) return object;
  try {
    std::byte first{};
    thread.read(object.address, {&first, 1});
  } catch (const Refusal& refusal) {
    refuse_read(node, refusal.what(), thread);
  }
  refuse_read(node,
              fmt::format("it has {} bytes, and its variable or allocation ends after {}",
                          base::with_commas(bytes_of(object, thread)),
                          base::with_commas(thread.bytes_from(object.address))),
              thread);
}

Bits constant_value(const Node& node) { return value_of(node, NoThread()); }

bool may_be(bool outcome, const Node& node, const ThreadView& thread) {
  if (node.needs != Needs::Thread) {
    try {
      return truth_of(node, thread) == outcome;
    } catch (const Refusal&) {
      return true;  // Let a thread get there, and be told.
    }
  }
  if (node.op == Op::Not) return may_be(!outcome, *node.a, thread);
  if (node.op != Op::And && node.op != Op::Or) return true;
  const bool takes_both = outcome == (node.op == Op::And);
  return takes_both ? may_be(outcome, *node.a, thread) && may_be(outcome, *node.b, thread)
                    : may_be(outcome, *node.a, thread) || may_be(outcome, *node.b, thread);
}

}  // namespace warpbox::debug::expr
