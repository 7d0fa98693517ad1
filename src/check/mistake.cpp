#include "check/mistake.h"

#include <algorithm>

namespace warpbox::check {

// A read that races with the write it needed is one mistake, not two.
bool follows_from(const Mistake& effect, const Mistake& cause) {
  const bool is_race = cause.kind == FindingKind::Race || cause.kind == FindingKind::LostUpdate;
  if (effect.kind != FindingKind::Uninitialized || !is_race || cause.lost_updates ||
      cause.space != effect.space || cause.variable != effect.variable) {
    return false;
  }
  const SourceLocation& read = effect.places[0].location;
  return std::ranges::any_of(cause.places, [&](const Place& place) {
    return place.location.line == read.line && place.location.file == read.file;
  });
}

}  // namespace warpbox::check
