#include "browser.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files/output_file.h"
#include "report/report.h"

namespace {

using Json = nlohmann::json;

constexpr int kPatienceMs = 120'000;

/// Chromium reads commands from descriptor 3 and answers on 4.
[[noreturn]] void become_chromium(const std::string& folder, int commands, int answers) {
  const int spare_commands = fcntl(commands, F_DUPFD, 10),
            spare_answers = fcntl(answers, F_DUPFD, 10);
  dup2(spare_commands, 3);
  dup2(spare_answers, 4);
  dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
  setpgid(0, 0);
  const std::string profile = "--user-data-dir=" + folder + "/profile";
  // Chromium's sandbox refuses to start as root.
  execl(WARPBOX_CHROMIUM, WARPBOX_CHROMIUM, "--headless", "--remote-debugging-pipe",
        "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,800", profile.c_str(),
        geteuid() == 0 ? "--no-sandbox" : nullptr, nullptr);
  _exit(127);
}

}  // namespace

Browser::Browser() : folder_(std::filesystem::temp_directory_path() / "warpbox-page-XXXXXX") {
  int commands[2], answers[2];
  if (mkdtemp(folder_.data()) == nullptr || pipe2(commands, O_CLOEXEC) != 0 ||
      pipe2(answers, O_CLOEXEC) != 0 || (process_ = fork()) < 0) {
    throw std::runtime_error("cannot start Chromium");
  }
  if (process_ == 0) become_chromium(folder_, commands[0], answers[1]);
  std::signal(SIGPIPE, SIG_IGN);
  close(commands[0]);
  close(answers[1]);
  to_browser_ = commands[1];
  from_browser_ = answers[0];

  Json target = Json::parse(call("Target.createTarget", R"({"url": "about:blank"})"));
  target["flatten"] = true;
  session_ = Json::parse(call("Target.attachToTarget", target.dump()))["sessionId"];
  for (const char* method : {"Page.enable", "Runtime.enable", "Network.enable"}) call(method);
}

Browser::~Browser() {
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  close(to_browser_);
  close(from_browser_);
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Browser::receive() {
  while (received_.find('\0') == std::string::npos) {
    char buffer[4096];
    pollfd waiting{from_browser_, POLLIN, 0};
    const ssize_t count =
        poll(&waiting, 1, kPatienceMs) == 1 ? read(from_browser_, buffer, sizeof buffer) : 0;
    if (count <= 0) throw std::runtime_error("Chromium does not answer");
    received_.append(buffer, count);
  }
  std::string text = received_.substr(0, received_.find('\0'));
  received_.erase(0, text.size() + 1);

  const Json message = Json::parse(text);
  const std::string event = message.value("method", "");
  if (event == "Page.loadEventFired") loaded_ = true;
  if (event == "Runtime.exceptionThrown" ||
      (event == "Network.requestWillBeSent" && message["params"]["type"] != "Document")) {
    problems_ += text + '\n';
  }
  return text;
}

std::string Browser::call(const std::string& method, const std::string& parameters) {
  Json command{{"id", ++commands_}, {"method", method}, {"params", Json::parse(parameters)}};
  if (!session_.empty()) command["sessionId"] = session_;
  const std::string text = command.dump() + '\0';
  if (write(to_browser_, text.data(), text.size()) < 0) throw std::runtime_error("Chromium ended");
  while (true) {
    const Json answer = Json::parse(receive());
    if (answer.value("id", 0) != commands_) continue;
    if (answer.contains("error")) throw std::runtime_error(answer.dump());
    return answer["result"].dump();
  }
}

void Browser::open(const std::string& html) {
  const std::string path = fmt::format("{}/{}.html", folder_, ++pages_);
  warpbox::base::write_file(path, html);
  loaded_ = false;
  call("Page.navigate", Json{{"url", "file://" + path}}.dump());
  while (!loaded_) receive();
}

void Browser::press(const std::string& key) {
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", Json{{"type", type}, {"key", key}}.dump());
  }
}

std::string Browser::evaluate(const std::string& expression) {
  const Json answer = Json::parse(
      call("Runtime.evaluate", Json{{"expression", "String(" + expression + ")"}}.dump()));
  if (answer.contains("exceptionDetails")) throw std::runtime_error(answer.dump());
  return answer["result"]["value"];
}

std::string Browser::text(const std::string& selector) {
  return evaluate(
      fmt::format("[...document.querySelectorAll({})].map(e => e.textContent).join('|')",
                  Json(selector).dump()));
}
