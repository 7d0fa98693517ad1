#include "machine/schedule/held_stores.h"

#include <algorithm>

#include "machine/schedule/policy.h"
#include "machine/timing/requests.h"

namespace warpbox::machine {
namespace {

template <class Predicate>
void release_stores(Sm& sm, Predicate is_due) {
  std::erase_if(sm.queue.held, [&](const HeldStore& store) {
    if (!is_due(store)) return false;
    Request& request = sm.queue.requests.emplace_back(store.request);
    request.first_transaction = static_cast<std::uint32_t>(sm.queue.transactions.size());
    request.payload = sm.queue.add_payload();
    request.cycle = std::min(store.until, sm.launch->epoch_end);
    sm.queue.payload(request.payload) = store.payload;
    LineAccesses lines;
    coalesce(store.payload.footprint, store.payload.allocation->physical, lines);
    add_transactions(sm, sm.launch->program->code[request.pc], store.payload, lines);
    --request.warp->block->held_stores;
    enqueue(sm, request);
    return true;
  });
}

}  // namespace

bool hold_back(Issue& issue, const Payload& payload) {
  Sm& sm = issue.sm;
  const std::optional<std::uint64_t> delay = sm.launch->schedule->store_delay(issue);
  if (!delay) return false;
  ++issue.warp.block->held_stores;
  sm.queue.held.push_back(
      {.until = issue.now + *delay, .request = sm.queue.requests.back(), .payload = payload});
  sm.queue.requests.pop_back();
  return true;
}

void release_all_stores(Sm& sm) {
  release_stores(sm, [](const HeldStore&) { return true; });
}

void release_stores_near(Sm& sm, const Allocation& allocation, const Footprint& footprint) {
  release_stores(sm, [&](const HeldStore& store) {
    const Footprint& held = store.payload.footprint;
    return store.payload.allocation == &allocation &&
           held.first_byte() < footprint.last_byte() + kLineBytes &&
           footprint.first_byte() < held.last_byte() + kLineBytes;
  });
}

void release_due_stores(Sm& sm, std::uint64_t end) {
  release_stores(sm, [&](const HeldStore& store) { return store.until < end; });
  for (const HeldStore& store : sm.queue.held) sm.next_wake = std::min(sm.next_wake, store.until);
}

}  // namespace warpbox::machine
