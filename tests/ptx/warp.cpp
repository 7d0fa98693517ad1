#include "warp.h"

#include "verify.h"

namespace warpbox::ptx::test {
namespace {

constexpr std::uint64_t kDataAddress = std::uint64_t{1} << 40;

struct alignas(32) Row {
  std::array<std::byte, kWideRowBytes> bytes;
};

std::uint64_t get(const Lanes& lanes, Operand row, unsigned lane) {
  return row.wide ? lanes.row<std::uint64_t>(row)[lane] : lanes.row<std::uint32_t>(row)[lane];
}

void set(const Lanes& lanes, Operand row, unsigned lane, std::uint64_t value) {
  if (row.wide) lanes.row<std::uint64_t>(row)[lane] = value;
  if (!row.wide) lanes.row<std::uint32_t>(row)[lane] = static_cast<std::uint32_t>(value);
}

/// Rows start full of junk, as they do in the machine.
struct Frame {
  Frame(const Function& function, std::vector<Row>& constants, std::uint32_t stack_start)
      : narrow(function.narrow_rows + 1),
        wide(function.wide_rows + 1),
        predicates(function.predicates + 1),
        stack(stack_start) {
    for (auto* bank : {&narrow, &wide, &predicates}) {
      std::memset(bank->data(), 0x5a, bank->size() * sizeof(Row));
    }
    lanes.banks = {constants[0].bytes.data(), narrow[0].bytes.data(), wide[0].bytes.data(),
                   predicates[0].bytes.data()};
  }
  std::vector<Row> narrow, wide, predicates;
  std::uint32_t stack;
  Lanes lanes;
};

class Warp {
 public:
  Warp(const Program& program, const Memory& memory)
      : program_(program),
        constants_(program.constants.size() / sizeof(Row) + 1),
        outcome_{memory} {
    std::memcpy(constants_.data(), program.constants.data(), program.constants.size());
  }

  Outcome run() {
    const Kernel& kernel = program_.kernels.back();
    if (!kernel.unsupported.empty()) throw std::runtime_error(kernel.unsupported);
    const Function& function = program_.functions[kernel.function];
    Frame frame(function, constants_, 0);
    for (const LaunchRow& row : kernel.launch_rows) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        set(frame.lanes, row.row, lane, row.offset == 0 ? kDataAddress : 5);
      }
    }
    run_function(function, frame, kAllLanes);
    return outcome_;
  }

