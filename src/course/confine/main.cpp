// warpbox-confine [--KEY VALUE]... -- PROGRAM [ARGUMENT]...
//
// Only the grader calls it; course/grading/sandbox.cpp builds the command line.
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "confine.h"

namespace fs = std::filesystem;

namespace warpbox::confine {

long checked(long result, const std::string& action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

namespace {

constexpr std::uint64_t kMaxThreads = 256, kMaxFiles = 2000, kMaxDiskBytes = 256 << 20;

struct Request {
  std::string means, folder;
  bool tool = false;
  std::uint64_t seconds = 0, memory_bytes = 0;
  std::vector<std::string> reads, writes, owned;
  std::vector<char*> environment;
  char** command = nullptr;
};

Request parse(int count, char** words) {
  Request request;
  int i = 1;
  for (; i + 1 < count && std::string_view(words[i]) != "--"; i += 2) {
    const std::string key = words[i], value = words[i + 1];
    if (key == "--means") request.means = value;
    if (key == "--folder") request.folder = value;
    if (key == "--role") request.tool = value == "tool";
    if (key == "--seconds") request.seconds = std::stoull(value);
    if (key == "--memory") request.memory_bytes = std::stoull(value);
    if (key == "--read") request.reads.push_back(value);
    if (key == "--write") request.writes.push_back(value);
    if (key == "--own") request.owned.push_back(value);
    if (key == "--set") request.environment.push_back(words[i + 1]);
  }
  if (i + 1 >= count) throw std::runtime_error("this program is started by `warpbox grade`");
  request.environment.push_back(nullptr);
  request.command = words + i + 1;
  return request;
}

void limit(decltype(RLIMIT_CPU) resource, rlim_t value) {
  rlimit limits{};
  checked(getrlimit(resource, &limits), "getrlimit");
  limits.rlim_cur = limits.rlim_max = std::min(value, limits.rlim_max);
  checked(setrlimit(resource, &limits), "setrlimit");
}

/// Each running job gets a user of its own, who owns nothing but the job's folders.
void become_nobody(const Request& request) {
  const uid_t user = 20000 + getpid() % 40000;
  for (const std::string& folder : request.owned) {
    checked(lchown(folder.c_str(), user, user), "chown");
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      checked(lchown(entry.path().c_str(), user, user), "chown");
    }
  }
  checked(setgroups(0, nullptr), "setgroups");
  checked(setgid(user), "setgid");
  checked(setuid(user), "setuid");
}

void drop_capabilities() {
  checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[2] = {};
  checked(syscall(SYS_capset, &header, none), "capset");
}

void start(const Request& request) {
  checked(chdir(request.folder.c_str()), request.folder);
  limit(RLIMIT_CPU, request.seconds + 1);
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_NOFILE, 64);
  limit(RLIMIT_FSIZE, request.tool ? kMaxDiskBytes : kMaxDiskBytes / 16);
  // Only a backstop. It counts untouched pages too, so the real limit is on what is resident.
  limit(RLIMIT_DATA, 16 * request.memory_bytes);
  if (request.means == "user") become_nobody(request);
  if (request.means != "none") {
    drop_capabilities();
    if (request.means == "landlock") restrict_files(request.reads, request.writes);
    restrict_system_calls(request.tool);
  }
  checked(execvpe(request.command[0], request.command, request.environment.data()),
          request.command[0]);
}

struct Usage {
  std::uint64_t resident_bytes = 0, threads = 0;
  std::vector<pid_t> processes;
};

void measure(pid_t process, Usage& usage) {
  const std::string folder = "/proc/" + std::to_string(process);
  std::uint64_t size = 0, resident = 0;
  std::ifstream(folder + "/statm") >> size >> resident;
  usage.resident_bytes += resident * getpagesize();
  usage.processes.push_back(process);
  std::error_code gone;
  for (fs::directory_iterator task(folder + "/task", gone), end; !gone && task != end;
       task.increment(gone)) {
    ++usage.threads;
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) measure(child, usage);
  }
}

bool fills_the_disk(const Request& request) {
  std::uint64_t files = 0, bytes = 0;
  for (const std::string& folder : request.writes) {
    std::error_code gone, no_size;
    for (fs::recursive_directory_iterator entry(folder, gone), end; !gone && entry != end;
         entry.increment(gone)) {
      const std::uintmax_t size = entry->is_symlink(no_size) ? 0 : entry->file_size(no_size);
      bytes += no_size ? 0 : size;
      if (++files > kMaxFiles || bytes > kMaxDiskBytes) return true;
    }
  }
  return false;
}

int status_of(const Request& request, int status, const rusage& used) {
  if (WIFEXITED(status)) {
    const int code = WEXITSTATUS(status);
    return code >= kOutOfTime && code < kCannotConfine ? 1 : code;
  }
  // The kernel's limit is a second above ours, which covers the rounding of these two.
  const std::uint64_t seconds = used.ru_utime.tv_sec + used.ru_stime.tv_sec + 1;
  if (WTERMSIG(status) == SIGKILL && seconds >= request.seconds) return kOutOfTime;
  return WTERMSIG(status) == SIGXFSZ ? kOutOfDisk : 128 + WTERMSIG(status);
}

int supervise(const Request& request, pid_t child, const sigset_t& events) {
  constexpr timespec kInterval{0, 10'000'000};
  for (;;) {
    const bool orphaned = sigtimedwait(&events, nullptr, &kInterval) == SIGTERM;
    int status = 0;
    rusage used{};
    if (wait4(child, &status, WNOHANG, &used) == child) return status_of(request, status, used);

    Usage usage;
    measure(child, usage);
    int verdict = orphaned ? 128 + SIGTERM : 0;
    if (usage.resident_bytes > request.memory_bytes) verdict = kOutOfMemory;
    if (usage.threads > kMaxThreads) verdict = kTooManyThreads;
    if (fills_the_disk(request)) verdict = kOutOfDisk;
    if (verdict == 0) continue;
    for (const pid_t process : usage.processes) kill(process, SIGKILL);
    waitpid(child, nullptr, 0);
    return verdict;
  }
}

int run(const Request& request) {
  sigset_t events, before;
  sigemptyset(&events);
  sigaddset(&events, SIGCHLD);
  sigaddset(&events, SIGTERM);
  sigprocmask(SIG_BLOCK, &events, &before);
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // The program ends when the grader does.
  prctl(PR_SET_DUMPABLE, 0);         // It cannot look into this process through /proc.

  const auto child = static_cast<pid_t>(checked(fork(), "fork"));
  if (child != 0) return supervise(request, child, events);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  start(request);
  return kCannotConfine;
}

}  // namespace
}  // namespace warpbox::confine

int main(int count, char** words) {
  using namespace warpbox::confine;
  try {
    return run(parse(count, words));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpbox-confine: %s\n", error.what());
    return kCannotConfine;
  }
}
