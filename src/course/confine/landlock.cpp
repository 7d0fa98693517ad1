// Landlock (Linux 5.13) lets a process give up access to files. Unlike bubblewrap it needs no
// namespace, so it works in ordinary containers.
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "confine.h"

namespace warpbox::confine {
namespace {

// Older kernel headers lack these two.
constexpr std::uint64_t kRefer = 1 << 13, kTruncate = 1 << 14;
constexpr std::uint64_t kFirstVersion = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1;

constexpr std::uint64_t kRead =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t kForFiles = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                    LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
constexpr std::uint64_t kMakeDevices = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;

void allow(int ruleset, const std::string& path, std::uint64_t access) {
  const int place = open(path.c_str(), O_PATH | O_CLOEXEC);
  if (place < 0) return;
  struct stat info {};
  checked(fstat(place, &info), path);
  const landlock_path_beneath_attr rule{S_ISDIR(info.st_mode) ? access : access & kForFiles, place};
  checked(syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0), path);
  close(place);
}

}  // namespace

void restrict_files(const std::vector<std::string>& reads, const std::vector<std::string>& writes) {
  const long version =
      checked(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION),
              "Landlock");
  landlock_ruleset_attr handled{};
  handled.handled_access_fs =
      kFirstVersion | (version >= 2 ? kRefer : 0) | (version >= 3 ? kTruncate : 0);
  const int ruleset = static_cast<int>(
      checked(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), "Landlock"));

  for (const std::string& path : reads) allow(ruleset, path, kRead);
  for (const std::string& path : writes) {
    allow(ruleset, path, handled.handled_access_fs & ~kMakeDevices);
  }
  allow(ruleset, "/proc/self", kRead);
  allow(ruleset, "/dev/null", handled.handled_access_fs);
  checked(syscall(SYS_landlock_restrict_self, ruleset, 0), "Landlock");
  close(ruleset);
}

}  // namespace warpbox::confine
