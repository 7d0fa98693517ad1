// Which threads of one launch read and wrote which elements of its arrays.
//
// A thread's number is its block's linear index times the size of a block, plus its own linear
// index. Offsets count bytes from an array's first element. An access outside every array is a
// finding, and is not listed here.
#pragma once

#include <warpbox/basics.h>
#include <warpbox/kinds.h>

#include <optional>
#include <vector>

namespace warpbox {

/// What a launch did to an element. Where several are true, the last one counts.
enum class Written : std::uint8_t {
  Unused,  ///< Never, and no loss: it pads a pitched row, or is shared memory that nobody read.
  Never,
  InPart,      ///< Some of its bytes, as for one member of a struct.
  Once,        ///< Each byte by one thread, however often.
  InTurn,      ///< By several threads, with a barrier or a __syncwarp between them.
  Atomically,  ///< Also if barriers keep plain writes apart from those atomics.
  Fenced,      ///< By several threads, which fences may have put in order. The race checker knows.
  Twice,       ///< By several threads, not all atomically, with nothing between them.
};
inline constexpr std::size_t kKindsOfWritten = 8;

/// Neighbouring elements that fared alike.
struct ElementRun {
  std::uint64_t count = 0;
  Written written = Written::Never;
  bool read = false;

  bool operator==(const ElementRun&) const = default;
};

/// An array from its first element on. The runs stop early if there would be too many.
struct ArrayPicture {
  std::vector<ElementRun> runs;
  std::vector<std::uint64_t> blocks;  ///< Those whose copy of a shared array looks so, in order.
};

/// The loads, the stores or the atomics of one size on one line.
struct TouchSite {
  SourceLocation location;
  AccessKind kind = AccessKind::Read;
  std::uint32_t bytes = 0;

  bool operator==(const TouchSite&) const = default;
};

/// An access and its repetitions. With the steps {32, 1, 4} and {8, 32, 1024}, it stands for thread
/// `thread + i + 32 * j` at `offset + 4 * i + 1024 * j`, for all i below 32 and j below 8.
struct TouchPattern {
  struct Step {
    std::uint32_t count = 0, threads = 0;
    std::int64_t bytes = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0.
    auto operator<=>(const Step&) const = default;
  };

  std::uint32_t site = 0;  ///< An index into ArrayTouches::sites.
  std::uint32_t thread = 0;
  std::uint64_t offset = 0;
  std::vector<Step> steps;
};

struct ElementPlace {
  std::uint64_t block = 0;  ///< 0 in global memory.
  std::uint64_t element = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0.
  auto operator<=>(const ElementPlace&) const = default;
};

/// Two of the writes to an element that is `Written::Twice`.
struct DoubleWrite {
  struct Writer {
    std::uint32_t site = 0, thread = 0;
  };

  ElementPlace place;
  Writer first, second;
};

struct ArrayTouches {
  std::string name;
  bool shared = false;  ///< Then each block has a copy, and the counts are sums over the blocks.
  std::uint64_t elements = 0, element_bytes = 0;
  bool element_is_guessed = false;  ///< From the accesses, as the type's size is unknown.
  bool is_scalar = false;
  std::int64_t first_index = 0;  ///< Negative if the kernel's pointer is past the start.
  std::vector<std::uint64_t> inner_dimensions;  ///< {33} for `tile[32][33]`.
  std::uint64_t pitch = 0;                      ///< In elements; 0 if it has none.

  /// False if that took too much memory. Then nothing below is filled in.
  bool counted = true;
  std::vector<std::uint64_t> counts = std::vector<std::uint64_t>(kKindsOfWritten);  ///< By Written.
  std::uint64_t elements_read = 0;
  std::optional<ElementPlace> first_unwritten;
  std::vector<DoubleWrite> double_writes;  ///< The first few, by place.
  std::vector<ArrayPicture> pictures;      ///< A shared array may have none for some blocks.

  std::vector<TouchSite> sites;
  std::vector<TouchPattern> patterns;  ///< By thread.
  /// The patterns hold every access of the threads below this number, and some of the others'.
  std::uint64_t complete_threads = 0;
};

struct Touches {
  std::vector<ArrayTouches> arrays;  ///< Parameters first, in their order.
  std::uint64_t arrays_left_out = 0;
  bool finished = true;  ///< False if the launch was cut short.
};

}  // namespace warpbox
