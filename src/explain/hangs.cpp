// The sentences for a launch that did not end.
#include <fmt/core.h>

#include "base/numbers.h"
#include "explain/phrases.h"
#include "explain/sentences.h"
#include "profile/occupancy.h"

namespace warpbox::explain {
namespace {

using check::Hang;

std::string whereabouts_label(const Hang::Threads& threads, const ThreadId& example) {
  if (threads.count == 1) {
    return fmt::format("{} {} here", thread_text(example), threads.blocked ? "waits" : "is");
  }
  return fmt::format("{} {} here, such as {}", base::counted(threads.count, "thread"),
                     threads.blocked ? "wait" : "are", thread_text(example));
}

void tell_hang_cause(const Hang& hang, Finding& finding) {
  switch (hang.cause) {
    case Hang::Cause::StaleValue:
      finding.message = "the kernel waits for ever on a stale value in an L1 cache";
      finding.notes = {
          "memory already holds the new value, but nothing tells this SM's cache, and a plain read "
          "keeps hitting the old one"};
      finding.helps = {
          "poll with an atomic or a `volatile` read, and call `__threadfence()` on both sides"};
      return;
    case Hang::Cause::Lock:
      finding.message = "the kernel waits for ever for a lock that is never released";
      finding.helps = {
          "release the lock on every path, check that it starts unlocked, and do not wait at a "
          "barrier or for another lock while holding it"};
      return;
    case Hang::Cause::AbsentBlock:
      finding.message = "the kernel waits for ever for a block that cannot be resident";
      finding.helps = {
          "split the kernel in two where blocks wait for each other, or launch no more blocks than "
          "fit at once, with `cudaLaunchCooperativeKernel`"};
      return;
    case Hang::Cause::AbsentWriter:
      finding.message = "the kernel waits for ever for a value that no thread will write";
      finding.notes = {
          "launches run one at a time here, so a kernel cannot wait for another one or for the "
          "host"};
      finding.helps = {"check that some thread sets it, and can get there while the others wait"};
      return;
    case Hang::Cause::EndlessLoop:
      finding.message = "the kernel is in a loop that never ends";
      finding.helps = {"check that each round changes what the loop's condition tests"};
      return;
    case Hang::Cause::OverBudget:
      finding.message = fmt::format("the kernel has not ended after {}",
                                    base::counted(hang.instructions, "warp instruction"));
      finding.helps = {
          "look for a loop that never ends; if it only needs longer, raise `--max-instructions`"};
      return;
    case Hang::Cause::Interrupted:
      finding.message =
          fmt::format("interrupted after {}", base::counted(hang.instructions, "warp instruction"));
      return;
  }
}

}  // namespace

void tell(const check::Hang& details, const check::Mistake& mistake, Finding& finding) {
  for (std::size_t i = 0; i < finding.sites.size(); ++i) {
    Site& site = finding.sites[i];
    site.label = whereabouts_label(details.threads[i], site.thread.value_or(ThreadId{}));
  }
  tell_hang_cause(details, finding);
  if (details.blocks_waiting == 0) return;
  const std::string blocks = base::counted(details.blocks_waiting, "block");
  if (mistake.kind != FindingKind::Deadlock) {
    finding.notes.push_back(blocks + " had not started");
  } else if (details.polls) {
    finding.notes.push_back(fmt::format(
        "{} cannot start: only {} fit at once ({} per SM, limited by {}), and a block keeps "
        "its place until it ends",
        blocks, base::with_commas(details.block_slots), details.occupancy.blocks_per_sm,
        limiter_text(details.occupancy.limited_by)));
  }
}

}  // namespace warpbox::explain
