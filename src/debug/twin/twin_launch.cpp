#include "debug/twin/twin_launch.h"

#include <set>

#include "machine/launch.h"
#include "machine/warp/special_registers.h"
#include "ptx/addresses.h"
#include "ptx/alu/formula.h"

namespace warpbox::debug {
namespace {

enum class Work : std::uint8_t { Other, Load, Store, Answer, Product, Sum, FusedSum };

Work work_of(const ptx::Instruction& instruction) {
  if (instruction.op == ptx::Op::Load) return Work::Load;
  if (instruction.op == ptx::Op::Store) return Work::Store;
  if (machine::gets_answer(instruction)) return Work::Answer;
  if (instruction.op != ptx::Op::Arithmetic) return Work::Other;
  const ptx::Formula formula = ptx::unpack(instruction.packed_formula);
  if (formula.type != ptx::Type::F32 && formula.type != ptx::Type::F64) return Work::Other;
  switch (formula.opcode) {
    case ptx::Opcode::Multiply: return Work::Product;
    case ptx::Opcode::Add:
    case ptx::Opcode::Subtract: return Work::Sum;
    case ptx::Opcode::MultiplyAdd: return Work::FusedSum;
    default: return Work::Other;
  }
}

using SiteKey = std::tuple<Work, std::uint32_t, std::uint32_t, std::string_view>;

SiteKey site_key(const ptx::Program& program, const ptx::Instruction& instruction, Work work) {
  const SourceLocation& location = program.locations[instruction.location];
  return {work, location.line, location.column, location.file};
}

/// Where the twin may have a real instruction that has no pair: a load somewhere on its line, and
/// anything else anywhere. To wait in vain costs little there, and to miss a write much.
SiteKey vague_key(const SiteKey& key) {
  const auto& [work, line, column, file] = key;
  return work == Work::Load ? SiteKey{work, line, 0, file} : SiteKey{work, 0, 0, ""};
}

bool raises_event(const ptx::Instruction& instruction) {
  using enum ptx::Space;
  if (instruction.op != ptx::Op::Load && instruction.op != ptx::Op::Store)
    return machine::gets_answer(instruction);
  return instruction.space == Generic || instruction.space == Global || instruction.space == Shared;
}

/// The product that a fused sum adds, if it adds one that has been made shortly before.
const ptx::Instruction* product_added_by(const ptx::Program& program, const ptx::Instruction& sum) {
  constexpr std::size_t kReach = 400;
  ptx::Operand term = sum.src[2];
  const std::size_t pc = &sum - program.code.data();
  for (std::size_t back = 1; back <= std::min(pc, kReach); ++back) {
    const ptx::Instruction& earlier = program.code[pc - back];
    const auto is_term = [&](ptx::Operand row) {
      return row.bank == term.bank && row.offset == term.offset;
    };
    if (std::none_of(earlier.dst.begin(), earlier.dst.begin() + earlier.dst_count, is_term))
      continue;
    if (earlier.op != ptx::Op::Arithmetic || earlier.calculation != ptx::Opcode::Negate) {
      return work_of(earlier) == Work::Product ? &earlier : nullptr;
    }
    term = earlier.src[0];
  }
  return nullptr;
}

/// One of the same unit comes first. Under -rdc, another may hold the definition.
template <class Named>
std::optional<std::size_t> index_of_symbol(const std::vector<Named>& all, std::uint32_t unit,
                                           const std::string& symbol) {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].symbol == symbol && (!found || all[index].unit == unit)) found = index;
  }
  return found;
}

}  // namespace

const ptx::Kernel* find_twin_kernel(const ptx::Program& twin, const ptx::Kernel& real) {
  const auto index = index_of_symbol(twin.kernels, real.unit, real.symbol);
  return index ? &twin.kernels[*index] : nullptr;
}

TwinLaunch::TwinLaunch(const ptx::Program& twin, const ptx::Kernel& twin_kernel,
                       const machine::Launch& real_launch)
    : real(real_launch), program(twin), kernel(twin_kernel) {
  place_variables();
  pair_instructions();
  constants.grow(program.constants.size());
  std::ranges::copy(program.constants, constants.data());
  machine::LaunchContext context{real};
  context.kernel = &kernel;
  context.variables = variables_;
  context.constants = constants.data();
  fill_launch_rows(context);
  thread_index = machine::thread_indices(real.config.block);
}

