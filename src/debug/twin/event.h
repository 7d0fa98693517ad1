// One of the machine's events, with all its data, kept until a twin has caught up with it.
#pragma once

#include <cstring>

#include "debug/protocol.h"
#include "machine/events.h"

namespace warpbox::debug {

using machine::EachLane;
using machine::kWarpSize;
using machine::LaneMask;

inline constexpr unsigned kWidestAccess = 16;
using LaneBytes = std::array<std::byte, kWidestAccess>;
using ByteMask = std::uint32_t;  ///< Bit n stands for byte n of one lane's access.

constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

/// Why a twin has stopped running, and for which of its lanes.
struct Halt {
  StopReason reason = StopReason::Step;
  unsigned id = 0, lane = 0;
  std::string state;  ///< As in ThreadPlace.
  std::vector<std::string> notes;
  std::uint64_t move = 0;  ///< The one that it is for. A warp may halt while another is shown.
};

struct Event {
  enum class Kind : std::uint8_t { Access, ReadHeld, Answer, Barrier, BlockStarted, BlockFinished };

  Kind kind = Kind::Access;
  machine::WarpId who;
  std::uint64_t cycle = 0;
  const ptx::Instruction* instruction = nullptr;
  const machine::Allocation* allocation = nullptr;  ///< Null for shared memory.
  std::uint32_t shared_variable = 0, bytes = 0;
  LaneMask lanes = 0;
  /// A write that later accesses overtake has two events: one for the thread, with no data, and
  /// then one for memory.
  bool has_data = true, is_for_thread = true;
  bool was_held = false;   ///< It is a read that has had a `ReadHeld`.
  std::uint64_t base = 0;  ///< The generic address that offsets count from.
  std::array<std::uint64_t, kWarpSize> offsets;
  /// What was read, stored or answered. An atomic has what it read, and 8 bytes on what it left.
  std::array<LaneBytes, kWarpSize> data;

  // What the twin has yet to do of it.
  LaneMask open_lanes = 0;
  std::array<ByteMask, kWarpSize> open_bytes;
  std::optional<Halt> halt;  ///< The twin stops when that lane has done it.

  std::uint64_t address(unsigned lane) const { return base + offsets[lane]; }
  bool is_plain_load() const { return kind == Kind::Access && instruction->is_plain_load(); }
  bool changes_memory() const {
    return kind == Kind::Access && has_data && instruction->op != ptx::Op::Load;
  }
  const std::byte* written(unsigned lane) const {
    return &data[lane][instruction->op == ptx::Op::Atomic ? 8 : 0];
  }
  /// Calls `visit(lane)` for each lane that writes, in the order in which memory takes them. An
  /// atomic that leaves what it found is no write.
  template <class Visit>
  void for_each_write(Visit visit) const {
    const bool is_atomic = instruction->op == ptx::Op::Atomic;
    for (LaneMask rest = lanes; rest != 0;) {
      const unsigned lane = is_atomic ? std::countr_zero(rest) : std::bit_width(rest) - 1;
      rest ^= 1U << lane;
      if (!is_atomic || std::memcmp(data[lane].data(), written(lane), bytes) != 0) visit(lane);
    }
  }
};

void describe_access(const machine::Launch& launch, const machine::Access& access, Event& event);

/// Makes an Event of all that a twin needs to hear.
class EventSource : public machine::Observer {
 public:
  /// Of a block that it is told not to follow, only the start, the end and the writes to global
  /// memory come, and they are for no thread.
  EventSource(std::function<void(std::shared_ptr<Event>)> take,
              std::function<bool(std::uint64_t block)> follows)
      : take_(std::move(take)), follows_(std::move(follows)) {}

  machine::Interests interests() const override {
    return {.values = true, .answers = true, .held_loads = true};
  }
  void launch_started(const machine::Launch& launch) override {
    launch_ = &launch;
    followed_.resize(launch.block_slots);
  }
  void block_started(const machine::WarpId& block, std::uint64_t cycle) override;
  void block_finished(const machine::WarpId& block, std::uint64_t cycle) override;
  void barrier(const machine::WarpId& block) override;
  void access(const machine::Access& access) override;
  void access_held(const machine::Access& access) override;
  void answered(const machine::Answer& answer) override;

 private:
  std::shared_ptr<Event> make(Event::Kind kind, const machine::WarpId& who, std::uint64_t cycle);

  std::function<void(std::shared_ptr<Event>)> take_;
  std::function<bool(std::uint64_t block)> follows_;
  std::vector<bool> followed_;  ///< By block slot.
  const machine::Launch* launch_ = nullptr;
  std::uint64_t latest_cycle_ = 0;
};

}  // namespace warpbox::debug
