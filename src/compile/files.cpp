#include "compile/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <warpbox/compile.h>

#include <atomic>
#include <cstring>
#include <filesystem>

namespace fs = std::filesystem;

namespace warpbox {

const std::string& install_prefix() {
  static const std::string prefix = [] {
    static const char in_this_library = 0;
    Dl_info library{};
    dladdr(&in_this_library, &library);
    return compile::folder_of(compile::folder_of(compile::real_path(library.dli_fname)));
  }();
  return prefix;
}

namespace compile {
namespace {

constexpr std::string_view kScratchName = "warpbox-scratch-XXXXXX";
/// A folder that has only just been made is not locked yet.
constexpr std::time_t kAbandonedAfterSeconds = 600;

int open_folder(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/// A killed process leaves its folders behind, but the kernel releases its locks on them.
void remove_abandoned_folders(const std::string& parent) {
  const std::string_view prefix = kScratchName.substr(0, kScratchName.find('X'));
  for (const std::string& name : list_folder(parent)) {
    if (!name.starts_with(prefix) || name.size() != kScratchName.size()) continue;
    const std::string path = fmt::format("{}/{}", parent, name);
    const Descriptor folder(open_folder(path));
    struct stat status {};
    if (fstat(folder.get(), &status) == 0 && status.st_uid == getuid() &&
        status.st_mtime < std::time(nullptr) - kAbandonedAfterSeconds &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      remove_tree(path);
    }
  }
}

}  // namespace

void Descriptor::reset(int number) {
  const int earlier_problem = errno;
  if (number_ >= 0) close(number_);
  number_ = number;
  errno = earlier_problem;
}

TemporaryFolder::TemporaryFolder(const std::string& parent) {
  for (const std::string& place : {parent, environment("TMPDIR"), std::string("/tmp")}) {
    if (place.empty()) continue;
    static std::atomic_flag tidied;
    if (!tidied.test_and_set()) remove_abandoned_folders(place);
    path_ = fmt::format("{}/{}", place, kScratchName);
    if (mkdtemp(path_.data()) == nullptr) continue;
    path_ = real_path(path_);
    in_use_.reset(open_folder(path_));
    flock(in_use_.get(), LOCK_SH | LOCK_NB);
    return;
  }
  throw UsageError(fmt::format("cannot make a temporary folder: {}", strerror(errno)));
}

TemporaryFolder::~TemporaryFolder() { remove_tree(path_); }

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return descriptor >= 0;
}

std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) return std::nullopt;
  std::string bytes;
  char buffer[1 << 16];
  for (;;) {
    const ssize_t count = read(file.get(), buffer, sizeof buffer);
    if (count == 0) return bytes;
    if (count > 0) bytes.append(buffer, count);
    if (count < 0 && errno != EINTR) return std::nullopt;
  }
}

bool try_replace_file(const std::string& path, std::string_view bytes, bool executable) {
  static std::atomic<unsigned> serial;
  const std::string draft = fmt::format("{}/.warpbox-{}-{}", folder_of(path), getpid(), serial++);
  const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
  const int file = open(draft.c_str(), flags, executable ? 0777 : 0666);
  if (file < 0) return false;
  const bool written = write_all(file, bytes);
  if (close(file) == 0 && written && rename(draft.c_str(), path.c_str()) == 0) return true;
  const int problem = errno;
  unlink(draft.c_str());
  errno = problem;
  return false;
}

void write_file(const std::string& path, std::string_view bytes, bool executable) {
  struct stat old {};
  const bool special = lstat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode);
  const Descriptor device(special ? open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC) : -1);
  if (device.get() >= 0 ? write_all(device.get(), bytes)
                        : try_replace_file(path, bytes, executable)) {
    return;
  }
  throw UsageError(fmt::format("cannot write {}: {}", path, strerror(errno)));
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_regular_file(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode);
}

std::string file_signature(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return "";
  return fmt::format("{}:{}:{}.{}", file.st_size, file.st_ino, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

bool make_folders(const std::string& path) {
  std::error_code problem;
  fs::create_directories(path, problem);
  return !problem;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code problem;
  for (fs::directory_iterator entry(path, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    names.push_back(entry->path().filename());
  }
  return names;
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

std::string folder_of(const std::string& path) {
  const std::string folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string name_of(const std::string& path) { return fs::path(path).filename(); }
std::string stem_of(const std::string& path) { return fs::path(path).stem(); }
std::string extension_of(const std::string& path) { return fs::path(path).extension(); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace compile
}  // namespace warpbox
