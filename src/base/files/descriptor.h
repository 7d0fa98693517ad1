// Open files. A system call may do part of a read or a write, or be interrupted; these finish it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace warpbox::base {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { reset(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  void reset(int number = -1);
  /// Gives it up without closing it.
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// Both ends are closed in any program that we start. Throws Error.
struct Pipe {
  Pipe();

  Descriptor read, write;
};

/// False, with errno set, on failure.
bool write_all(int descriptor, std::string_view bytes);

/// Appends to `bytes` until the file ends, or until they are more than `limit`. False, with errno
/// set, on failure.
bool read_to_end(int descriptor, std::string& bytes, std::uint64_t limit = UINT64_MAX);

}  // namespace warpbox::base
