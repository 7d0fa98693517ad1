// Help with Clang's messages, in CUDA's terms: for a beginner's slips, and for code that nvcc lets
// pass and no flag makes Clang accept.
#pragma once

#include <string>
#include <string_view>

namespace warpbox::compile {

/// An error or a warning, as Clang has printed it.
struct Complaint {
  std::string_view headline;
  std::string_view line;  ///< The source that it quotes,
  std::string_view rest;  ///< and that from the caret on.
  std::string notes;      ///< Their first lines, each with its place.
};

/// One sentence, or nothing where the cause is not clear.
std::string help_with(const Complaint& complaint);

}  // namespace warpbox::compile
