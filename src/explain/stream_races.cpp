// The sentences for races between whole operations, and for those that ThreadSanitizer has told.
#include <fmt/core.h>

#include "base/numbers.h"
#include "explain/phrases.h"
#include "explain/sentences.h"

namespace warpbox::explain {
namespace {

using check::StreamRace;

std::string operation_label(const check::Place& place, const StreamRace::Side& side) {
  const char* verb = access_verb(place.access);
  if (side.actor == StreamRace::Actor::Host) return fmt::format("{} by the host", verb);
  if (side.stream == 0) {
    return fmt::format("{} by `{}` in the default stream", verb, place.function);
  }
  return fmt::format("{} by `{}` in stream {}", verb, place.function, side.stream);
}

}  // namespace

void tell(const check::StreamRace& details, const check::Mistake& mistake, Finding& finding) {
  finding.sites[0].label = operation_label(mistake.places[0], details.earlier);
  finding.sites[1].label = operation_label(mistake.places[1], details.later);
  const std::string element =
      details.element_bytes != 0
          ? fmt::format("`{}[{}]`", mistake.variable, details.offset / details.element_bytes)
          : fmt::format("byte {} of `{}`", base::with_commas(details.offset), mistake.variable);
  if (details.later.actor == StreamRace::Actor::Host) {
    finding.message = fmt::format("the host accesses {} before waiting for the GPU", element);
    finding.notes = {"launches and asynchronous copies return at once, before their work is done"};
    finding.helps = {
        "call `cudaDeviceSynchronize()`, or wait for that stream or an event in it, first"};
    return;
  }
  finding.message = fmt::format("two streams access {} with nothing to order them", element);
  finding.notes = {"work in different streams may overlap, whatever the order of the calls"};
  if (details.earlier.stream == 0 || details.later.stream == 0) {
    finding.notes.emplace_back(
        "the default stream and one made with `cudaStreamNonBlocking` do not wait for each "
        "other");
  }
  finding.helps = {
      "put both in one stream, or record an event after the first and call "
      "`cudaStreamWaitEvent` before the second"};
}

void tell(const check::TsanRace& /*details*/, const check::Mistake& mistake, Finding& finding) {
  finding.from_tsan = true;
  for (std::size_t i = 0; i < mistake.places.size(); ++i) {
    const check::Place& place = mistake.places[i];
    // ThreadSanitizer does not tell an atomic from a volatile store.
    const char* verb = place.access == AccessKind::Read ? "read" : "written";
    finding.sites[i].label =
        fmt::format("{} by {}", verb, place.thread ? thread_text(*place.thread) : place.function);
  }
  finding.message = "ThreadSanitizer: data race";
  if (!mistake.variable.empty()) finding.message += fmt::format(" on `{}`", mistake.variable);
  finding.helps = {"`warpbox check` without `--tsan` tells what happened to the value"};
}

}  // namespace warpbox::explain
