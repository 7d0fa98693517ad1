#include "cli/explore/shared_input.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <thread>

#include "base/files/descriptor.h"

namespace warpbox::cli {
namespace {

constexpr std::size_t kMostInputBytes = 64 << 20;
// Another run may be the one that reads what we wait for, so we look again after so long.
constexpr int kMillisecondsBetweenLooks = 20;

}  // namespace

SharedInput::SharedInput() {
  struct stat status {};
  has_ended_ = isatty(STDIN_FILENO) != 0 || fstat(STDIN_FILENO, &status) != 0;
  is_file_ = S_ISREG(status.st_mode) && static_cast<std::size_t>(status.st_size) <= kMostInputBytes;
  if (is_file_) base::read_to_end(STDIN_FILENO, bytes_, kMostInputBytes);
}

std::optional<std::string> SharedInput::read_from(std::size_t offset) {
  const std::lock_guard lock(mutex_);
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  if (offset == bytes_.size() && !has_ended_ && poll(&input, 1, 0) > 0) {
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count > 0) bytes_.append(buffer.data(), count);
    has_ended_ = count <= 0 || bytes_.size() > kMostInputBytes;
  }
  if (offset == bytes_.size() && has_ended_) return std::nullopt;
  return bytes_.substr(offset, PIPE_BUF);
}

// Ends with the input, or when nobody is left to read.
void SharedInput::feed(int pipe) {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  for (std::size_t offset = 0; const std::optional<std::string> piece = read_from(offset);) {
    offset += piece->size();
    if (!base::write_all(pipe, *piece)) return;
    if (!piece->empty()) continue;
    std::array<pollfd, 2> ends{{{.fd = pipe}, {.fd = STDIN_FILENO, .events = POLLIN}}};
    poll(ends.data(), ends.size(), kMillisecondsBetweenLooks);
    if (ends[0].revents != 0) return;
  }
}

ToolResult SharedInput::run(ToolCall call) {
  if (is_file_) {
    call.input = bytes_;
    return run_tool(call);
  }
  ToolResult result;
  {
    base::Pipe pipe;
    const std::jthread feeder([&] {
      feed(pipe.write.get());
      pipe.write.reset();
    });
    // Closed before the feeder is joined, which is what tells it to stop.
    const base::Descriptor reading(pipe.read.release());
    call.input_descriptor = reading.get();
    result = run_tool(call);
  }
  const std::lock_guard lock(mutex_);
  if (bytes_.size() > kMostInputBytes) throw UsageError("the input is over the limit of 64 MiB");
  return result;
}

}  // namespace warpbox::cli
