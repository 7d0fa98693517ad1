// Device code that is ready to launch.
#pragma once

#include <warpbox/basics.h>

#include <memory>
#include <optional>
#include <vector>

namespace warpbox {

namespace ptx {
struct Program;
}

struct Parameter {
  std::string name;  ///< As in the source; empty when unknown.
  std::uint32_t offset = 0, size = 0;
};

struct Kernel {
  std::shared_ptr<const ptx::Program> program;
  std::uint32_t index = 0;

  std::string symbol;     ///< "_Z8add_fivePi".
  std::string name;       ///< "add_five".
  std::string signature;  ///< "add_five(int*)".
  SourceLocation location;
  std::vector<Parameter> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t registers_per_thread = 0;  ///< An estimate; it never rejects a launch.
  std::uint32_t static_shared_bytes = 0, local_bytes = 0;
  std::uint32_t max_threads = 0;  ///< From __launch_bounds__; 0 without.
};

class Module {
 public:
  /// Parses and links PTX, one text per translation unit. Throws CompileError.
  static Module from_ptx(const std::vector<std::string>& units);

  const std::vector<Kernel>& kernels() const { return kernels_; }
  /// The kernel with this name, signature or symbol. Throws UsageError, naming those there are.
  const Kernel& kernel(const std::string& name) const;
  /// The kernel that this unit defines under this symbol, or null.
  const Kernel* find_kernel(const std::string& symbol, std::size_t unit) const;
  const std::shared_ptr<const ptx::Program>& program() const { return program_; }

 private:
  std::shared_ptr<const ptx::Program> program_;
  std::vector<Kernel> kernels_;
};

}  // namespace warpbox
