// Ctrl-C while the program runs.
#pragma once

#include <csignal>

#include "base/files/descriptor.h"

namespace warpbox::cli {

/// While one exists, Ctrl-C does not end this process, and is kept until somebody asks for it.
class Interrupts {
 public:
  enum class Event { Readable, Interrupt, Timeout };

  Interrupts();
  ~Interrupts();

  /// Without end if `milliseconds` is negative.
  Event wait(int descriptor, int milliseconds = -1);

 private:
  sigset_t mask_before_{};
  base::Descriptor signals_;
};

}  // namespace warpbox::cli