 private:
  void run_function(const Function& function, Frame& frame, LaneMask alive) {
    std::array<std::uint32_t, kWarpSize> pcs{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      pcs[lane] = alive >> lane & 1 ? function.entry : function.end;
    }
    for (std::uint32_t pc = function.entry; pc != function.end;
         pc = *std::min_element(pcs.begin(), pcs.end())) {
      if (++executed_ > 1'000'000) throw std::runtime_error("the kernel does not end");
      const Instruction& in = program_.code[pc];
      LaneMask active = 0;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        if (pcs[lane] != pc) continue;
        active |= 1U << lane;
        ++pcs[lane];
      }
      if (in.guarded) {
        active &= *frame.lanes.row<LaneMask>(in.guard) ^ (in.guard.negated ? kAllLanes : 0);
      }
      frame.lanes.active = active;
      if (in.op == Op::Arithmetic) in.handler(in, frame.lanes);
      if (in.op == Op::Barrier) outcome_.barriers.push_back(active);
      if (in.op == Op::Call) call(in, function, frame);
      for (LaneMask rest = in.op == Op::Arithmetic ? 0 : active; rest != 0; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest);
        if (in.op == Op::Branch) pcs[lane] = in.target;
        if (in.op == Op::Exit || in.op == Op::Return) pcs[lane] = function.end;
        if (in.op == Op::Load || in.op == Op::Store) access(in, frame.lanes, lane);
        if (in.op != Op::Special) continue;
        const bool stack = static_cast<SpecialRegister>(in.variant) == SpecialRegister::LocalFrame;
        set(frame.lanes, in.dst[0], lane,
            stack ? local_address(frame.stack, function.local_bytes) : lane);
      }
    }
    outcome_.divided_by_zero |= frame.lanes.divided_by_zero;
  }

  void call(const Instruction& in, const Function& caller, Frame& frame) {
    const Call& site = program_.calls[in.target];
    for (LaneMask rest = frame.lanes.active; rest != 0; rest &= rest - 1) {
      const unsigned lane = std::countr_zero(rest);
      const Function& callee = program_.functions.at(
          site.indirect ? get(frame.lanes, in.src[0], lane) - kFunctionWindow : site.function);
      Frame inner(callee, constants_, frame.stack + caller.local_bytes);
      for (std::size_t row = 0; row < site.arguments.size(); ++row) {
        set(inner.lanes, callee.parameters.at(row), lane,
            get(frame.lanes, site.arguments[row], lane));
      }
      run_function(callee, inner, 1U << lane);
      for (std::size_t row = 0; row < site.results.size(); ++row) {
        set(frame.lanes, site.results[row], lane, get(inner.lanes, callee.results.at(row), lane));
      }
    }
  }

  std::byte* locate(std::uint64_t address, unsigned bytes, unsigned lane) {
    if ((address & kWindowMask) == kLocalWindow) {
      const LocalAddress local = split_local_address(address);
      if (local.offset < 0 || local.offset + bytes > local.size) throw std::out_of_range("local");
      return &stacks_[lane].at(local.start + local.offset);
    }
    if (address - kDataAddress > sizeof(Memory) - bytes) throw std::out_of_range("global");
    return reinterpret_cast<std::byte*>(&outcome_.memory) + (address - kDataAddress);
  }

  void access(const Instruction& in, const Lanes& lanes, unsigned lane) {
    std::byte* place = locate(get(lanes, in.src[0], lane) + in.offset, in.size * in.vector, lane);
    for (unsigned element = 0; element < in.vector; ++element, place += in.size) {
      std::uint64_t value = in.op == Op::Store ? get(lanes, in.src[1 + element], lane) : 0;
      if (in.op == Op::Store) {
        std::memcpy(place, &value, in.size);
        continue;
      }
      std::memcpy(&value, place, in.size);
      if (in.type == ValueType::Signed && value >> (8 * in.size - 1) != 0) {
        value |= ~low_mask(8 * in.size);
      }
      set(lanes, in.dst[element], lane, value);
    }
  }

  const Program& program_;
  std::vector<Row> constants_;
  std::array<std::array<std::byte, 512>, kWarpSize> stacks_{};
  Outcome outcome_;
  unsigned executed_ = 0;
};

}  // namespace

std::string kernel_around(const std::string& body, const std::string& declarations) {
  return ".version 7.0 .target sm_70 .address_size 64 " + declarations +
         " .visible .entry k(.param .u64 data, .param .u32 n) {"
         " .reg .b16 %h<16>; .reg .b32 %r<16>, %lane; .reg .b64 %d<16>, %base, %mine; .reg .pred "
         "%p<16>;"
         " ld.param.u64 %base, [data]; mov.u32 %lane, %tid.x; mad.wide.u32 %mine, %lane, 128, "
         "%base;\n" +
         body + "\n}\n";
}

Program load(const std::string& text, const LoadOptions& options) {
  Program program = load_program({text}, options);
  verify(program);
  return program;
}

Outcome run(const Program& program, const Memory& memory) { return Warp(program, memory).run(); }

std::vector<HandlerSet> handler_sets() {
  std::vector<HandlerSet> sets{HandlerSet::Reference, HandlerSet::Portable};
  if (best_handler_set() == HandlerSet::Avx2) sets.push_back(HandlerSet::Avx2);
  return sets;
}

}  // namespace warpbox::ptx::test
