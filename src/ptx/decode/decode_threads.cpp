// Branches, barriers, and the instructions in which the lanes of a warp meet.
#include "ptx/decode/decoder.h"

namespace warpbox::ptx {

// bra, ret, exit, trap, brkpt, nanosleep, prefetch
void Decoder::decode_control(Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name();
  if (name.starts_with("prefetch")) return mnemonic.ignore_rest();  // A hint, with no effect.
  if (name == "nanosleep") {
    mnemonic.require(mnemonic.take_type() == Type::U32);
    expect_arguments(1);
    add(Op::Sleep, {source(0, Type::U32)});
    return;
  }
  mnemonic.take("uni");
  mnemonic.finish();
  expect_arguments(name == "bra" ? 1 : 0);
  if (name == "bra") {
    const Binding* label = find(argument(0).name);
    if (label == nullptr || label->kind != Binding::Kind::Label) refuse_operand(argument(0));
    if (statement_->guard.empty()) return jump(label->first);
    return branch(predicate({Argument::Kind::Name, statement_->guard_negated, statement_->guard}),
                  label->first);
  }
  if (name == "ret" && !function_.is_kernel) return jump(return_block_);
  if (name == "trap" || name == "brkpt") add(Op::Trap);
  leave(Op::Exit);
}

// warpbox.statement table, number
void Decoder::decode_statement_mark() {
  expect_arguments(2);
  if (argument(1).kind != Argument::Kind::Integer) refuse_operand(argument(1));
  add(Op::Statement, {source(0, Type::U64)}).target = static_cast<std::uint32_t>(argument(1).value);
}

// bar.warp.sync mask    bar.sync 0    bar.red.op d, 0, p    barrier.sync[.aligned] 0
void Decoder::decode_barrier(Mnemonic& mnemonic) {
  if (mnemonic.take("warp")) {
    mnemonic.take_one({"sync"});
    expect_arguments(1);
    add(Op::WarpSync, {source(0, Type::U32)}).variant = static_cast<std::uint32_t>(WarpOp::Sync);
    return;
  }
  mnemonic.take("cta");
  const bool aligned = mnemonic.take("aligned") || mnemonic.name() == "bar";
  const bool reduces = mnemonic.take_one({"sync", "red"}) == 1;
  const Argument& barrier = argument(reduces ? 1 : 0);
  if (barrier.kind != Argument::Kind::Integer || barrier.value != 0 ||
      statement_->arguments.size() > (reduces ? 3U : 1U)) {
    throw Refusal(
        "named barriers are not supported: only barrier 0 for the whole block, as `__syncthreads` "
        "uses it");
  }
  if (!reduces) {
    Operation& sync = add(Op::Barrier);
    sync.variant = static_cast<std::uint32_t>(BarrierOp::Sync);
    sync.aligned = aligned;
    return;
  }
  Operation operation;
  operation.op = Op::Barrier;
  operation.aligned = aligned;
  const auto reduction = mnemonic.take_one_of<BarrierOp>(
      {{"popc", BarrierOp::Count}, {"and", BarrierOp::And}, {"or", BarrierOp::Or}});
  operation.variant = static_cast<std::uint32_t>(reduction);
  const Type result = reduction == BarrierOp::Count ? Type::U32 : Type::Pred;
  mnemonic.require(mnemonic.take_type() == result);
  operation.set_sources({source(2, Type::Pred)});
  operation.dst[operation.dst_count++] = destination(argument(0), result);
  add_machine_operation(std::move(operation));
}

// shfl d[|p], a, b, c [, mask]    vote d, p [, mask]    match d[|p], a, mask    activemask d
void Decoder::decode_warp(Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name();
  const Type type = mnemonic.take_type();
  if (name == "activemask") {
    mnemonic.require(type == Type::U32);
    expect_arguments(1);
    return assign(argument(0), read_special(SpecialRegister::ActiveMask), type);
  }
  // The older forms without .sync work among whichever lanes happen to be active.
  const bool has_mask = mnemonic.take("sync");
  const std::size_t count = name == "shfl" ? 4 : 2;
  expect_arguments(has_mask ? count + 1 : count);
  const Operand members = has_mask ? source(count, Type::U32) : implicit_mask();

  Operation operation;
  WarpOp which = WarpOp::Sync;
  Type result = Type::U32;
  if (name == "shfl") {
    which = mnemonic.take_one_of<WarpOp>({{"idx", WarpOp::ShuffleIndex},
                                          {"up", WarpOp::ShuffleUp},
                                          {"down", WarpOp::ShuffleDown},
                                          {"bfly", WarpOp::ShuffleXor}});
    mnemonic.require(type == Type::U32);
    operation.set_sources({members, source(1, type), source(2, type), source(3, type)});
  } else if (name == "vote") {
    which = mnemonic.take_one_of<WarpOp>({{"all", WarpOp::VoteAll},
                                          {"any", WarpOp::VoteAny},
                                          {"uni", WarpOp::VoteUniform},
                                          {"ballot", WarpOp::Ballot}});
    if (which != WarpOp::Ballot) result = Type::Pred;
    mnemonic.require(type == result);
    operation.set_sources({members, source(1, Type::Pred)});
  } else {
    which = mnemonic.take_one_of<WarpOp>({{"any", WarpOp::MatchAny}, {"all", WarpOp::MatchAll}});
    mnemonic.require(has_mask && (type == Type::U32 || type == Type::U64));
    operation.set_sources({members, source(1, type)});
  }
  operation.op = Op::WarpSync;
  operation.variant = static_cast<std::uint32_t>(which);

  const Argument& target = argument(0);
  const bool pair =
      target.kind == Argument::Kind::Pair && (name == "shfl" || which == WarpOp::MatchAll);
  const Argument& first = pair ? target.items[0] : target;
  // LLVM 14 gives the mask of a 64-bit match a 64-bit register.
  const Operand value = body_.new_register(bank_of(result));
  operation.dst[operation.dst_count++] = value;
  if (pair) operation.dst[operation.dst_count++] = destination(target.items[1], Type::Pred);
  add_machine_operation(std::move(operation));
  assign(first, value, result);
}

}  // namespace warpbox::ptx
