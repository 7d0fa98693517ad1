// The sentences for threads that break a rule of CUDA.
#include <fmt/core.h>

#include "base/numbers.h"
#include "explain/phrases.h"
#include "explain/sentences.h"

namespace warpbox::explain {

void tell(const check::BadCall& /*details*/, const check::Mistake& /*mistake*/, Finding& finding) {
  relabel(finding.sites[0], "called");
  finding.message = "a call goes through a pointer that is no device function of this type";
  finding.helps = {
      "take a function's address in device code, and construct objects with virtual functions "
      "there: the host's addresses mean nothing to the GPU"};
}

void tell(const check::DivisionByZero& /*details*/, const check::Mistake& /*mistake*/,
          Finding& finding) {
  relabel(finding.sites[0], "divided");
  finding.message = "an integer is divided by zero";
  finding.notes = {"a GPU raises no error for this: it goes on with a meaningless result"};
  finding.helps = {"test the divisor first"};
}

void tell(const check::DivergentBarrier& /*details*/, const check::Mistake& /*mistake*/,
          Finding& finding) {
  for (Site& site : finding.sites) relabel(site, "reached");
  finding.message = "threads of one block wait at different barriers";
  finding.notes = {
      "every thread of a block that has not returned must reach the same `__syncthreads()`; "
      "otherwise a real GPU may hang, or let threads through too early"};
  finding.helps = {
      "move the barrier out of the condition, or give every thread the same number of rounds"};
}

void tell(const check::WrongMask& details, const check::Mistake& /*mistake*/, Finding& finding) {
  using enum check::WrongMask::Cause;
  relabel(finding.sites[0], "called");
  if (details.cause == AbsentLane) {
    finding.message =
        fmt::format("a shuffle reads from lane {}, which does not take part", details.lane);
    finding.notes = {"the value it gets is undefined; here it is 0"};
    finding.helps = {"let every lane make the call, with a neutral value where it has no data"};
    return;
  }
  if (details.cause == NotInOwnMask) {
    finding.message =
        fmt::format("lane {} is not in its own mask {:#010x}", details.lane, details.mask);
  } else {
    relabel(finding.sites[1], "meanwhile reached");
    finding.message = fmt::format("the mask {:#010x} names lane {}, which never makes this call",
                                  details.mask, details.lane);
    finding.notes = {"each waits for the other; a real GPU may hang here, or give any value"};
  }
  finding.helps = {
      "name exactly the lanes that make this call: take the mask from `__ballot_sync` before the "
      "branch, or let all 32 lanes make it"};
}

void tell(const check::FailedAssertion& details, const check::Mistake& /*mistake*/,
          Finding& finding) {
  relabel(finding.sites[0], "failed");
  finding.message = fmt::format("the assertion `{}` failed", details.expression);
}

void tell(const check::Trap& /*details*/, const check::Mistake& /*mistake*/, Finding& finding) {
  relabel(finding.sites[0], "reached");
  finding.message = "the kernel stopped at a trap";
  finding.notes = {
      "besides `__trap()`, this can be a function that ends without returning its value, or a "
      "grid-wide barrier in a launch that is not cooperative"};
}

void tell(const check::StackOverflow& details, const check::Mistake& /*mistake*/,
          Finding& finding) {
  relabel(finding.sites[0], "called");
  finding.message = "calls nest too deeply";
  finding.notes = {fmt::format(
      "the limits are {} calls and 512 KiB of local memory per thread, and {} MiB of stack per SM; "
      "a real GPU gives a thread 1 KiB unless asked for more",
      base::with_commas(details.most_calls), details.most_bytes_per_sm >> 20)};
  finding.helps = {"check that the recursion has a case that ends it, or use a loop"};
}

void tell(const check::OutputCut& details, const check::Mistake& mistake, Finding& finding) {
  finding.message =
      fmt::format("`{}` printed more than {}; the other {} are dropped", mistake.kernel,
                  base::counted(details.limit, "byte"), base::with_commas(details.left_out));
  finding.helps = {"print from fewer threads, or raise `cudaLimitPrintfFifoSize`"};
}

}  // namespace warpbox::explain
