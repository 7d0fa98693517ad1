// For every byte of one array: whether it was read, and how it was written.
//
// Pages appear when they are first touched, so a launch pays for what it uses of a huge array. A
// page has a cell for every 16 bytes, and splits its cells when a smaller access comes.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "trace/touches/write_order.h"

namespace warpbox::trace {

class Shadow {
 public:
  struct Clash {
    Write first, second;
  };
  static constexpr std::size_t kMostClashes = 64;

  explicit Shadow(std::uint64_t size = 0) : size_(size) {}

  void read(std::uint64_t offset, std::uint32_t bytes);
  void write(std::uint64_t offset, std::uint32_t bytes, const Write& write, bool atomic,
             const machine::WarpId& who, const WriteOrder& order);

  /// Goes through the whole array, in order.
  void for_each_run(std::uint64_t element_bytes,
                    const std::function<void(const ElementRun&)>& visit) const;
  /// By offset: the lowest cells that are `Written::Twice`.
  const std::map<std::uint64_t, Clash>& clashes() const { return clashes_; }
  bool untouched() const { return pages_.empty(); }
  std::uint64_t memory_used() const { return memory_used_; }

 private:
  static constexpr std::uint64_t kPageBytes = 4096;

  struct Cell {
    Written written = Written::Never;
    bool read = false;
  };
  /// A later plain write by the thread of the last atomic still clashes with the atomics before.
  struct Atomics {
    Write last, other;
  };
  struct Page {
    unsigned shift = 4;  ///< A cell has 1 << shift bytes.
    std::vector<Cell> cells;
    std::vector<Write> stores;     ///< Each cell's last plain write. Empty until there is one,
    std::vector<Atomics> atomics;  ///< and so is this.
  };

  template <class Visit>
  void for_each_cell(std::uint64_t offset, std::uint32_t bytes, Visit visit);
  Page& page_at(std::uint64_t offset);
  template <class Item>
  void grow(std::vector<Item>& items, std::size_t count);
  ElementRun element_at(std::uint64_t offset, std::uint64_t bytes) const;

  std::uint64_t size_, memory_used_ = 0;
  std::vector<std::unique_ptr<Page>> pages_;
  std::map<std::uint64_t, Clash> clashes_;
};

}  // namespace warpbox::trace
