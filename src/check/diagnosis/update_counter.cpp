#include "check/diagnosis/update_counter.h"

#include <algorithm>
#include <cstring>

namespace warpbox::check {
namespace {

using machine::Access;
using machine::EachLane;
using machine::kWarpSize;

constexpr std::size_t kMostStores = 64, kMostValues = 4 << 20;
constexpr std::uint64_t kLargestStep = 1 << 16;

std::uint64_t bit_of(const std::vector<std::uint32_t>& stores, std::uint32_t pc) {
  const auto found = std::find(stores.begin(), stores.end(), pc);
  return found == stores.end() ? 0 : std::uint64_t{1} << (found - stores.begin());
}

}  // namespace

UpdateCounter::UpdateCounter(std::vector<std::uint32_t> stores) : stores_(std::move(stores)) {
  stores_.resize(std::min(stores_.size(), kMostStores));
}

void UpdateCounter::launch_started(const machine::Launch& launch) {
  program_ = launch.program;
  for (const std::uint32_t pc : stores_) {
    const std::vector<std::uint32_t>& fed_by = program_->accesses[program_->code[pc].target].fed_by;
    loads_.insert(loads_.end(), fed_by.begin(), fed_by.end());
  }
}

UpdateCounter::Cell* UpdateCounter::find(std::uint64_t address) {
  const std::uint32_t place = places_.at(0, address);
  return place != 0 ? &cells_[place - 1] : nullptr;
}

// A stale read returns a value that has since been replaced. Should the address have held that
// value more than once, the latest time is taken.
std::uint32_t UpdateCounter::depth_of(const Cell& cell, std::uint64_t value) const {
  if (value == cell.value) return cell.depth;
  if (const std::uint32_t depth = cell.irregular ? old_depths_.at(cell.era, value) : 0) {
    return depth;
  }
  if (cell.step == 0) return 0;
  const std::uint64_t distance = value - cell.start;
  if (distance > std::uint64_t{cell.updates} * cell.step) return 0;
  // A double holds the quotient exactly, and the host divides those several times faster.
  const auto depth = static_cast<std::uint32_t>(static_cast<double>(distance) / cell.step);
  return std::uint64_t{depth} * cell.step == distance ? depth : 0;
}

void UpdateCounter::set(Cell& cell, std::uint64_t value, std::uint32_t depth) {
  // A step down is left to the table, as it can wrap around.
  if (cell.updates == 1 && value - cell.start <= kLargestStep) {
    cell.step = static_cast<std::uint32_t>(value - cell.start);
  }
  cell.irregular |= cell.step == 0 || value != cell.start + std::uint64_t{depth} * cell.step;
  if (cell.irregular && value != cell.value && cell.depth != 0) {
    old_depths_.set(cell.era, cell.value, cell.depth);
  }
  cell.value = value;
  cell.depth = depth;
}

void UpdateCounter::update(const Access& access, unsigned lane, Cell& cell, std::uint64_t value,
                           std::uint32_t depth) {
  const std::uint64_t writer = access.who.block << 10 | access.who.warp * kWarpSize | lane;
  cell.contended |= cell.updates++ != 0 && cell.writer != writer;
  cell.writer = writer;
  // Racing threads mostly write what the last one wrote.
  if (cell.updates == 1 || value != cell.value || depth != cell.depth) set(cell, value, depth);
}

void UpdateCounter::close(Cell& cell) {
  if (cell.contended && cell.stores != 0) lost_[cell.stores] += cell.updates - cell.depth;
  cell = {.era = ++eras_, .memory = cell.memory, .size = cell.size};
}

UpdateCounter::Seen UpdateCounter::see(const Access& load, unsigned lane, std::uint64_t address) {
  const std::uint64_t value = load.values[lane];
  Cell* cell = find(address);
  if (cell == nullptr) {
    cell = &cells_.emplace_back(
        Cell{.value = value, .start = value, .era = ++eras_, .size = load.instruction->size});
    if (load.allocation != nullptr) cell->memory = load.allocation->data + load.offset(lane);
    places_.set(0, address, static_cast<std::uint32_t>(cells_.size()));
  }
  return {cell, cell->era, depth_of(*cell, value)};
}

void UpdateCounter::load(const Access& access) {
  auto& recent = recent_loads_.remember(access);
  if (access.one_address()) {
    const unsigned first = std::countr_zero(access.lanes);
    const Seen seen = see(access, first, recent.addresses[first]);
    for (const unsigned lane : EachLane{access.lanes}) recent.notes[lane] = seen;
    return;
  }
  for (const unsigned lane : EachLane{access.lanes}) {
    recent.notes[lane] = see(access, lane, recent.addresses[lane]);
  }
}

void UpdateCounter::store(const Access& access) {
  machine::LaneMask updates = 0;
  if (const std::uint64_t bit = bit_of(stores_, access.pc)) {
    updates =
        recent_loads_.for_each_update(access, program_->accesses[access.instruction->target].fed_by,
                                      [&](unsigned lane, const Seen& seen) {
                                        Cell& cell = *seen.cell;
                                        cell.stores |= bit;
                                        update(access, lane, cell, access.values[lane],
                                               (seen.era == cell.era ? seen.depth : 0) + 1);
                                      });
  }
  for (const unsigned lane : EachLane{access.lanes & ~updates}) {
    if (Cell* cell = find(cell_address(access, lane))) {
      close(*cell);
      cell->value = cell->start = access.values[lane];
    }
  }
}

void UpdateCounter::access(const Access& access) {
  gave_up_ |= cells_.size() + old_depths_.size() > kMostValues;
  if (gave_up_) return;
  if (access.instruction->op == ptx::Op::Store) return store(access);
  if (access.instruction->op == ptx::Op::Load) {
    if (std::find(loads_.begin(), loads_.end(), access.pc) != loads_.end()) load(access);
    return;
  }
  for (const unsigned lane : EachLane{access.lanes}) {
    Cell* cell = find(cell_address(access, lane));
    const std::uint64_t old = access.values[lane], left = access.values[kWarpSize + lane];
    if (cell != nullptr && left != old) update(access, lane, *cell, left, depth_of(*cell, old) + 1);
  }
}

void UpdateCounter::launch_finished() {
  for (Cell& cell : cells_) {
    // Under the random schedule the last store to be made need not be the last to arrive.
    if (cell.memory != nullptr && cell.updates != 0) {
      std::uint64_t value = 0;
      std::memcpy(&value, cell.memory, cell.size);
      cell.depth = depth_of(cell, value);
    }
    close(cell);
  }
}

std::optional<std::uint64_t> UpdateCounter::lost(const std::vector<std::uint32_t>& stores) const {
  std::uint64_t wanted = 0;
  for (const std::uint32_t pc : stores) wanted |= bit_of(stores_, pc);
  std::optional<std::uint64_t> total;
  for (const auto& [set, count] : lost_) {
    if ((set & wanted) != 0 && !gave_up_) total = total.value_or(0) + count;
  }
  return total;
}

}  // namespace warpbox::check
