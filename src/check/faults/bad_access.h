// Works out what a load, store or atomic that failed its address check was meant to reach.
#pragma once

#include "check/mistake.h"
#include "machine/fault.h"

namespace warpbox::check {

Mistake bad_access(const machine::Launch& launch, const machine::Fault& fault);

}  // namespace warpbox::check
