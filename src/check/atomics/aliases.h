// Which accesses of a launch may reach the same memory, as far as the code and the arguments tell.
#pragma once

#include "machine/events.h"

namespace warpbox::check {

/// The memory that some instructions may reach.
class Targets {
 public:
  void add(const machine::Launch& launch, const ptx::Instruction& access);
  bool may_alias(const machine::Launch& launch, const ptx::Instruction& access) const;

 private:
  std::vector<DevicePointer> pointers_;
  bool shared_ = false, anywhere_ = false;
};

}  // namespace warpbox::check
