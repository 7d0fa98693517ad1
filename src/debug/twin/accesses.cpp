// What a twin takes from the real warp's events: its accesses to global and shared memory, and the
// answers of machine/events.h. Its stack and the constants are its own affair.
//
// The two do not make quite the same accesses. The real one may have dropped a dead or repeated
// load, made a load early, or copied a struct in other pieces. So they are matched byte by byte,
// and a plain access that the real warp is known to have passed is given up.
#include "debug/twin/interpreter.h"
#include "machine/memory/packet.h"
#include "machine/warp/registers.h"

namespace warpbox::debug {
namespace {

using machine::Packet;
using ptx::Op;
using ptx::Space;

// The lanes of an access that go to global or shared memory.
struct CommonAccess {
  LaneMask lanes = 0;
  unsigned bytes = 0;
  ByLane<std::uint64_t> addresses;
  Packet& packet;

  ByteMask all_bytes() const { return (1U << bytes) - 1; }
  std::byte* data(unsigned lane) const { return packet.data() + std::size_t{lane} * bytes; }
  /// Those of the lane's bytes that are among `of_event`, a mask of the event's.
  ByteMask shared_with(const Event& event, unsigned lane, ByteMask of_event) const {
    const auto shift = static_cast<std::int64_t>(event.address(lane) - addresses[lane]);
    if (shift <= -std::int64_t{kWidestAccess} || shift >= kWidestAccess) return 0;
    return (shift >= 0 ? of_event << shift : of_event >> -shift) & all_bytes();
  }
  std::size_t index_in(const Event& event, unsigned lane, unsigned byte) const {
    return addresses[lane] + byte - event.address(lane);
  }
};

bool keeps_order(const Turn& turn) {
  return turn.around.events_keep_order && turn.warp.held_reads == 0;
}

// The lanes that need wait no longer for an event at this instruction. Only loads are made early,
// and those of one place keep their order. Any other open event shows that the real lane has passed
// this one.
LaneMask lanes_giving_up(const Turn& turn, LaneMask with_later_events) {
  const Surroundings& around = turn.around;
  const ptx::Instruction& instruction = turn.instruction();
  if (instruction.op == Op::Service || instruction.order != ptx::Order::Weak) return 0;
  if (around.must_catch_up || !around.launch.counterparts[turn.group().pc].exists) {
    return machine::kAllLanes;
  }
  if (instruction.op != Op::Store) with_later_events |= turn.warp.about_to_write();
  if (instruction.op != Op::Store && std::exchange(turn.warp.may_skip_load, false))
    return machine::kAllLanes;
  return keeps_order(turn) ? with_later_events : 0;
}

LaneMask ready_lanes(const Turn& turn, const CommonAccess& access) {
  const TwinLaunch& launch = turn.around.launch;
  const std::uint32_t pc = turn.group().pc;
  ByLane<ByteMask> covered{};
  LaneMask complete = 0, later = 0;
  for (const auto& event : turn.warp.events) {
    LaneMask others = event->open_lanes & access.lanes;
    if (launch.may_stand_for(pc, *event->instruction)) {
      for (const unsigned lane : EachLane{others}) {
        const ByteMask bytes = access.shared_with(*event, lane, event->open_bytes[lane]);
        if (bytes != 0) others ^= 1U << lane;
        if ((covered[lane] |= bytes) == access.all_bytes()) complete |= 1U << lane;
      }
    }
    if (!event->is_plain_load() || launch.is_pair(pc, *event->instruction)) later |= others;
  }
  if (complete == access.lanes) return complete;
  return complete | (lanes_giving_up(turn, later) & access.lanes);
}

// A struct's padding holds anything, and the two have their stacks laid out differently.
bool must_store_the_same(const Turn& turn, const Event& event, unsigned lane) {
  std::uint64_t value = 0;
  std::memcpy(&value, event.data[lane].data(), sizeof value);
  const ptx::Instruction& own = turn.instruction();
  return event.has_data && event.bytes == own.bytes() &&
         !turn.around.launch.program.accesses[own.target].part_of_copy &&
         (event.bytes != sizeof value || (value & ptx::kWindowMask) != ptx::kLocalWindow);
}

// Returns the bytes that it has matched.
ByteMask match_lane(Turn& turn, const CommonAccess& access, Event& event, unsigned lane,
                    ByteMask wanted) {
  const ByteMask bytes = access.shared_with(event, lane, event.open_bytes[lane]) & wanted;
  if (bytes == 0) return 0;
  const unsigned first = std::countr_zero(bytes);
  const std::size_t start = access.index_in(event, lane, first);
  if (turn.instruction().op == Op::Store) {
    if (bytes == access.all_bytes() && event.has_data &&
        std::memcmp(access.data(lane), &event.data[lane][start], access.bytes) != 0 &&
        must_store_the_same(turn, event, lane)) {
      turn.warp.doubtful |= 1U << lane;
    }
  } else if (event.has_data) {
    for (const unsigned byte : EachLane{bytes}) {
      access.data(lane)[byte] = event.data[lane][start + byte - first];
    }
  }
  event.open_bytes[lane] &= ~(bytes >> first << start);
  if (event.open_bytes[lane] == 0) event.open_lanes &= ~(1U << lane);
  return bytes;
}

// What the lane takes those bytes to hold. A repeated load got what the lane had just read or
// stored, however stale that is by now.
LaneBytes bytes_known(const Turn& turn, const CommonAccess& access, unsigned lane) {
  MemoryImage& memory = turn.around.memory;
  LaneBytes data{};
  memory.read(memory.object_at(access.addresses[lane], 0), turn.around.shared,
              access.addresses[lane], std::span(data).first(access.bytes));
  const auto& recent = turn.warp.recent;
  for (std::size_t step = 0; step < recent.size(); ++step) {
    const Event* event = recent[(turn.warp.remembered + step) % recent.size()].get();
    if (event == nullptr || !has_lane(event->lanes, lane)) continue;
    for (const unsigned byte :
         EachLane{access.shared_with(*event, lane, (1U << event->bytes) - 1)}) {
      data[byte] = event->data[lane][access.index_in(*event, lane, byte)];
    }
  }
  return data;
}

// The compiler drops a store that can change nothing, such as the first of `sum += k` in a loop
// that it has unrolled. That shows when the real warp's next write is another.
LaneMask lanes_of_dropped_store(const Turn& turn, const CommonAccess& access) {
  const Event* write = turn.warp.coming_write;
  const ptx::Instruction& store = turn.instruction();
  if (write == nullptr || store.op != Op::Store || store.order != ptx::Order::Weak ||
      !write->has_data || write->bytes != access.bytes || !keeps_order(turn)) {
    return 0;
  }
  const LaneMask lanes = access.lanes & write->lanes;
  bool is_another = false;
  for (const unsigned lane : EachLane{lanes}) {
    is_another |= write->address(lane) != access.addresses[lane] ||
                  std::memcmp(write->written(lane), access.data(lane), access.bytes) != 0;
  }
  for (const unsigned lane : EachLane{is_another ? lanes : 0}) {
    if (std::memcmp(bytes_known(turn, access, lane).data(), access.data(lane), access.bytes) != 0)
      return 0;
  }
  return is_another ? lanes : 0;
}

void remember(TwinWarp& warp, const std::shared_ptr<Event>& event) {
  warp.recent[warp.remembered++ % warp.recent.size()] = event;
}

// The usual load, which needs no look at bytes or bounds: the only event is the very same load.
bool match_whole_load(Turn& turn) {
  TwinWarp& warp = turn.warp;
  const ptx::Instruction& load = turn.instruction();
  if (warp.events.size() != 1 || !load.is_plain_load()) return false;
  const Event& event = *warp.events[0];
  if (event.open_lanes != turn.registers.active || event.bytes != load.bytes() || event.halt ||
      !turn.around.launch.may_stand_for(turn.group().pc, *event.instruction)) {
    return false;
  }
  Packet packet;
  for (const unsigned lane : EachLane{event.open_lanes}) {
    if (event.address(lane) != address_in_lane(load, turn.registers, lane)) return false;
    std::memcpy(packet.data() + std::size_t{lane} * event.bytes, event.data[lane].data(),
                kWidestAccess);
  }
  machine::unpack(load, turn.registers, packet.data());
  remember(warp, warp.events[0]);
  warp.events.clear();
  return true;
}

LaneMask match_events(Turn& turn, const CommonAccess& access) {
  TwinWarp& warp = turn.warp;
  const LaneMask ready = ready_lanes(turn, access);
  if (ready == 0) return lanes_of_dropped_store(turn, access);
  if (!turn.instruction().is_plain_load()) warp.recent = {};
  ByLane<ByteMask> wanted;
  wanted.fill(access.all_bytes());
  for (const auto& event : warp.events) {
    if (!turn.around.launch.may_stand_for(turn.group().pc, *event->instruction)) continue;
    LaneMask matched = 0;
    for (const unsigned lane : EachLane{event->open_lanes & ready}) {
      const ByteMask bytes = match_lane(turn, access, *event, lane, wanted[lane]);
      wanted[lane] &= ~bytes;
      if (bytes != 0) matched |= 1U << lane;
    }
    if (event->halt && !warp.halt && has_lane(matched, event->halt->lane)) {
      warp.halt = std::exchange(event->halt, std::nullopt);
    }
    if (matched != 0 && event->instruction->order == ptx::Order::Weak) remember(warp, event);
  }
  close_events(warp);
  for (const unsigned lane : EachLane{turn.instruction().op == Op::Load ? ready : 0}) {
    if (wanted[lane] == 0) continue;
    const LaneBytes known = bytes_known(turn, access, lane);
    for (const unsigned byte : EachLane{wanted[lane]}) access.data(lane)[byte] = known[byte];
  }
  return ready;
}

}  // namespace

LaneMask access_memory(Turn& turn) {
  const ptx::Instruction& instruction = turn.instruction();
  const LaneMask lanes = turn.registers.active;
  if (access_stack_rows(turn) || match_whole_load(turn)) return lanes;

  Packet packet{};
  if (instruction.op == Op::Store) machine::pack(instruction, turn.registers, packet.data());
  CommonAccess common{.bytes = instruction.bytes(), .packet = packet};
  machine::Object object;
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint64_t address = common.addresses[lane] =
        address_in_lane(instruction, turn.registers, lane);
    if (!object.holds(address, common.bytes)) {
      object = turn.around.memory.object_at(address, turn.warp.stack_bytes());
    }
    // As on the machine, a lane with a bad address reads 0 and writes nothing.
    if (!object.holds(address, common.bytes) || (address & (common.bytes - 1)) != 0 ||
        !object.permits(instruction.op)) {
      continue;
    }
    const std::span data(common.data(lane), common.bytes);
    if (object.space == Space::Global || object.space == Space::Shared) {
      common.lanes |= 1U << lane;
    } else if (object.space == Space::Local) {
      access_stack(turn, lane, object.start + (address - object.base), data);
    } else {
      turn.around.memory.read(object, {}, address, data);
    }
  }

