// Counts lost updates, in a second run of a racy launch.
//
// Every value at an address has a history: the value that its writer had read, and so on back. The
// updates in the final value's history took effect. All the others were lost.
#pragma once

#include <deque>
#include <map>

#include "check/diagnosis/flat_map.h"
#include "check/race/recent_loads.h"

namespace warpbox::check {

class UpdateCounter : public machine::Observer {
 public:
  /// `stores` are the instructions to follow; the first 64 are.
  explicit UpdateCounter(std::vector<std::uint32_t> stores);

  machine::Interests interests() const override { return {.values = true}; }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;
  void launch_finished() override;

  /// The updates lost at addresses that these stores updated; nothing if they updated none that
  /// another thread wrote too, or if there were too many values to follow.
  std::optional<std::uint64_t> lost(const std::vector<std::uint32_t>& stores) const;
  bool gave_up() const { return gave_up_; }

 private:
  /// An address, since it was last simply overwritten.
  struct Cell {
    std::uint64_t value = 0;
    /// While every value has been `start + depth * step`, as a counter's is, none need be kept.
    std::uint64_t start = 0;
    std::uint32_t step = 0;
    std::uint32_t depth = 0;  ///< The updates in that value's history.
    std::uint32_t updates = 0;
    std::uint32_t era = 0;     ///< Unique to this cell, and new with each overwrite.
    std::uint64_t stores = 0;  ///< Which of `stores_` have updated it.
    std::uint64_t writer = 0;
    const std::byte* memory = nullptr;  ///< For global memory.
    std::uint8_t size = 0;
    bool irregular = false, contended = false;
  };

  /// What a lane's load saw: which value of which cell.
  struct Seen {
    Cell* cell = nullptr;
    std::uint32_t era = 0, depth = 0;
  };

  Cell* find(std::uint64_t address);
  Seen see(const machine::Access& load, unsigned lane, std::uint64_t address);
  std::uint32_t depth_of(const Cell& cell, std::uint64_t value) const;
  void set(Cell& cell, std::uint64_t value, std::uint32_t depth);
  void update(const machine::Access& access, unsigned lane, Cell& cell, std::uint64_t value,
              std::uint32_t depth);
  void close(Cell& cell);
  void load(const machine::Access& access);
  void store(const machine::Access& access);

  const ptx::Program* program_ = nullptr;
  std::vector<std::uint32_t> stores_, loads_;
  RecentLoads<Seen> recent_loads_;
  std::deque<Cell> cells_;
  FlatMap places_;      ///< Of each address in `cells_`, plus one.
  FlatMap old_depths_;  ///< By era and value.
  std::uint32_t eras_ = 0;
  std::map<std::uint64_t, std::uint64_t> lost_;  ///< By the set of stores.
  bool gave_up_ = false;
};

}  // namespace warpbox::check
