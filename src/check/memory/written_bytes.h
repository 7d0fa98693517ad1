// Which bytes of one allocation or variable have been written.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace warpbox::check {

class WrittenBytes {
 public:
  void reset(std::uint64_t size);
  void mark(std::uint64_t offset, std::uint64_t bytes);
  void unmark(std::uint64_t offset, std::uint64_t bytes);
  void copy(std::uint64_t to, const WrittenBytes& source, std::uint64_t from, std::uint64_t bytes);
  /// Cheap enough to ask at every access.
  bool complete();
  bool all_written(std::uint64_t offset, std::uint64_t bytes) const;
  bool any_written(std::uint64_t offset, std::uint64_t bytes) const;
  bool is_written(std::uint64_t offset) const {
    return (word(offset / 64) >> offset % 64 & 1) != 0;
  }

  /// From a checkpoint on, `mark` keeps what `roll_back` needs. Either of the other two ends that.
  void checkpoint();
  void roll_back();
  void drop_checkpoint();

 private:
  void save_word(std::uint64_t index);
  std::uint64_t word(std::uint64_t index) const;
  void spell_out();

  std::uint64_t size_ = 0;
  std::uint64_t full_words_ = 0;     ///< How many at the start are known to be all ones.
  std::vector<std::uint64_t> bits_;  ///< Empty while no byte, or every byte, has been written.

  struct Checkpoint {
    std::uint64_t full_words = 0;
    /// Old words by index, until there are so many that a copy of all is smaller.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> journal;
    std::optional<std::vector<std::uint64_t>> bits;
  };
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace warpbox::check
