#include "runtime/core/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/unicode.h"
#include "check/finding_list.h"
#include "report/report.h"

namespace warpbox::runtime {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr std::size_t kMaxHeldBytes = 1 << 20;
constexpr const char* kClearLine = "\r\x1b[K";

/// A finding is printed again only when a warning has become an error.
std::string printed_as(const Finding& finding) {
  return to_string(finding.severity) + check::identity_of(finding);
}

}  // namespace

void print_error(std::string_view text) {
  if (text.empty()) return;
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

bool Console::has_new_error(const std::vector<Finding>& findings) const {
  return std::any_of(findings.begin(), findings.end(), [this](const Finding& finding) {
    return finding.severity == Severity::Error && !printed_.contains(printed_as(finding));
  });
}

void Console::print_new(const std::vector<Finding>& findings) {
  const report::SourceReader reader = [this](const std::string& file) {
    return source_.text(file);
  };
  for (const Finding& finding : findings) {
    if (!printed_.insert(printed_as(finding)).second) continue;
    if (finding.from_tsan) continue;
    print_error(report::finding_text(finding, report::wants_colour(STDERR_FILENO), reader) + "\n");
  }
}

void Console::hold_output(const LaunchResult& result) {
  if (output_.size() > kMaxHeldBytes) release_output();
  output_ += result.output;
  errors_ += result.errors;
}

void Console::release_output() {
  if (!output_.empty()) std::fwrite(output_.data(), 1, output_.size(), stdout);
  print_error(errors_);
  output_.clear();
  errors_.clear();
}

void Console::launch_started() { next_progress_ = steady_clock::now() + milliseconds(1000); }

void Console::show_progress(const Progress& progress) {
  if (steady_clock::now() < next_progress_) return;
  next_progress_ = steady_clock::now() + milliseconds(200);
  if (isatty(STDERR_FILENO) == 0) return;
  // Short enough for 80 columns, as a line that wraps cannot be redrawn.
  print_error(fmt::format("{}{}: {} of {} blocks, {}M instructions", kClearLine,
                          base::printable(progress.kernel.substr(0, 24)), progress.blocks_done,
                          progress.blocks, progress.warp_instructions / 1'000'000));
  progress_shown_ = true;
}

void Console::launch_finished() {
  if (std::exchange(progress_shown_, false)) print_error(kClearLine);
}

}  // namespace warpbox::runtime
