#include "cli/debug/dap/output.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

namespace warpbox::cli::dap {
namespace {

/// How many bytes at the end start a UTF-8 character and do not finish it.
std::size_t unfinished_bytes(std::string_view text) {
  for (std::size_t count = 1; count <= 3 && count <= text.size(); count++) {
    // The leading ones of a first byte count its character's bytes. Later bytes have a single one.
    const std::size_t ones = std::countl_one(static_cast<unsigned char>(text[text.size() - count]));
    if (ones != 1) return ones > count ? count : 0;
  }
  return 0;
}

}  // namespace

void OutputPipe::forward(bool has_ended) {
  int waiting = 0;
  if (ioctl(read_end(), FIONREAD, &waiting) == 0 && waiting > 0) {
    std::string bytes(waiting, '\0');
    kept_.append(bytes, 0, std::max<ssize_t>(read(read_end(), bytes.data(), bytes.size()), 0));
  }
  const std::size_t whole = kept_.size() - (has_ended ? 0 : unfinished_bytes(kept_));
  editor_.print(category_, std::string_view(kept_).substr(0, whole));
  kept_.erase(0, whole);
}

OwnErrors::OwnErrors(Editor& editor)
    : editor_(editor),
      file_(memfd_create("errors", MFD_CLOEXEC)),
      original_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  dup2(file_.get(), STDERR_FILENO);
}

OwnErrors::~OwnErrors() {
  dup2(original_.get(), STDERR_FILENO);
  std::string text;
  lseek(file_.get(), 0, SEEK_SET);
  base::read_to_end(file_.get(), text);
  editor_.print("stderr", text);
}

}  // namespace warpbox::cli::dap