  ptx::Lanes done = turn.registers;
  done.active = (lanes & ~common.lanes) | (common.lanes != 0 ? match_events(turn, common) : 0);
  done.whole_row &= done.active == lanes;
  if (done.active != 0) machine::unpack(instruction, done, packet.data());
  return done.active;
}

LaneMask take_answer(Turn& turn) {
  const ptx::Instruction& instruction = turn.instruction();
  const auto answer = [&](unsigned lane, std::uint64_t value) {
    if (instruction.dst_count != 0) {
      machine::write_lane(turn.registers, instruction.dst[0], lane, value);
    }
  };
  const bool frees = instruction.op == Op::Service &&
                     static_cast<ptx::Service>(instruction.variant) == ptx::Service::Free;
  LaneMask waiting = turn.group().lanes, later = 0;
  const bool exists = turn.around.launch.counterparts[turn.group().pc].exists;
  for (const auto& event : turn.warp.events) {
    const LaneMask lanes = event->open_lanes & waiting;
    if ((!exists && instruction.op != Op::Service) ||
        !turn.around.launch.may_stand_for(turn.group().pc, *event->instruction)) {
      if (!event->is_plain_load()) later |= lanes;
      continue;
    }
    for (const unsigned lane : EachLane{lanes}) {
      std::uint64_t value = 0;
      std::memcpy(&value, event->data[lane].data(), sizeof value);
      if (frees)
        turn.around.memory.note_free(machine::read_lane(turn.registers, instruction.src[0], lane));
      answer(lane, value);
    }
    event->open_lanes &= ~lanes;
    waiting &= ~lanes;
  }
  close_events(turn.warp);
  // The real program has dropped it, as nothing depends on it. This much is right for a mask.
  const LaneMask given_up = waiting != 0 ? waiting & lanes_giving_up(turn, later) : 0;
  for (const unsigned lane : EachLane{given_up}) answer(lane, turn.group().lanes);
  return (turn.group().lanes & ~waiting) | given_up;
}

}  // namespace warpbox::debug
