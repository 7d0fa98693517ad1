// Finds reads of global and shared memory that nothing has written.
//
// Copies never report: structs have padding, and buffers have unused ends. A copy between device
// buffers carries over which bytes are written. A struct copy inside a kernel marks all of its
// target.
//
// The spare threads at the edge of a tile often compute with whatever is there, and then skip the
// store. So where a value can only matter by being stored, the finding waits for that store.
#pragma once

#include <unordered_map>
#include <vector>

#include "check/checker.h"
#include "check/memory/written_bytes.h"

namespace warpbox::check {

class UninitializedChecker : public Checker {
 public:
  void launch_started(const machine::Launch& launch) override;
  bool watches_loads(const machine::Allocation& allocation) override {
    return !written(allocation).complete();
  }
  void block_started(const machine::WarpId& block, std::uint64_t cycle) override;
  void access(const machine::Access& access) override;
  void access_held(const machine::Access& access) override;

  void transferred(const Transfer& transfer) override;
  void freed(const machine::Allocation& allocation) override;

 private:
  /// One instruction's reads of unwritten bytes in one warp, whose lanes have stored nothing from
  /// it.
  struct Suspect {
    machine::Access access;  ///< Its offsets are void.
    std::array<std::uint64_t, machine::kWarpSize> offsets{}, counts{};
  };

  void follow(const machine::Access& access);
  bool matters_only_if_stored(std::uint32_t pc);
  void suspect(const machine::Access& access, unsigned lane);
  void convict(const machine::Access& write);
  void report_read(const machine::Access& access, unsigned lane, std::uint64_t offset,
                   std::uint64_t count);
  WrittenBytes& written(const machine::Allocation& allocation);
  void check_read(const machine::Access& access, const WrittenBytes& written, std::uint64_t start);

  const machine::Launch* launch_ = nullptr;
  std::unordered_map<std::uint32_t, WrittenBytes> global_;  ///< By allocation id.
  std::array<std::pair<std::uint32_t, WrittenBytes*>, 8> recent_{};
  std::vector<std::uint32_t> shared_variables_;          ///< Those that the kernel uses,
  std::vector<std::uint32_t> shared_index_;              ///< and each one's place among them.
  std::vector<WrittenBytes> shared_;                     ///< By block slot, then by that place.
  std::unordered_map<std::uint32_t, bool> only_stored_;  ///< By instruction.
  std::unordered_map<std::uint32_t, std::vector<Suspect>> suspects_;  ///< By block slot and warp.
};

}  // namespace warpbox::check
