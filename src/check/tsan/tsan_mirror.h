// The addresses at which ThreadSanitizer watches GPU memory.
//
// TSan keeps its shadow only for host addresses, so each allocation, and each block's shared
// memory, gets a stand-in range. No data lives there. Mapping the ranges anew makes TSan forget
// every access so far, which is also what bounds its memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

namespace warpbox::check {

class TsanMirror {
 public:
  TsanMirror();
  ~TsanMirror();
  TsanMirror(const TsanMirror&) = delete;
  TsanMirror& operator=(const TsanMirror&) = delete;

  /// The range for the memory with this key, until the next `forget`. Null if it is too large.
  std::byte* range(std::uint64_t key, std::uint64_t bytes);
  void forget();
  /// Changes with each `forget`, and is never 0.
  std::uint32_t generation() const { return generation_; }

 private:
  std::byte* base_;
  std::uint64_t used_ = 0;
  std::uint32_t generation_ = 1;
  std::unordered_map<std::uint64_t, std::byte*> ranges_;
};

}  // namespace warpbox::check
