#include "cli/debug/terminal/interrupts.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>

namespace warpbox::cli {

Interrupts::Interrupts() {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(SIG_BLOCK, &interrupt, &mask_before_);
  signals_.reset(signalfd(-1, &interrupt, SFD_CLOEXEC));
}

Interrupts::~Interrupts() {
  wait(-1, 0);  // One that came too late to pause anything is dropped.
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

Interrupts::Event Interrupts::wait(int descriptor, int milliseconds) {
  pollfd sources[] = {{signals_.get(), POLLIN, 0}, {descriptor, POLLIN, 0}};
  while (poll(sources, 2, milliseconds) < 0 && errno == EINTR) continue;
  signalfd_siginfo taken{};
  if (sources[0].revents != 0 && read(signals_.get(), &taken, sizeof taken) > 0) {
    return Event::Interrupt;
  }
  return sources[1].revents != 0 ? Event::Readable : Event::Timeout;
}

}  // namespace warpbox::cli
