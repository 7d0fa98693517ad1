// The parts of find_access_facts that ask what a thread does because of a value that it has read.
#pragma once

#include "ptx/passes/control_regions.h"
#include "ptx/passes/data_flow.h"

namespace warpbox::ptx {

/// One function, whose accesses have their facts up to their role.
struct Analysis {
  Body& body;
  const DataFlow& flow;
  const ConstantPool& constants;
  ControlRegions& regions;

  AccessFacts& facts(const Operation& access) const { return body.accesses[access.target]; }
  /// Looks through moves, and changes of an integer's width.
  Operand original(Operand value) const;
  /// Whether the source spells both alike. Two plain loads of one address count as one value.
  bool same_value(Operand a, Operand b, unsigned depth = 8) const;
  bool same_address(const Operation& a, const Operation& b) const {
    return a.offset == b.offset && same_value(a.src[0], b.src[0]);
  }
  /// Whether the value is the same in every round of the loop with this header.
  bool is_invariant(Operand value, std::uint32_t loop, unsigned depth = 8) const;
  /// The loads and atomics that the value is computed from, nearest first. Only a few are traced.
  std::vector<const Operation*> reads_behind(Operand value) const;
};

/// Fills in the facts about what an address, or a stored pointer, is computed from.
void find_address_sources(const Analysis& analysis);
/// Fills in AccessFacts::check.
void find_checks(const Analysis& analysis);
/// Fills in AccessFacts::depends_on, and the facts about strong reads.
void find_dependences(const Analysis& analysis);

}  // namespace warpbox::ptx
