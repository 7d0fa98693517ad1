// A scratch copy of what release 0.1.0 left behind.
#pragma once

#include <doctest/doctest.h>

#include "support/process.h"

namespace warpbox::testing {

inline const std::string kRelease = WARPBOX_SOURCE_DIR "/tests/release/0.1.0/";

class Fixtures : public Scratch {
 public:
  Fixtures() { output_of("cp -r " + shell_word(kRelease) + ". ."); }

  /// The standard output of a command that must succeed.
  std::string output_of(const std::string& command) const {
    const Outcome outcome = run(command);
    REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.out, outcome.err);
    return outcome.out;
  }
};

}  // namespace warpbox::testing
