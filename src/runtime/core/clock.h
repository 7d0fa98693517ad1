// A vector clock: for each stream, a position in it.
//
// Every operation has one, and a program may have thousands of streams. So a clock is a tree whose
// nodes never change, and copies share all that they have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace warpbox::runtime {

struct ClockNode;

class Clock {
 public:
  std::uint64_t at(std::uint32_t stream) const;
  void set(std::uint32_t stream, std::uint64_t position);
  /// Takes the later position for each stream.
  void merge(const Clock& other);
  /// Whether it is behind the other in no stream.
  bool covers(const Clock& other) const;

  using Visit = std::function<void(std::uint32_t stream, std::uint64_t position)>;
  /// Visits the streams in which it is ahead of the other.
  void for_each_ahead_of(const Clock& other, const Visit& visit) const;

 private:
  std::shared_ptr<const ClockNode> root_;
};

}  // namespace warpbox::runtime
