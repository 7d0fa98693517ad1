#include "check/atomics/lock_order.h"

#include "check/atomics/hand_offs.h"

namespace warpbox::check {

void LockOrder::fence(const WarpId& who, LaneMask lanes, ptx::Scope scope) {
  if (holders_.empty()) return;
  for (const unsigned lane : EachLane{lanes}) {
    const auto found = holders_.find(describe_.order.stamp(who, lane).thread);
    if (found == holders_.end()) continue;
    Holder& holder = found->second;
    holder.hold.fenced = std::max(holder.hold.fenced, fenced_by(scope));
    for (Debt& debt : holder.debts) debt.fenced = std::max(debt.fenced, fenced_by(scope));
  }
}

void LockOrder::access(const StrongAccess& access) {
  const Access& warp = *access.warp;
  const bool changes = changes_word(warp, access.lane);
  const auto holder = holders_.find(access.stamp.thread);
  if (holder != holders_.end() && holder->second.hold.lock == access.address) {
    if (!changes || value_left(warp, access.lane) != holder->second.hold.free_value) return;
    for (const Debt& debt : holder->second.debts) settle(debt, access);
    holders_.erase(holder);
  } else if (changes && plan_.may_take_lock(access.pc)) {
    holders_[access.stamp.thread] = {
        .hold = {.take = access,
                 .lock = access.address,
                 .free_value = warp.values[access.lane],
                 .fenced = warp.instruction->acquires() ? Fenced::Device : Fenced::No}};
  } else if (holder != holders_.end() && plan_.depends(access.pc, holder->second.hold.take.pc)) {
    use(access, holder->second);
  }
}

void LockOrder::use(const StrongAccess& access, Holder& holder) {
  const HappensBefore& order = describe_.order;
  const bool writes = plan_.facts(access.pc).role != ptx::Role::Load;
  std::vector<Use>& uses = uses_[access.address];
  for (const Use& earlier : uses) {
    const Stamp stamp = earlier.access.stamp;
    const bool order_is_fixed =
        stamp.thread == access.stamp.thread ||
        (order.block_of(stamp.thread) == order.block_of(access.stamp.thread) &&
         stamp.tick < access.barrier_tick);
    if (!writes || order_is_fixed || earlier.hold.lock != holder.hold.lock ||
        earlier.hold.free_value != holder.hold.free_value ||
        !plan_.needs(earlier.access.pc, access.pc)) {
      continue;
    }
    const auto [place, is_new] =
        draft_places_.try_emplace({earlier.access.pc, access.kin}, drafts_.size());
    if (is_new) {
      drafts_.push_back(describe_.warning(FindingKind::MissingFence, earlier.access, access,
                                          MissingFence{.write = describe_.step(access, access)}));
    }
    const std::size_t draft = place->second;
    std::erase_if(holder.debts, [&](const Debt& old) { return old.draft == draft; });
    holder.debts.push_back(
        {.earlier = earlier, .write = access, .kin = access.kin, .draft = draft});
  }
  std::erase_if(uses, [&](const Use& old) { return old.access.pc == access.pc; });
  uses.push_back({.access = access, .hold = holder.hold});
}

void LockOrder::settle(const Debt& debt, const StrongAccess& unlock) {
  const Hold& other = debt.earlier.hold;
  const bool same_block = describe_.order.block_of(other.take.stamp.thread) ==
                          describe_.order.block_of(unlock.stamp.thread);
  const bool releases = unlock.warp->instruction->releases() || suffices(debt.fenced, same_block);
  const bool acquires = suffices(other.fenced, same_block);
  if ((releases && acquires) || found_.contains(debt.draft)) return;

  Signal signal{.write = describe_.step(unlock, unlock),
                .read = describe_.step(other.take, unlock)};
  signal.write.raises = true;
  signal.write.lacks_fence = !releases;
  signal.write.has_block_fence = debt.fenced == Fenced::Block;
  signal.read.lacks_fence = !acquires;
  signal.read.has_block_fence = other.fenced == Fenced::Block;

  Mistake mistake = drafts_[debt.draft];
  mistake.places = {describe_.place(debt.write), describe_.place(debt.earlier.access)};
  MissingFence details = std::get<MissingFence>(mistake.details);
  details.use = details.write;
  details.use.location = mistake.places[1].location;
  details.signals = {std::move(signal)};
  details.reads = plan_.facts(debt.earlier.access.pc).role != ptx::Role::Store;
  details.is_lock = details.reversed = true;
  add_hand_off(mistake, std::move(details));
  found_[debt.draft] = {.mistake = std::move(mistake), .kin = debt.kin, .lock_kin = unlock.kin};
}

std::vector<Mistake> LockOrder::take_mistakes(Kinship& kinship) {
  std::vector<Mistake> mistakes;
  for (auto& [draft, each] : found_) {
    if (!kinship.are_kin(each.kin, each.lock_kin)) mistakes.push_back(std::move(each.mistake));
  }
  return mistakes;
}

}  // namespace warpbox::check
