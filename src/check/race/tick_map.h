// A vector clock that a million threads can afford.
//
// It maps a thread or block number to a tick, as a tree whose nodes are shared between copies.
// Copying takes no time, and joining two clocks only visits the parts in which they differ.
#pragma once

#include <array>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>

namespace warpbox::check {

class TickMap {
 public:
  /// How tall the tree must be for keys below `keys`. Maps that are joined must agree on it.
  static unsigned levels_for(std::uint64_t keys);

  bool empty() const { return !root_; }
  /// Zero for a key that was never raised.
  std::uint32_t at(std::uint32_t key) const;
  /// Whether `first + n` is at `tick` or later for each bit n of `keys`. `first` is a multiple
  /// of 32.
  bool all_reach(std::uint32_t first, std::uint32_t keys, std::uint32_t tick) const;
  bool is_copy_of(const TickMap& other) const { return root_ == other.root_; }
  void raise(std::uint32_t key, std::uint32_t tick, unsigned levels);
  /// Raises every key to its tick in `other`.
  void join(const TickMap& other) {
    if (other.root_ && root_ != other.root_) root_ = joined(root_, other.root_);
  }

 private:
  static constexpr unsigned kBits = 3, kWidth = 1U << kBits;

  struct Node;
  using Link = boost::intrusive_ptr<Node>;
  struct Node {
    std::array<Link, kWidth> children;        ///< Above the lowest level.
    std::array<std::uint32_t, kWidth> ticks;  ///< At the lowest level.
    std::uint32_t users;
    std::uint32_t level;  ///< The lowest is 1.

    friend void intrusive_ptr_add_ref(Node* node) { ++node->users; }
    friend void intrusive_ptr_release(Node* node) {
      if (--node->users == 0) destroy(node);
    }
    static void destroy(Node* node);
  };

  const Node* leaf(std::uint32_t key) const;
  static Link joined(const Link& a, const Link& b);

  Link root_;
};

}  // namespace warpbox::check
