#include "check/atomics/hand_off_tracer.h"

#include <algorithm>
#include <cstring>

#include "check/race/recent_loads.h"

namespace warpbox::check {

// Memory has just been rolled back.
void HandOffTracer::launch_started(const Launch& /*launch*/) {
  const machine::Allocation* allocation = suspect_.allocation;
  const unsigned size = plan_.instruction(suspect_.write.pc).size;
  if (allocation == nullptr || allocation->unfilled || !allocation->holds(suspect_.address, size)) {
    return;
  }
  std::memcpy(&data_.emplace(0), allocation->data + (suspect_.address - allocation->base), size);
}

StrongAccess HandOffTracer::lane_of(const Access& access, unsigned lane) const {
  StrongAccess each{.warp = &access, .lane = lane, .address = cell_address(access, lane)};
  each.stamp = describe_.order.stamp(access.who, lane);
  each.pc = access.pc;
  each.event = events_;
  each.sm = access.who.sm;
  return each;
}

bool HandOffTracer::is_at(const Trace& wanted, const StrongAccess& access) const {
  return access.stamp.thread == wanted.stamp.thread && access.pc == wanted.pc;
}

void HandOffTracer::access_held(const Access& access) {
  ++events_;
  if (arrival_) return;
  for (const unsigned lane : EachLane{access.lanes}) made(lane_of(access, lane));
}

void HandOffTracer::access(const Access& access) {
  if (access.strong()) ++events_;
  if ((write_ && use_) || (!access.strong() && !access.writes())) return;
  for_each_served_lane(access, [&](unsigned lane) {
    const StrongAccess each = lane_of(access, lane);
    if (access.strong() && !access.was_held) made(each);
    served(each);
  });
}

void HandOffTracer::add_way(Ways& ways, Way way) const {
  const auto same = std::ranges::find(ways, read_of(way), [&](Way old) { return read_of(old); });
  if (same == ways.end()) return ways.push_back(way);
  if (same->link == way.link) way.fenced = std::max(way.fenced, same->fenced);
  if (way.link >= same->link) *same = way;
}

HandOffTracer::Ways HandOffTracer::ways_of(std::uint32_t thread) const {
  const auto block = blocks_.find(describe_.order.block_of(thread));
  if (block == blocks_.end()) return {};
  Ways ways = block->second.all;
  if (const auto own = block->second.threads.find(thread); own != block->second.threads.end()) {
    for (const Way way : own->second) add_way(ways, way);
  }
  return ways;
}

void HandOffTracer::inform(std::uint32_t thread, Way way) {
  add_way(blocks_[describe_.order.block_of(thread)].threads[thread], way);
}

void HandOffTracer::fence(const WarpId& who, LaneMask lanes, ptx::Scope scope) {
  if (arrival_) return;
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint32_t thread = describe_.order.stamp(who, lane).thread;
    for (const Way way : ways_of(thread)) {
      inform(thread, {.link = way.link, .fenced = std::max(way.fenced, fenced_by(scope))});
    }
  }
}

void HandOffTracer::barrier(const WarpId& who) {
  const auto block = blocks_.find(who.block);
  if (block == blocks_.end()) return;
  for (const auto& [thread, ways] : block->second.threads) {
    for (const Way way : ways) add_way(block->second.all, way);
  }
  block->second.threads.clear();
}

void HandOffTracer::warp_sync(const WarpId& who, LaneMask lanes) {
  if (arrival_ || !blocks_.contains(who.block)) return;
  const std::uint32_t first = describe_.order.stamp(who, 0).thread;
  Ways pool;
  for (const unsigned lane : EachLane{lanes}) {
    for (const Way way : ways_of(first + lane)) add_way(pool, way);
  }
  for (const unsigned lane : EachLane{lanes}) {
    for (const Way way : pool) inform(first + lane, way);
  }
}

void HandOffTracer::block_finished(const WarpId& block, std::uint64_t /*cycle*/) {
  blocks_.erase(block.block);
}

// What follows from the order of the program.
void HandOffTracer::made(const StrongAccess& access) {
  const std::uint32_t thread = access.stamp.thread;
  if (access.event == suspect_.write.event && is_at(suspect_.write, access)) {
    is_written_ = true;
    return inform(thread, {});
  }
  if (access.event == suspect_.use.event && is_at(suspect_.use, access)) {
    for (const Way way : ways_of(thread)) {
      if (read_of(way) == suspect_.sighting.read.pc) arrival_ = way;
    }
  }
  if (arrival_ || !plan_.raises_flag(access.pc)) return;
  std::optional<Way> shortest;
  for (const Way way : ways_of(thread)) {
    const bool passes_on = way.link == kStart || plan_.passes_on(access.pc, read_of(way));
    if (passes_on && (!shortest || length(way) < length(*shortest))) shortest = way;
  }
  if (shortest) raising_[{thread, access.address}] = *shortest;
}

