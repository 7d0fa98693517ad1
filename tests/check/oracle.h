// The slow, obvious race checker: a full vector clock for every thread, and every access compared
// with every earlier one. It shares no code with the real one.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "machine/events.h"

namespace warpbox::testing {

class Oracle : public machine::Observer {
 public:
  /// Pairs of instructions, the lower first.
  std::set<std::pair<std::uint32_t, std::uint32_t>> races;
  /// Whether any lies outside the one gap that the checker has by design: a block-scope access
  /// against a strong write that another has since followed.
  bool must_be_found = false;
  /// Conflicting pairs of accesses, of different blocks, that only fences ordered.
  std::size_t ordered_across_blocks = 0;

  /// The thread of each plain read, in order.
  std::vector<std::size_t> plain_readers() const {
    std::vector<std::size_t> threads;
    for (const Record& record : records_) {
      if (!record.writes && !record.strong) threads.push_back(record.thread);
    }
    return threads;
  }

  machine::Interests interests() const override { return {.accesses = true}; }

  void launch_started(const machine::Launch& launch) override {
    block_size_ = launch.threads_per_block;
    const Clock zero(block_size_ * launch.config.grid.volume());
    threads_.assign(zero.size(), {zero, zero, zero, zero, zero});
  }

  void barrier(const machine::WarpId& block) override {
    std::vector<std::size_t> members(block_size_);
    for (std::size_t i = 0; i < block_size_; ++i) members[i] = block.block * block_size_ + i;
    meet(members);
  }

  void warp_sync(const machine::WarpId& who, machine::LaneMask lanes) override {
    std::vector<std::size_t> members;
    for (const unsigned lane : machine::EachLane{lanes}) members.push_back(thread_of(who, lane));
    meet(members);
  }

  void fence(const machine::WarpId& who, machine::LaneMask lanes, ptx::Scope scope) override {
    for (const unsigned lane : machine::EachLane{lanes}) {
      Thread& thread = threads_[thread_of(who, lane)];
      join(thread.known, thread.seen_in_block);
      if (scope != ptx::Scope::Block) join(thread.known, thread.seen_in_device);
      thread.fenced_for_block = thread.known;
      if (scope != ptx::Scope::Block) thread.fenced_for_device = thread.known;
    }
  }

  // A held access keeps its place in program order: its time, and what its thread knew then.
  void access_held(const machine::Access& access) override {
    for (const unsigned lane : machine::EachLane{access.lanes}) {
      const std::size_t me = thread_of(access.who, lane);
      held_[{me, address_of(access, lane)}] = threads_[me];
      ++threads_[me].known[me];
    }
  }

  void access(const machine::Access& access) override {
    for (unsigned step = 0; step < machine::kWarpSize; ++step) {
      const unsigned lane = access.reads() ? step : machine::kWarpSize - 1 - step;
      if ((access.lanes >> lane & 1) == 0) continue;
      access.was_held ? late_access(access, lane) : one_access(access, lane);
    }
  }

 private:
  using Clock = std::vector<std::uint32_t>;
  struct Thread {
    Clock known, seen_in_block, seen_in_device, fenced_for_block, fenced_for_device;
  };
  struct Record {
    std::size_t thread, block;
    std::uint32_t time, pc;
    std::uint64_t address, bytes;
    bool writes, strong, block_scoped;
    /// The strong accesses that observed this write, and the strong writes that came after it.
    std::vector<std::size_t> followers;
  };
  struct Location {
    std::vector<std::size_t> sequence;  ///< The last strong store, and the atomics since.
    Clock for_device;
    std::map<std::size_t, Clock> for_block;
    std::size_t releaser = SIZE_MAX;
  };

  static void join(Clock& into, const Clock& from) {
    into.resize(std::max(into.size(), from.size()));
    for (std::size_t i = 0; i < from.size(); ++i) into[i] = std::max(into[i], from[i]);
  }

  std::size_t thread_of(const machine::WarpId& who, unsigned lane) const {
    return who.block * block_size_ + who.warp * machine::kWarpSize + lane;
  }

  void meet(const std::vector<std::size_t>& members) {
    Thread all;
    for (const auto part : {&Thread::known, &Thread::seen_in_block, &Thread::seen_in_device,
                            &Thread::fenced_for_block, &Thread::fenced_for_device}) {
      for (const std::size_t member : members) join(all.*part, threads_[member].*part);
    }
    for (const std::size_t member : members) threads_[member] = all;
  }

