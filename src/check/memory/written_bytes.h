// Which bytes of one allocation or variable have been written.
#pragma once

#include <cstdint>
#include <vector>

namespace warpbox::check {

class WrittenBytes {
 public:
  void reset(std::uint64_t size);
  void mark(std::uint64_t offset, std::uint64_t bytes);
  void copy(std::uint64_t to, const WrittenBytes& source, std::uint64_t from, std::uint64_t bytes);
  /// Cheap enough to ask at every access.
  bool complete();
  bool all_written(std::uint64_t offset, std::uint64_t bytes) const;
  bool any_written(std::uint64_t offset, std::uint64_t bytes) const;

 private:
  std::uint64_t word(std::uint64_t index) const;
  void spell_out();

  std::uint64_t size_ = 0;
  std::uint64_t full_words_ = 0;     ///< How many at the start are known to be all ones.
  std::vector<std::uint64_t> bits_;  ///< Empty while no byte, or every byte, has been written.
};

}  // namespace warpbox::check