// What follows from the order in which memory sees the accesses.
void HandOffTracer::served(const StrongAccess& access) {
  if (access.address == suspect_.address) follow_data(access);
  if (arrival_ || !is_written_) return;
  if (access.warp->strong() && plan_.sees_flag(access.pc)) read_flag(access);
  if (access.warp->instruction->op == ptx::Op::Store) flags_.erase(access.address);
  if (access.warp->strong() && access.warp->writes()) write_flag(access);
}

void HandOffTracer::follow_data(const StrongAccess& access) {
  if (access.warp->reads()) data_ = access.warp->values[access.lane];
  const auto describe = [&](std::uint32_t other_pc) {
    HandOffStep step = describe_.step(access, access);
    step.format = describe_.format(access.pc, other_pc);
    step.cycle = access.warp->cycle;
    step.before = data_;
    step.after = value_left(*access.warp, access.lane);
    return step;
  };
  if (is_written_ && !write_ && is_at(suspect_.write, access)) write_ = describe(suspect_.use.pc);
  if (arrival_ && !use_ && is_at(suspect_.use, access)) use_ = describe(suspect_.write.pc);
  data_ = value_left(*access.warp, access.lane);
}

std::uint32_t HandOffTracer::add_link(const StrongAccess& access, Way before) {
  const auto [element, is_new] = element_places_.try_emplace(access.address, elements_.size());
  if (is_new) elements_.push_back(describe_.element(access));
  links_.push_back({.access = access,
                    .before = before,
                    .length = length(before) + 1,
                    .element = element->second,
                    .cycle = access.warp->cycle,
                    .value_before = access.warp->values[access.lane],
                    .value_after = value_left(*access.warp, access.lane),
                    .is_shared = access.warp->allocation == nullptr});
  return links_.size() - 1;
}

void HandOffTracer::read_flag(const StrongAccess& read) {
  const auto flag = flags_.find(read.address);
  if (flag == flags_.end()) return;
  const std::uint32_t thread = read.stamp.thread;
  // A poll that sees the same write again takes the place of the one before.
  for (const Way way : ways_of(thread)) {
    if (read_of(way) != read.pc || links_[way.link].before.link != flag->second ||
        links_[way.link].access.stamp.thread != thread || way.fenced != Fenced::No) {
      continue;
    }
    links_[way.link].value_before = read.warp->values[read.lane];
    links_[way.link].value_after = value_left(*read.warp, read.lane);
    return;
  }
  inform(thread, {.link = add_link(read, {.link = flag->second})});
}

void HandOffTracer::write_flag(const StrongAccess& write) {
  const auto raising = raising_.extract({write.stamp.thread, write.address});
  if (raising.empty() || !changes_word(*write.warp, write.lane)) return;
  const auto known = flags_.find(write.address);
  if (known == flags_.end() || length(raising.mapped()) + 1 < links_[known->second].length) {
    flags_[write.address] = add_link(write, raising.mapped());
  }
}

HandOffStep HandOffTracer::step_of(const Link& link) const {
  const Place place = describe_.place(link.access);
  HandOffStep step{.cycle = link.cycle,
                   .thread = place.thread.value_or(ThreadId{}),
                   .location = place.location,
                   .access = place.access,
                   .element = elements_[link.element],
                   .format = describe_.format(link.access.pc, link.access.pc),
                   .is_shared = link.is_shared,
                   .after = link.value_after};
  if (plan_.instruction(link.access.pc).op != ptx::Op::Store) step.before = link.value_before;
  return step;
}

std::optional<MissingFence> HandOffTracer::hand_off() const {
  if (!arrival_ || !write_ || !use_) return std::nullopt;
  MissingFence found{.write = *write_,
                     .use = *use_,
                     .reads = plan_.facts(suspect_.use.pc).role != ptx::Role::Store,
                     .read_old_value = suspect_.read_old_value};
  for (Way way = *arrival_; way.link != kStart;) {
    const Link &read = links_[way.link], &write = links_[read.before.link];
    const ptx::Instruction &seeing = plan_.instruction(read.access.pc),
                           &raising = plan_.instruction(write.access.pc);
    Signal& signal =
        found.signals.emplace_back(Signal{.write = step_of(write), .read = step_of(read)});
    const bool same_block = signal.write.thread.block == signal.read.thread.block;
    signal.write.raises = true;
    signal.write.lacks_fence = !raising.releases() && !suffices(write.before.fenced, same_block);
    signal.write.has_block_fence = write.before.fenced == Fenced::Block;
    signal.read.lacks_fence = !seeing.acquires() && !suffices(way.fenced, same_block);
    signal.read.has_block_fence = way.fenced == Fenced::Block;
    found.is_lock = plan_.may_take_lock(read.access.pc) && read.value_before != read.value_after &&
                    write.value_after == read.value_before && read.value_before == 0;
    for (const ptx::Instruction* each : {&seeing, &raising}) {
      found.uses_cuda_atomic |= each->op != ptx::Op::Atomic && each->order == ptx::Order::Relaxed;
    }
    way = write.before;
  }
  std::ranges::reverse(found.signals);
  if (unfenced_steps(found).empty()) return std::nullopt;
  return found;
}

}  // namespace warpbox::check
