#include "base/files/descriptor.h"

#include <fcntl.h>
#include <unistd.h>
#include <warpbox/basics.h>

#include <cerrno>
#include <cstring>

namespace warpbox::base {

void Descriptor::reset(int number) {
  const int earlier_problem = errno;
  if (number_ >= 0) close(number_);
  number_ = number;
  errno = earlier_problem;
}

Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error(std::string("no pipe: ") + std::strerror(errno));
  read.reset(ends[0]);
  write.reset(ends[1]);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return descriptor >= 0;
}

bool read_to_end(int descriptor, std::string& bytes, std::uint64_t limit) {
  char buffer[16 << 10];
  while (bytes.size() <= limit) {
    const ssize_t count = read(descriptor, buffer, sizeof buffer);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.append(buffer, count);
  }
  return true;
}

}  // namespace warpbox::base
