// Finds reads of global and shared memory that nothing has written.
//
// Copies never report: structs have padding, and buffers have unused ends. A copy between device
// buffers carries over which bytes are written. A struct copy inside a kernel marks all of its
// target.
//
// The spare threads at the edge of a tile often compute with whatever is there, and then skip the
// store. So where a value can only matter by being stored, the finding waits for that store.
#pragma once

#include <warpbox/finding.h>

#include <unordered_map>
#include <vector>

#include "machine/fault.h"

namespace warpbox::check {

/// Which bytes of one allocation or variable have been written.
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

class UninitializedChecker : public machine::Observer {
 public:
  machine::Interests interests() const override { return {.accesses = true}; }
  void launch_started(const machine::Launch& launch) override;
  bool watches_loads(const machine::Allocation& allocation) override {
    return !written(allocation).complete();
  }
  void block_started(const machine::WarpId& block, std::uint64_t cycle) override;
  void access(const machine::Access& access) override;

  void host_wrote(const machine::Allocation& allocation, std::uint64_t offset, std::uint64_t bytes);
  void copied(const machine::Allocation& to, std::uint64_t to_offset,
              const machine::Allocation& from, std::uint64_t from_offset, std::uint64_t bytes);
  void freed(const machine::Allocation& allocation);

  /// Those of the last launch, one for each instruction.
  std::vector<Finding> take_findings();

 private:
  /// One instruction's reads of unwritten bytes in one warp, whose lanes have stored nothing from
  /// it.
  struct Suspect {
    machine::Access access;  ///< Its offsets are void.
    std::array<std::uint64_t, machine::kWarpSize> offsets{}, counts{};
  };

  bool matters_only_if_stored(std::uint32_t pc);
  void suspect(const machine::Access& access, unsigned lane);
  void convict(const machine::Access& write);
  void report(const machine::Access& access, unsigned lane, std::uint64_t offset,
              std::uint64_t count);
  WrittenBytes& written(const machine::Allocation& allocation);
  void check_read(const machine::Access& access, const WrittenBytes& written, std::uint64_t start);
  Finding describe(const machine::Access& access, unsigned lane, std::uint64_t offset) const;

  const machine::Launch* launch_ = nullptr;
  std::unordered_map<std::uint32_t, WrittenBytes> global_;  ///< By allocation id.
  std::array<std::pair<std::uint32_t, WrittenBytes*>, 8> recent_{};
  std::vector<std::uint32_t> shared_variables_;              ///< Those that the kernel uses,
  std::vector<std::uint32_t> shared_index_;                  ///< and each one's place among them.
  std::vector<WrittenBytes> shared_;                         ///< By block slot, then by that place.
  std::vector<std::pair<std::uint32_t, Finding>> findings_;  ///< With their instruction.
  std::unordered_map<std::uint32_t, bool> only_stored_;      ///< By instruction.
  std::unordered_map<std::uint32_t, std::vector<Suspect>> suspects_;  ///< By block slot and warp.
};

}  // namespace warpbox::check
