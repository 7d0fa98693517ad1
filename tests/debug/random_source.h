// Seeded random CUDA kernels in which one thread prints expressions as it goes.
#pragma once

#include <map>
#include <vector>

#include "support/ptx_writer.h"

namespace warpbox::testing {

class RandomSource : PtxWriter {
 public:
  /// A whole program, which launches that many kernels.
  RandomSource(std::uint64_t seed, int kernels);

  const std::string& text() const { return text_; }

  /// A line that prints "@LINE VALUE" for an expression.
  struct Probe {
    std::string expression;
    bool is_float = false, is_double = false;
  };
  std::map<unsigned, Probe> probes;  ///< By line.

 private:
  struct Name {
    std::string text;
    bool is_real = false, is_double = false, can_change = true;
  };

  const Name& any_name(bool is_real, bool can_change = false);
  std::string integer(int depth);
  std::string real(int depth);
  void probe(const Name& name);
  void declaration();
  void statement(int depth, bool is_convergent);
  void statements(int count, int depth, bool is_convergent);
  void helpers();
  void kernel(int number);

  std::vector<Name> names_;  ///< Those in scope.
  bool in_kernel_ = false;
  int variables_ = 0;
};

}  // namespace warpbox::testing
