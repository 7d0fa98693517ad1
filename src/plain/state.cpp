#include "plain/state.h"

#include <algorithm>

#include "machine/warp/special_registers.h"

namespace warpbox::plain {
namespace {

template <class T>
std::uint64_t bytes_of(const std::vector<T>& items) {
  return items.size() * sizeof(T);
}

}  // namespace

bool fits(const machine::Launch& launch) {
  const std::uint64_t blocks = launch.config.grid.volume();
  const std::uint64_t stack = launch.program->functions[launch.kernel->function].local_bytes;
  return blocks <= kMostThreads / launch.threads_per_block &&
         blocks * (launch.shared_bytes + launch.threads_per_block * stack) <= kMostPrivateBytes;
}

State::State(const Setup& chosen, std::vector<machine::Observer*> listening)
    : setup(chosen),
      observers(std::move(listening)),
      services{.limits = chosen.limits},
      threads_(launch().config.grid.volume() * launch().threads_per_block),
      blocks_(launch().config.grid.volume(),
              {.running = launch().threads_per_block, .live = launch().threads_per_block}),
      shared_(blocks_.size() * launch().shared_bytes, std::byte{machine::kFreshByte}),
      thread_saved_in_(threads_.size()),
      block_saved_in_(blocks_.size()) {
  totals.live = static_cast<std::uint32_t>(threads_.size());
  thread_hashes.resize(threads_.size());

  machine::LaunchContext context{launch()};
  context.constants = setup.program.constants.data();
  fill_launch_rows(context);
  for (const std::uint32_t index : launch().kernel->functions) {
    const ptx::Function& function = program().functions[index];
    scratch[0].grow(std::size_t{function.narrow_rows} * ptx::kNarrowRowBytes);
    scratch[1].grow(std::size_t{function.wide_rows} * ptx::kWideRowBytes);
    scratch[2].grow(std::size_t{function.predicates} * ptx::kPredicateBytes);
  }
}

Threads State::threads_of_block(std::uint32_t block) const {
  const std::uint32_t size = launch().threads_per_block;
  return {.first = block * size, .end = (block + 1) * size};
}

Threads State::warp_mates(ThreadIndex index) const {
  const Threads block = block_mates(index);
  const ThreadIndex first = index - (index - block.first) % kWarpSize;
  return {.first = first, .end = std::min(first + kWarpSize, block.end)};
}

std::vector<ThreadIndex> State::live_among(Threads threads) const {
  std::vector<ThreadIndex> live;
  for (ThreadIndex index = threads.first; index != threads.end; ++index) {
    if (threads_[index].is_live()) live.push_back(index);
  }
  return live;
}

machine::Position State::position(ThreadIndex index, std::uint32_t pc) const {
  const std::uint32_t block = block_of(index), within = index % launch().threads_per_block;
  return {.who = {.block = block,
                  .block_slot = block,
                  .sm = static_cast<std::uint16_t>(block % launch().profile->sms),
                  .warp = static_cast<std::uint16_t>(within / kWarpSize)},
          .lane = within % kWarpSize,
          .pc = pc};
}

Thread& State::edit_thread(ThreadIndex index) {
  Thread& thread = threads_[index];
  thread_hashes[index] = 0;
  if (std::exchange(thread_saved_in_[index], interval_) != interval_) {
    const std::uint64_t bytes = sizeof thread + bytes_of(thread.frames) + bytes_of(thread.stack) +
                                bytes_of(thread.registers) + bytes_of(thread.in_flight);
    saved_threads_.push_back({.index = index, .value = thread, .bytes = bytes});
    journal_bytes_ += bytes;
    work += bytes / 256;
  }
  return thread;
}

Block& State::edit_block(std::uint32_t index) {
  Block& block = blocks_[index];
  if (std::exchange(block_saved_in_[index], interval_) != interval_) {
    std::uint64_t bytes = sizeof block;
    for (const auto& [granule, values] : block.cache) bytes += 64 + bytes_of(values);
    saved_blocks_.push_back({.index = index, .value = block, .bytes = bytes});
    journal_bytes_ += bytes;
    work += bytes / 64;
  }
  return block;
}

void State::write(const Target& target, std::byte* at, std::span<const std::byte> bytes) {
  if (target.allocation != nullptr) {
    setup.memory.before_write(*target.allocation, target.offset, target.offset + bytes.size() - 1);
  }
  if (interval_ != 0) {
    SavedBytes& saved = saved_bytes_.emplace_back(
        SavedBytes{.at = at, .size = static_cast<std::uint8_t>(bytes.size())});
    std::copy_n(at, bytes.size(), saved.data.begin());
    journal_bytes_ += sizeof saved;
  }
  std::uint64_t change = 0, address = target.granule + std::countr_zero(target.bytes);
  for (const std::byte byte : bytes) {
    change ^= mix(address, std::to_integer<unsigned>(*at)) ^
              mix(address, std::to_integer<unsigned>(byte));
    *at++ = byte;
    ++address;
  }
  (target.allocation != nullptr ? totals.global_hash : totals.shared_hash) ^= change;
  if (target.is_mapped()) totals.mapped_hash ^= change;
}

machine::Fault* State::raise(machine::FaultKind kind, ThreadIndex index, std::uint32_t pc) {
  totals.trapped |= machine::ends_launch(kind);
  for (machine::Fault& fault : faults) {
    if (fault.kind != kind || fault.at.pc != pc) continue;
    ++fault.count;
    return nullptr;
  }
  return &faults.emplace_back(machine::Fault{
      .kind = kind, .at = position(index, pc), .cycle = totals.instructions, .count = 1});
}

State::Checkpoint State::checkpoint() {
  ++interval_;
  return {.threads = saved_threads_.size(),
          .blocks = saved_blocks_.size(),
          .bytes = saved_bytes_.size(),
          .faults = faults.size(),
          .output = services.output.size(),
          .errors = services.errors.size(),
          .output_left_out = services.output_left_out,
          .totals = totals};
}

template <class T>
void State::restore(std::vector<Saved<T>>& journal, std::size_t size, std::vector<T>& items) {
  for (; journal.size() > size; journal.pop_back()) {
    items[journal.back().index] = std::move(journal.back().value);
    journal_bytes_ -= journal.back().bytes;
  }
}

void State::roll_back(const Checkpoint& checkpoint) {
  ++interval_;
  for (const Saved<Thread>& saved : std::span(saved_threads_).subspan(checkpoint.threads)) {
    thread_hashes[saved.index] = 0;
  }
  restore(saved_threads_, checkpoint.threads, threads_);
  restore(saved_blocks_, checkpoint.blocks, blocks_);
  for (; saved_bytes_.size() > checkpoint.bytes; saved_bytes_.pop_back()) {
    const SavedBytes& saved = saved_bytes_.back();
    std::copy_n(saved.data.begin(), saved.size, saved.at);
    journal_bytes_ -= sizeof saved;
  }
  faults.resize(checkpoint.faults);
  services.output.resize(checkpoint.output);
  services.errors.resize(checkpoint.errors);
  services.output_left_out = checkpoint.output_left_out;
  totals = checkpoint.totals;
}

}  // namespace warpbox::plain
