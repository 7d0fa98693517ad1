#include "cli/debug/dap/editor.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/files/paths.h"

namespace warpbox::cli::dap {

Editor::Editor()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  if (input_.get() < 0 || output_.get() < 0) {
    throw UsageError("--dap needs standard input and standard output to be open");
  }
  const base::Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  dup2(nothing.get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // A write then fails instead of killing us. The program would inherit SIG_IGN, but not this.
  std::signal(SIGPIPE, [](int) {});
}

std::vector<Request> Editor::receive() {
  char bytes[1 << 16];
  const ssize_t size = read(input_.get(), bytes, sizeof bytes);
  if (size > 0) return reader_.feed({bytes, static_cast<std::size_t>(size)});
  if (size == 0 || (errno != EINTR && errno != EAGAIN)) is_gone_ = true;
  return {};
}

void Editor::send(Json message) {
  message["seq"] = ++sent_;
  if (!base::write_all(output_.get(), framed(message))) is_gone_ = true;
}

void Editor::respond(const Request& request, Json body) {
  send({{"type", "response"},
        {"request_seq", request.seq},
        {"command", request.command},
        {"success", true},
        {"body", body.is_null() ? Json::object() : std::move(body)}});
}

void Editor::refuse(const Request& request, const std::string& why) {
  send({{"type", "response"},
        {"request_seq", request.seq},
        {"command", request.command},
        {"success", false},
        {"message", why},
        {"body", {{"error", {{"id", 1}, {"format", why}}}}}});
}

void Editor::tell(const char* event, Json body) {
  send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
}

void Editor::print(const char* category, std::string_view text) {
  if (!text.empty()) tell("output", {{"category", category}, {"output", text}});
}

std::uint32_t Editor::line_of(const SourceLocation& location) const {
  return std::max(location.line, 1U) - 1 + first_line;
}

std::uint32_t Editor::column_of(const SourceLocation& location) const {
  return std::max(location.column, 1U) - 1 + first_column;
}

Json source_named(const std::string& file) {
  return {{"name", base::name_of(file)},
          {"path", std::filesystem::absolute(file).lexically_normal().string()}};
}

}  // namespace warpbox::cli::dap
