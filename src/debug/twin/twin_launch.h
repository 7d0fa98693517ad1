// The twin of one launch: its code and constants, and how its instructions pair up with the real
// ones. Two instructions are a pair if they do the same sort of work at the same line and column.
#pragma once

#include <map>

#include "debug/twin/event.h"
#include "machine/warp/thread_state.h"

namespace warpbox::debug {

/// Variables that only the twin has, such as a constant that the optimiser has folded away, lie
/// here, 4 GiB apart.
inline constexpr std::uint64_t kTwinWindow = std::uint64_t{0x5} << 60;

/// What the real program has in place of one of the twin's instructions.
struct Counterpart {
  std::uint32_t site = 0;  ///< The same for a pair.
  /// False if it has been optimised away everywhere: a load that is dead or repeated, or a product
  /// or a sum that is always fused.
  bool exists = false;
  bool is_product = false;  ///< Of floats.
  bool is_fused = false;    ///< For a sum of floats: some of its copies are fused with a product.
  /// The sites of the products that those copies add to the fused one.
  std::vector<std::uint32_t> addends;
};

class TwinLaunch {
 public:
  TwinLaunch(const ptx::Program& twin, const ptx::Kernel& twin_kernel,
             const machine::Launch& real_launch);

  bool is_pair(std::uint32_t pc, const ptx::Instruction& real_instruction) const;
  /// The same, but lenient with a real instruction that has no pair at all.
  bool may_stand_for(std::uint32_t pc, const ptx::Instruction& real_instruction) const;
  /// The generic address of a variable in shared, global or constant memory.
  std::optional<std::uint64_t> address_of(std::uint32_t unit, const std::string& symbol) const;

  const machine::Launch& real;
  const ptx::Program& program;
  const ptx::Kernel& kernel;
  machine::RowStorage constants;
  std::map<std::uint64_t, std::vector<std::byte>> own_variables;  ///< By address.
  std::vector<Counterpart> counterparts;                          ///< By the twin's pc.
  std::array<std::vector<std::uint32_t>, 3> thread_index;         ///< x, y and z by linear index.
  bool fuses = false;

 private:
  void place_variables();
  void pair_instructions();

  std::vector<DevicePointer> variables_;
  std::vector<std::uint32_t> real_sites_;  ///< By the real pc; 0 for one that has no pair.
};

/// Null if the twin has no such kernel.
const ptx::Kernel* find_twin_kernel(const ptx::Program& twin, const ptx::Kernel& real);

}  // namespace warpbox::debug