void TwinLaunch::place_variables() {
  const std::vector<ptx::Variable>& real_variables = real.program->variables;
  for (const ptx::Variable& variable : program.variables) {
    const auto index = index_of_symbol(real_variables, variable.unit, variable.symbol);
    const bool is_real = index && real_variables[*index].unit == variable.unit;
    variables_.push_back(is_real ? real.variables[*index]
                                 : kTwinWindow + (variables_.size() << 32));
  }
  for (std::size_t index = 0; index < variables_.size(); ++index) {
    if (variables_[index] < kTwinWindow) continue;
    const ptx::Variable& variable = program.variables[index];
    std::vector<std::byte>& bytes = own_variables[variables_[index]] = variable.initial;
    bytes.resize(variable.size);
    for (const ptx::Variable::Pointer& pointer : variable.pointers) {
      const DevicePointer value = variables_[pointer.variable] + pointer.addend;
      std::memcpy(&bytes[pointer.offset], &value, sizeof value);
    }
  }
}

void TwinLaunch::pair_instructions() {
  machine::Launch own = real;
  own.program = &program;
  own.kernel = &kernel;
  std::map<SiteKey, std::uint32_t> sites;
  counterparts.resize(program.code.size());
  for_each_instruction(own, [&](const ptx::Instruction& instruction) {
    const SiteKey key = site_key(program, instruction, work_of(instruction));
    counterparts[&instruction - program.code.data()].site =
        sites.try_emplace(key, sites.size() + 1).first->second;
  });

  std::set<SiteKey> real_keys;
  std::set<SiteKey> unpaired;
  std::map<SiteKey, std::vector<std::uint32_t>> addends;
  real_sites_.resize(real.program->code.size());
  for_each_instruction(real, [&](const ptx::Instruction& instruction) {
    const Work work = work_of(instruction);
    const SiteKey key = *real_keys.insert(site_key(*real.program, instruction, work)).first;
    if (const auto site = sites.find(key); site != sites.end()) {
      real_sites_[&instruction - real.program->code.data()] = site->second;
    } else if (raises_event(instruction)) {
      unpaired.insert(vague_key(key));
    }
    if (work != Work::FusedSum) return;
    if (const ptx::Instruction* product = product_added_by(*real.program, instruction)) {
      addends[key].push_back(real_sites_[product - real.program->code.data()]);
    }
  });

  for_each_instruction(own, [&](const ptx::Instruction& instruction) {
    const Work work = work_of(instruction);
    Counterpart& counterpart = counterparts[&instruction - program.code.data()];
    const SiteKey key = site_key(program, instruction, work);
    counterpart.exists = real_keys.contains(key) || unpaired.contains(vague_key(key)) ||
                         unpaired.contains({work, 0, 0, ""});
    counterpart.is_product = work == Work::Product;
    counterpart.is_fused =
        work == Work::Sum && real_keys.contains(site_key(program, instruction, Work::FusedSum));
    if (counterpart.is_fused)
      counterpart.addends = addends[site_key(program, instruction, Work::FusedSum)];
    fuses |= counterpart.is_fused;
  });
}

bool TwinLaunch::is_pair(std::uint32_t pc, const ptx::Instruction& real_instruction) const {
  return real_sites_[&real_instruction - real.program->code.data()] == counterparts[pc].site;
}

bool TwinLaunch::may_stand_for(std::uint32_t pc, const ptx::Instruction& real_instruction) const {
  const ptx::Instruction& own = program.code[pc];
  if (own.op != real_instruction.op) return false;
  // What is never dropped or moved needs no place to tell it apart.
  if (!own.is_access()) return own.variant == real_instruction.variant;
  const bool is_strong = own.order != ptx::Order::Weak;
  if (is_strong != (real_instruction.order != ptx::Order::Weak)) return false;
  if (is_strong || is_pair(pc, real_instruction)) return true;
  if (real_sites_[&real_instruction - real.program->code.data()] != 0) return false;
  const SiteKey where = vague_key(site_key(*real.program, real_instruction, work_of(own)));
  return std::get<1>(where) == 0 || where == vague_key(site_key(program, own, work_of(own)));
}

std::optional<std::uint64_t> TwinLaunch::address_of(std::uint32_t unit,
                                                    const std::string& symbol) const {
  if (const auto index = index_of_symbol(program.shared_variables, unit, symbol)) {
    return ptx::kSharedWindow + ptx::shared_address(*index);
  }
  const auto index = index_of_symbol(program.variables, unit, symbol);
  return index ? std::optional(variables_[*index]) : std::nullopt;
}

}  // namespace warpbox::debug
