// Who last wrote each byte: a thread at a line, or the host.
#pragma once

#include "check/checker.h"
#include "debug/twin/event.h"

namespace warpbox::debug {

struct Writer {
  std::uint64_t site : 24 = 0;    ///< 0 for nobody.
  std::uint64_t thread : 40 = 0;  ///< In the grid.

  bool operator==(const Writer&) const = default;
};

/// For one allocation, or one block's shared memory. A page has one writer until something splits
/// it into words, and those into bytes.
class WriterMap {
 public:
  void set(std::uint64_t offset, std::uint64_t bytes, Writer writer);
  Writer at(std::uint64_t offset) const;
  void add_later_writes(WriterMap&& later);

 private:
  std::vector<std::vector<Writer>> pages_;  ///< Each has 0, 1, 1,024 or 4,096 of them.
};

class WriteHistory {
 public:
  /// Forgets the writes of a launch that has not been `settle`d, as it is about to run again.
  void start_launch(const machine::Launch& launch, std::uint64_t number);
  /// `shared` is the map of the event's block.
  void note(const Event& write, WriterMap* shared);
  void settle();
  void note_copy(const check::ByteRange& to, const Ordering& ordering);
  void forget(const machine::Allocation& allocation);

  Writer writer_of(const machine::Allocation& allocation, std::uint64_t offset) const;
  /// "at scan.cu:12 by thread (3,0,0) of block (0,0,0)", and more if that was not in this launch.
  std::string describe(Writer writer) const;
  bool is_of_this_launch(Writer writer) const { return sites_[writer.site].launch == number_; }

 private:
  struct Site {
    SourceLocation location;
    std::string function;      ///< A kernel, or a call of the host's.
    std::uint64_t launch = 0;  ///< From 1; 0 for the host.
    Dim3 grid, block;
    bool is_atomic = false;
  };
  std::uint32_t add_site(Site site);

  const machine::Launch* launch_ = nullptr;
  std::uint64_t number_ = 0;
  std::vector<Site> sites_{2};
  std::map<const ptx::Instruction*, std::uint32_t> sites_of_launch_;
  std::map<std::uint32_t, WriterMap> before_, during_;  ///< By allocation.
};

}  // namespace warpbox::debug
