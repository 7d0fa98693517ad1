// Two things that a sanitized program needs in order to start, and that the sandbox denies it.
// Only sanitized builds link this into warpbox-confine.
#include <sys/resource.h>

#include <vector>

extern "C" {

int __real_setrlimit(int resource, const rlimit* limits);
int __real_main(int count, char** words);

/// Shadow memory reserves terabytes. The limit on what is resident stays.
int __wrap_setrlimit(int resource, const rlimit* limits) {
  return resource == RLIMIT_DATA ? 0 : __real_setrlimit(resource, limits);
}

/// A sanitizer finds the stack in /proc/self/maps, which Landlock would hide.
int __wrap_main(int count, char** words) {
  static char option[] = "--read", folder[] = "/proc";
  std::vector<char*> longer(words, words + count + 1);
  longer.insert(longer.begin() + 1, {option, folder});
  return __real_main(count + 2, longer.data());
}
}
