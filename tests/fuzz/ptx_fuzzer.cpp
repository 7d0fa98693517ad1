// Any text either is refused or loads into a program that keeps its promises to the machine.
#include "../ptx/verify.h"
#include "ptx/load.h"
#include "ptx_mutator.h"

namespace {

using namespace warpbox::ptx;

/// Each operand gets a buffer of exactly its own size, so a handler that takes a row for wider than
/// it is runs off the end.
void run_alone(Instruction instruction, std::uint64_t pattern) {
  std::array<std::vector<std::byte>, 4> banks;
  std::vector<Operand*> operands{instruction.dst.data()};
  for (Operand& source : instruction.src) operands.push_back(&source);
  for (const Operand* operand : operands) {
    std::vector<std::byte>& bank = banks[static_cast<unsigned>(operand->bank)];
    const bool unused = operand >= instruction.src.data() + instruction.src_count;
    const std::size_t size = operand->bank == Bank::Predicate ? kPredicateBytes
                             : operand->wide || unused        ? kWideRowBytes
                                                              : kNarrowRowBytes;
    while (bank.size() < size)
      bank.push_back(static_cast<std::byte>((pattern = pattern * 6364136223846793005 + 1) >> 56));
  }
  for (Operand* operand : operands) operand->offset = 0;
  Lanes lanes{{banks[0].data(), banks[1].data(), banks[2].data(), banks[3].data()}, 0x80000001};
  instruction.handler(instruction, lanes);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t limit, unsigned seed) {
  return mutate_ptx(data, size, limit, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // A form feed starts a second unit.
  const std::uint8_t* cut = std::find(data, data + size, '\f');
  try {
    const Program program =
        load_program({std::string(data, cut), std::string(cut, data + size)}, {size % 8 != 0});
    test::verify(program);
    for (const Instruction& instruction : program.code) {
      if (instruction.op == Op::Arithmetic) run_alone(instruction, size);
    }
  } catch (const warpbox::CompileError&) {
    return 0;
  }
  return 0;
}
