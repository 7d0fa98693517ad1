#include "compile/driver/toolchain.h"

#include <fmt/core.h>
#include <unistd.h>
#include <warpbox/compile.h>

#include <algorithm>

#include "base/files/file_system.h"
#include "base/files/paths.h"
#include "base/process.h"
#include "base/strings.h"

namespace warpbox::compile {
namespace {

bool is_program(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

base::Words programs_named(const std::string& name) {
  const std::string path = base::environment("PATH") + ":/usr/bin";
  base::Words found;
  for (std::string_view folder : base::split(path, ':')) {
    std::string program = fmt::format("{}/{}", folder, name);
    if (folder.starts_with('/') && is_program(program)) found.push_back(std::move(program));
  }
  return found;
}

/// Clang keeps its own headers in lib/clang/14.0.6 or lib/clang/19.
unsigned version_under(const std::string& root, const std::string& clang) {
  if (auto named = base::leading_number(base::after(base::name_of(clang), "clang-"))) return named;
  std::uint64_t version = 0;
  for (const std::string& name : base::list_folder(root + "/lib/clang")) {
    version = std::max(version, base::leading_number(name));
  }
  return version;
}

/// Tools that lie in one folder, once links are followed, belong to one release.
std::optional<Toolchain> toolchain_around(const std::string& program) {
  const std::string clang = base::real_path(program), bin = base::folder_of(clang);
  Toolchain tools{.root = base::folder_of(bin),
                  .clang = bin + "/clang",
                  .opt = bin + "/opt",
                  .llc = bin + "/llc"};
  if (clang.empty() || !is_program(tools.clang) || !is_program(tools.opt) ||
      !is_program(tools.llc)) {
    return std::nullopt;
  }
  tools.version = version_under(tools.root, clang);
  tools.lld = is_program(bin + "/ld.lld") ? bin + "/ld.lld" : find_program("ld.lld");
  tools.identity = clang + " " + base::file_signature(clang);
  return tools;
}

/// In order of preference: the default compiler, then those with a number.
base::Words candidates() {
  base::Words programs = programs_named("clang");
  for (unsigned version = kNewestLlvm; version >= kOldestLlvm; version--) {
    base::append(programs, programs_named(fmt::format("clang-{}", version)));
    programs.push_back(fmt::format("/usr/lib/llvm-{}/bin/clang", version));
  }
  return programs;
}

}  // namespace

Toolchain find_toolchain(const std::string& version) {
  const std::string wanted = version.empty() ? base::environment("WARPBOX_LLVM") : version;
  const std::uint64_t number = base::leading_number(wanted);
  if (!wanted.empty() && (number < kOldestLlvm || wanted != std::to_string(number))) {
    throw UsageError(fmt::format("WARPBOX_LLVM should be a version from {} to {}, not `{}`",
                                 kOldestLlvm, kNewestLlvm, wanted));
  }
  base::Words programs = wanted.empty() ? base::Words() : programs_named("clang-" + wanted);
  base::append(programs, candidates());

  std::optional<Toolchain> too_new;
  for (const std::string& program : programs) {
    const std::optional<Toolchain> tools = toolchain_around(program);
    if (!tools || tools->version < kOldestLlvm) continue;
    if (wanted.empty() ? tools->version <= kNewestLlvm : tools->version == number) return *tools;
    if (wanted.empty() && !too_new) too_new = tools;
  }
  if (too_new) return *too_new;
  throw UsageError(
      fmt::format("cannot find clang, opt and llc of LLVM {0}\n"
                  "help: on Debian or Ubuntu, run `sudo apt install clang{1} llvm{1} lld{1}`",
                  wanted.empty() ? fmt::format("{} to {}", kOldestLlvm, kNewestLlvm) : wanted,
                  wanted.empty() ? "" : "-" + wanted));
}

std::string find_program(const std::string& name) {
  const base::Words found = programs_named(name);
  return found.empty() ? "" : found.front();
}

std::string cuda_headers() { return install_prefix() + "/include/cuda"; }

bool is_library_header(const Toolchain& toolchain, std::string_view path) {
  return path.starts_with("/usr/include/") || path.starts_with(cuda_headers() + "/") ||
         path.starts_with(toolchain.root + "/lib/clang/") ||
         (path.starts_with('/') && base::contains(path, "/include/") &&
          base::contains(path, "/c++/") &&
          (base::contains(path, "/gcc/") || base::contains(path, "/include/c++/")));
}

}  // namespace warpbox::compile
