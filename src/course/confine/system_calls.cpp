// The system calls that a confined program may make. Any other fails as "not implemented", which
// the C library answers by trying an older call.
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

#include "confine.h"

namespace warpbox::confine {
namespace {

constexpr const char* kForEveryone =
    // Files that it may open.
    "read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 "
    "stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink "
    "readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat "
    "renameat2 ftruncate fsync fdatasync fadvise64 umask poll ppoll select pselect6 "
    // Its own memory, threads and signals.
    "brk munmap mremap mprotect madvise mincore msync futex membarrier rseq set_robust_list "
    "set_tid_address arch_prctl sched_yield sched_getaffinity getcpu rt_sigaction rt_sigprocmask "
    "rt_sigreturn rt_sigtimedwait rt_sigsuspend sigaltstack restart_syscall pause alarm setitimer "
    "execve exit exit_group "
    // Harmless questions.
    "getpid gettid getppid getuid geteuid getgid getegid getrlimit getrusage times sysinfo uname "
    "getrandom clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep";

constexpr const char* kForTools =
    "clone fork vfork wait4 waitid memfd_create fallocate flock fcntl link linkat symlink "
    "symlinkat chmod fchmod fchmodat utimensat sendfile copy_file_range";

class Filter {
 public:
  Filter() : context_(seccomp_init(SCMP_ACT_ERRNO(ENOSYS))) {
    check(context_ != nullptr ? 0 : -ENOMEM);
  }
  ~Filter() { seccomp_release(context_); }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  void allow(const char* names) { add(names, nullptr); }

  /// Allows the calls when `argument & mask == value`.
  void allow_if(const char* names, unsigned argument, scmp_datum_t mask, scmp_datum_t value) {
    const scmp_arg_cmp condition{argument, SCMP_CMP_MASKED_EQ, mask, value};
    add(names, &condition);
  }

  void load() { check(seccomp_load(context_)); }

 private:
  static void check(int result) {
    errno = -result;
    checked(result, "seccomp");
  }

  void add(const char* names, const scmp_arg_cmp* condition) {
    std::istringstream list(names);
    for (std::string name; list >> name;) {
      const int call = seccomp_syscall_resolve_name(name.c_str());
      if (call < 0) continue;  // This processor has no such call.
      check(seccomp_rule_add_array(context_, SCMP_ACT_ALLOW, call, condition != nullptr ? 1 : 0,
                                   condition));
    }
  }

  scmp_filter_ctx context_;
};

/// Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any file that may be read.
void allow_opening(Filter& filter, const char* call, unsigned flags) {
  filter.allow_if(call, flags, O_TRUNC, 0);
  filter.allow_if(call, flags, O_ACCMODE, O_WRONLY);
  filter.allow_if(call, flags, O_ACCMODE, O_RDWR);
}

}  // namespace

void restrict_system_calls(bool tool) {
  constexpr scmp_datum_t kInt = 0xffffffff;
  Filter filter;
  filter.allow(kForEveryone);
  allow_opening(filter, "open", 1);
  allow_opening(filter, "openat", 2);
  filter.allow_if("kill tgkill", 0, kInt, getpid());
  filter.allow_if("prlimit64", 0, kInt, 0);
  // Shared anonymous memory would escape the memory limit.
  filter.allow_if("mmap", 3, MAP_SHARED, 0);
  filter.allow_if("mmap", 3, MAP_ANONYMOUS, 0);
  if (tool) {
    filter.allow(kForTools);
  } else {
    filter.allow_if("clone", 0, CLONE_THREAD, CLONE_THREAD);
    for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL}) {
      filter.allow_if("fcntl", 1, kInt, command);
    }
  }
  filter.load();
}

}  // namespace warpbox::confine
