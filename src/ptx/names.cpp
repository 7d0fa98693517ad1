#include "ptx/names.h"

#include <algorithm>

#include "base/demangle.h"
#include "base/strings.h"

namespace warpbox::ptx {
namespace {

/// Back references let a short symbol stand for a name of exponential length. Each can at most
/// repeat all that came before it, so this many keep the demangler's output small.
constexpr std::size_t kMaxBackReferences = 18;

bool is_safe_to_demangle(std::string_view symbol) {
  std::size_t references = 0;
  for (std::size_t at = 0; at + 1 < symbol.size(); ++at) {
    if (symbol[at] != 'S' && symbol[at] != 'T') continue;
    const std::string_view next = symbol.substr(at + 1, 3);
    if (next.find('_') != std::string_view::npos) ++references;
  }
  // Only within template arguments and function types can a reference be referred to again.
  const auto nested = std::count_if(symbol.begin(), symbol.end(),
                                    [](char c) { return c == 'I' || c == 'F' || c == 'M'; });
  return symbol.size() <= 1024 && (references <= kMaxBackReferences || nested <= 4);
}

std::string source_name(std::string_view symbol) {
  // LLVM spells the dot of a suffix such as ".1" as "_$_".
  const std::string mangled(base::before(symbol, "_$_"));
  if (!mangled.starts_with("_Z") || !is_safe_to_demangle(mangled)) return std::string(symbol);
  return base::replace_all(base::demangle(mangled).value_or(std::string(symbol)),
                           "(anonymous namespace)::", "");
}

}  // namespace

std::string signature_of(std::string_view symbol) {
  const std::string text = source_name(symbol);
  return text.starts_with("void ") ? text.substr(5) : text;  // Only a template names its result.
}

std::string without_parameters(const std::string& signature) {
  if (!signature.ends_with(')')) return signature;
  int depth = 0;
  for (std::size_t at = signature.size(); at-- > 0;) {
    depth += signature[at] == ')' ? 1 : signature[at] == '(' ? -1 : 0;
    if (depth == 0) return signature.substr(0, at);
  }
  return signature;
}

std::string variable_name(std::string_view symbol) {
  if (symbol.starts_with("_$_str")) return "\"...\"";
  const std::string text = source_name(symbol);
  const std::size_t scope = text.rfind("::");
  return symbol.starts_with("_ZZ") && scope != std::string::npos ? text.substr(scope + 2) : text;
}

}  // namespace warpbox::ptx
