// A seeded random kernel with no race, and what it must leave in memory.
//
// The kernel is a series of phases between barriers. In each phase a thread owns one global and one
// shared cell, and the cells change hands at each barrier. Cells of different blocks are
// neighbours, so every cache sector is written from several SMs. In one phase each block waits for
// the one before it and takes over its data.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace warpbox::test {

class RandomKernel {
 public:
  static constexpr std::uint32_t kBlocks = 4, kMaxThreads = 96;
  // Offsets in the kernel's one buffer.
  static constexpr std::uint32_t kCells = 0, kMail = 8 * kBlocks * kMaxThreads, kTable = 2 * kMail;
  static constexpr std::uint32_t kCounters = kTable + 256, kFlags = kCounters + 64;
  static constexpr std::uint32_t kBytes = kFlags + 4 * kBlocks;
  using Memory = std::array<std::uint8_t, kBytes>;

  explicit RandomKernel(unsigned seed);

  std::uint32_t threads() const { return threads_; }
  std::string ptx() const;
  Memory input() const { return input_; }
  /// Runs block after block, and within a phase thread after thread, on plain memory.
  Memory expected() const;

 private:
  struct Thread {
    std::uint32_t block, index;
    std::array<std::uint32_t, 4> values;
    std::uint8_t *global, *shared;
    std::uint32_t cell = 0;  ///< Which thread's cells it owns now.
  };

  /// The same code twice: as PTX, and as what it does.
  struct Code {
    std::string ptx;
    std::function<void(Thread&)> run;
  };

  unsigned below(unsigned limit) { return random_() % limit; }
  Code sequence(unsigned depth);
  Code arithmetic();
  Code own_cell();
  Code table_read();
  Code atomic();
  Code choice(unsigned depth);
  Code loop(unsigned depth);
  Code with_cells(const Code& code);
  void add_hand_off();

  std::mt19937 random_;
  std::uint32_t threads_;
  Memory input_{};
  std::vector<Code> phases_;
};

}  // namespace warpbox::test
