// `warpbox doctor`: tries each thing that warpbox needs, and says what to install.
#include <fmt/core.h>

#include <cstring>

#include "base/digest.h"
#include "base/files/output_file.h"
#include "base/files/paths.h"
#include "base/files/temporary_folder.h"
#include "base/strings.h"
#include "cli/commands.h"
#include "compile/driver/program.h"

namespace warpbox::cli {
namespace {

using namespace compile;

constexpr std::string_view kDoctorHelp = R"(Usage: warpbox doctor

Checks the compiler, the cache, ThreadSanitizer and the sandbox by using them.
The exit status is 0 if programs can run, even when something optional is missing.
)";

constexpr std::string_view kRacyProgram = R"(#include <cstdio>
__device__ int total;
__global__ void add() { total += 1; }
int main() {
  add<<<2, 1>>>();
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
)";

enum class Health { Good, Limited, Broken };

class Examination {
 public:
  void note(Health health, std::string_view subject, std::string_view detail) {
    constexpr std::string_view kLabels[] = {"ok", "note", "FAILED"};
    broken_ = broken_ || health == Health::Broken;
    std::string_view label = kLabels[static_cast<int>(health)];
    for (std::string_view line : base::split(detail, '\n')) {
      fmt::print("{:<8}{:<17}{}\n", label, subject, line);
      label = subject = "";
    }
    std::fflush(stdout);
  }

  bool broken() const { return broken_; }

 private:
  bool broken_ = false;
};

void examine_tools(Examination& examination, const Toolchain& tools) {
  const bool tried = tools.version <= kNewestLlvm;
  examination.note(tried ? Health::Good : Health::Limited, "compiler",
                   fmt::format("LLVM {} in {}{}", tools.version, tools.root,
                               tried ? "" : "; newer than any that warpbox was tried with"));
  if (tools.lld.empty()) {
    examination.note(Health::Limited, "linker", "`sudo apt install lld` would make linking faster");
  } else {
    examination.note(Health::Good, "linker", tools.lld);
  }
}

void examine_cache(Examination& examination) {
  const auto entry = store_in_cache(base::digest({"doctor"}), "", "", {});
  const std::string wanted = cache_folders().front();
  if (!entry) {
    examination.note(Health::Broken, "cache",
                     fmt::format("cannot write to {}: {}\nset WARPBOX_CACHE_DIR to another folder",
                                 wanted, strerror(errno)));
  } else if (!entry->path.starts_with(wanted)) {
    examination.note(Health::Limited, "cache",
                     fmt::format("{}, as {} takes no files", base::folder_of(entry->path), wanted));
  } else {
    examination.note(Health::Good, "cache",
                     fmt::format("{}, up to {} MiB", wanted, cache_limit_bytes() >> 20));
  }
}

/// Empty if checking a racy program reports its race; otherwise what went wrong.
std::string try_racy_program(const Build& build, bool thread_sanitizer) {
  try {
    const base::TemporaryFolder folder;
    base::write_file(folder.file("race.cu"), kRacyProgram);
    const CacheEntry program =
        build_program(build, {folder.file("race.cu")}, {{}, thread_sanitizer});
    const ToolResult run = run_tool(
        {.command = {program.path}, .max_seconds = 60, .environment = {"WARPBOX_OPTIONS=--check"}});
    const bool reported =
        base::contains(run.errors, thread_sanitizer ? "ThreadSanitizer: data race" : "race");
    if (run.status == kExitFinding && reported && run.output == "cudaSuccess\n") return "";
    return fmt::format("a racy program ended with status {}\n{}", run.status,
                       run.errors.substr(0, 500));
  } catch (const Error& error) {
    const bool lacks_library = base::contains(error.what(), "file not found");
    return fmt::format("{}{}", error.what(), lacks_library ? "help: `sudo apt install g++`" : "");
  }
}

void examine_programs(Examination& examination, const Build& build) {
  std::string problem = try_racy_program(build, false);
  examination.note(problem.empty() ? Health::Good : Health::Broken, "programs",
                   problem.empty() ? "a program compiles, runs, and has its race found" : problem);
  if (!problem.empty()) return;
  problem = try_racy_program(build, true);
  examination.note(problem.empty() ? Health::Good : Health::Limited, "ThreadSanitizer",
                   problem.empty() ? "reports the same race" : problem);
}

void examine_sandbox(Examination& examination) {
  const ToolResult run = run_tool(
      {.command = {"bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"}, .max_seconds = 10});
  if (run.status == 0) {
    return examination.note(Health::Good, "bubblewrap", "can confine submissions");
  }
  examination.note(Health::Limited, "bubblewrap",
                   run.status == 127 ? "for grading, `sudo apt install bubblewrap`"
                                     : "cannot run here; only grading uses it\n" + run.errors);
}

}  // namespace

int doctor_command(const Arguments& arguments) {
  if (!arguments.empty()) {
    if (!base::is_one_of(arguments[0], "--help -h")) {
      throw UsageError("`doctor` takes no arguments");
    }
    fmt::print("{}", kDoctorHelp);
    return 0;
  }
  Examination examination;
  examination.note(Health::Good, "warpbox",
                   fmt::format("{} in {}", WARPBOX_VERSION, install_prefix()));
  try {
    const Build build;
    examine_tools(examination, build.toolchain);
    examine_cache(examination);
    examine_programs(examination, build);
  } catch (const UsageError& error) {
    examination.note(Health::Broken, "compiler", error.what());
  }
  examine_sandbox(examination);
  return examination.broken() ? 1 : 0;
}

}  // namespace warpbox::cli