  static bool morally_strong(const Record& a, const Record& b) {
    return a.strong && b.strong && a.address == b.address && a.bytes == b.bytes &&
           (a.block == b.block || (!a.block_scoped && !b.block_scoped));
  }

  bool happens_before(const Record& earlier, std::size_t thread) const {
    return threads_[thread].known[earlier.thread] >= earlier.time;
  }

  // Searches onwards from `earlier` for an access that happens before the thread's next one.
  bool ordered(const Record& earlier, std::size_t thread) const {
    std::vector<const Record*> open{&earlier};
    std::set<std::size_t> seen;
    while (!open.empty()) {
      const Record& record = *open.back();
      open.pop_back();
      if (happens_before(record, thread)) return true;
      for (const std::size_t index : record.followers) {
        if (seen.insert(index).second) open.push_back(&records_[index]);
      }
    }
    return false;
  }

  void compare_with_all(const Record& now) {
    for (Record& earlier : records_) {
      const bool overlap = earlier.address < now.address + now.bytes &&
                           now.address < earlier.address + earlier.bytes;
      if (!overlap || (!earlier.writes && !now.writes)) continue;
      if (morally_strong(earlier, now)) continue;
      if (!ordered(earlier, now.thread)) {
        races.insert(std::minmax(earlier.pc, now.pc));
        must_be_found |= !now.strong || !now.block_scoped || earlier.followers.empty();
      } else if (earlier.block != now.block) {
        ++ordered_across_blocks;
      }
    }
  }

  static std::uint64_t address_of(const machine::Access& access, unsigned lane) {
    const std::uint64_t base =
        access.allocation != nullptr ? access.allocation->base : (access.who.block + 1) << 20;
    return base + access.offset(lane);
  }

  void late_access(const machine::Access& access, unsigned lane) {
    const std::size_t me = thread_of(access.who, lane);
    Thread present = std::exchange(threads_[me], held_.at({me, address_of(access, lane)}));
    held_.erase({me, address_of(access, lane)});
    one_access(access, lane);
    join(present.seen_in_block, threads_[me].seen_in_block);
    join(present.seen_in_device, threads_[me].seen_in_device);
    threads_[me] = present;
  }

  void one_access(const machine::Access& access, unsigned lane) {
    const ptx::Instruction& instruction = *access.instruction;
    const std::size_t me = thread_of(access.who, lane), block = access.who.block;
    Thread& thread = threads_[me];
    const Record now{me,
                     block,
                     ++thread.known[me],
                     access.pc,
                     address_of(access, lane),
                     access.bytes,
                     access.writes(),
                     access.strong(),
                     instruction.scope == ptx::Scope::Block};
    const bool both = instruction.order == ptx::Order::AcquireRelease;
    Location& location = locations_[now.address];

    if (now.strong && access.reads()) {
      const bool acquires = both || instruction.order == ptx::Order::Acquire;
      join(acquires ? thread.known : thread.seen_in_block, location.for_block[block]);
      if (!now.block_scoped) {
        join(acquires ? thread.known : thread.seen_in_device, location.for_device);
      }
    }
    compare_with_all(now);
    for (const std::size_t index : location.sequence) {
      if (access.reads() && morally_strong(records_[index], now)) {
        records_[index].followers.push_back(records_.size());
      }
    }
    records_.push_back(now);
    if (!now.writes) return;

    for (std::size_t index = 0; index + 1 < records_.size(); ++index) {
      Record& earlier = records_[index];
      if (earlier.writes && morally_strong(earlier, now) && happens_before(earlier, me)) {
        earlier.followers.push_back(records_.size() - 1);
      }
    }
    if (instruction.op == ptx::Op::Store) {
      location.sequence.clear();
      if (!now.strong || location.releaser != me) location = {};
    }
    if (!now.strong) return;
    location.sequence.push_back(records_.size() - 1);
    const bool releases = both || instruction.order == ptx::Order::Release;
    if (releases) location.releaser = me;
    join(location.for_block[block], releases ? thread.known : thread.fenced_for_block);
    if (!now.block_scoped && access.allocation != nullptr) {
      join(location.for_device, releases ? thread.known : thread.fenced_for_device);
    }
  }

  std::size_t block_size_ = 0;
  std::vector<Thread> threads_;
  std::map<std::pair<std::size_t, std::uint64_t>, Thread> held_;  ///< By thread and address.
  std::vector<Record> records_;
  std::map<std::uint64_t, Location> locations_;
};

}  // namespace warpbox::testing
