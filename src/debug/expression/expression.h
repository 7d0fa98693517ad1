// C expressions over what one thread can see. They never change anything.
#pragma once

#include <memory>
#include <span>

#include "compile/twin/debug_info.h"

namespace warpbox::debug {

using compile::DebugInfo;

/// Something that the user typed cannot be done. It is explained, and the run goes on.
struct Refusal : Error {
  using Error::Error;
};

/// One thread in one of its calls, as far as an expression needs it.
class ThreadView {
 public:
  virtual ~ThreadView() = default;

  /// For a variable that has an address. Throws Refusal if this thread cannot see it.
  virtual std::uint64_t address_of(const compile::SourceVariable& variable) const = 0;
  /// Throws Refusal, which says why, unless all the bytes lie in one variable or allocation.
  virtual void read(std::uint64_t address, std::span<std::byte> bytes) const = 0;
  /// How many bytes there are from here to the end of that variable or allocation; 0 outside any.
  virtual std::uint64_t bytes_from(std::uint64_t address) const = 0;
  /// Where a pointer points, as "`d_in` + 16 bytes" or "shared `tile`"; empty if nowhere.
  virtual std::string describe(std::uint64_t address) const = 0;

  Dim3 thread, block, block_dim, grid_dim;
};

/// A value in words, and what an editor needs to unfold it.
struct Shown {
  std::string name;        ///< "x", "[3]" or "pos".
  std::string expression;  ///< Gives this value again.
  std::string value, type;
  std::uint64_t members = 0;  ///< How many fields or elements it has.
  bool is_array = false;
  std::string in_l2;  ///< If the thread's L1 cache makes it see `value`, while L2 has this.
};

/// The bytes that an expression such as `a[i]` stands for.
struct Place {
  std::uint64_t address = 0, bytes = 0;
};

class Expression {
 public:
  /// Parses the text, and finds its names and types as they are at that statement; with none, only
  /// those outside functions. `info` must outlive this. Throws Refusal.
  Expression(std::string_view text, const DebugInfo& info, std::optional<std::uint32_t> statement);

  // These need no thread.
  /// Throws Refusal if it can be neither true nor false, as a struct cannot.
  void check_condition() const;
  /// Throws Refusal if it can never have a `place`, as a sum cannot.
  void check_place() const;

  // These throw Refusal for a bad address, a division by zero, or the wrong kind of value.
  bool is_true(const ThreadView& thread) const;
  Shown show(const ThreadView& thread) const;
  /// Some of its fields or elements.
  std::vector<Shown> members(const ThreadView& thread, std::uint64_t first,
                             std::uint64_t count) const;
  Place place(const ThreadView& thread) const;
  /// What `show` would say if its place held these bytes.
  std::string show_bytes(std::span<const std::byte> bytes, const ThreadView& thread) const;

  /// False if no thread of this block can ever make it true, as for `blockIdx.x == 3 && x > 0` in
  /// block 2. It reads no memory.
  bool may_be_true_in_block(const ThreadView& thread) const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

/// The names that could complete the word at the end of `text`, such as the fields after "p.".
std::vector<std::string> completions(std::string_view text, const DebugInfo& info,
                                     std::optional<std::uint32_t> statement);

}  // namespace warpbox::debug
