#include "machine/event_log.h"

namespace warpbox::machine {

void EventLog::add(Kind kind, const WarpId& who, std::uint64_t cycle, LaneMask lanes,
                   ptx::Scope scope) {
  events_.push_back({kind, scope, kNone, kNone, {.who = who, .cycle = cycle, .lanes = lanes}});
}

Access& EventLog::add_access(const Footprint& footprint) {
  Event& event = events_.emplace_back(Event{Kind::Access, ptx::Scope::Block, kNone, kNone, {}});
  Access& access = event.access;
  access.lanes = footprint.lanes;
  access.bytes = footprint.bytes;
  if (footprint.regular) {
    access.stride = footprint.stride;
    access.first =
        footprint.anchor - std::uint64_t{footprint.stride} * std::countr_zero(footprint.lanes);
    return access;
  }
  std::array<std::uint64_t, kWarpSize> offsets;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) offsets[lane] = footprint.offset(lane);
  event.scattered = static_cast<std::uint32_t>(words_.size());
  words_.insert(words_.end(), offsets.begin(), offsets.end());
  return access;
}

std::uint32_t EventLog::add_values() {
  events_.back().values = static_cast<std::uint32_t>(words_.size());
  words_.resize(words_.size() +
                (events_.back().access.instruction->op == ptx::Op::Atomic ? 2 : 1) * kWarpSize);
  return events_.back().values;
}

void EventLog::deliver(std::uint32_t end, std::span<Observer* const> observers) {
  for (; delivered_ < end; ++delivered_) {
    const Event& event = events_[delivered_];
    // A copy: writing to the log would take its cache lines away from the core that fills it.
    Access access = event.access;
    if (event.scattered != kNone) access.scattered = &words_[event.scattered];
    if (event.values != kNone) access.values = &words_[event.values];
    for (Observer* observer : observers) {
      switch (event.kind) {
        case Kind::Access: observer->access(access); break;
        case Kind::Fence: observer->fence(access.who, access.lanes, event.scope); break;
        case Kind::Barrier: observer->barrier(access.who); break;
        case Kind::WarpSync: observer->warp_sync(access.who, access.lanes); break;
        case Kind::BlockStarted: observer->block_started(access.who, access.cycle); break;
        case Kind::BlockFinished: observer->block_finished(access.who, access.cycle); break;
      }
    }
  }
}

void EventLog::drain(std::span<Observer* const> observers) {
  deliver(size(), observers);
  for (const WarpSpan& span : spans_) {
    for (Observer* observer : observers) observer->warp_span(span);
  }
  events_.clear();
  words_.clear();
  spans_.clear();
  delivered_ = 0;
}

}  // namespace warpbox::machine
