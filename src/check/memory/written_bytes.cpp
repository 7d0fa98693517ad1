#include "check/memory/written_bytes.h"

#include "check/bit_range.h"

namespace warpbox::check {
namespace {

constexpr std::uint64_t kOnes = ~std::uint64_t{0};

std::uint64_t words_for(std::uint64_t bytes) { return (bytes + 63) / 64; }

}  // namespace

void WrittenBytes::reset(std::uint64_t size) {
  size_ = size;
  full_words_ = 0;
  bits_.clear();
}

std::uint64_t WrittenBytes::word(std::uint64_t index) const {
  if (!bits_.empty()) return bits_[index];
  return index < full_words_ ? kOnes : 0;
}

void WrittenBytes::spell_out() {
  if (!bits_.empty()) return;
  bits_.assign(words_for(size_), full_words_ != 0 ? kOnes : 0);
  if (size_ % 64 != 0) bits_.back() |= kOnes << size_ % 64;  // Past the end counts as written.
}

bool WrittenBytes::complete() {
  while (full_words_ < bits_.size() && bits_[full_words_] == kOnes) ++full_words_;
  return full_words_ == words_for(size_);
}

void WrittenBytes::mark(std::uint64_t offset, std::uint64_t bytes) {
  if (bytes == size_ && !checkpoint_) {
    bits_ = {};
    full_words_ = words_for(size_);
  }
  if (full_words_ == words_for(size_)) return;
  spell_out();
  const bool journals = checkpoint_ && !checkpoint_->bits;
  for_each_mask(offset, bytes, [&](std::uint64_t index, std::uint64_t mask) {
    if (journals && (mask & ~bits_[index]) != 0) save_word(index);
    bits_[index] |= mask;
  });
}

void WrittenBytes::unmark(std::uint64_t offset, std::uint64_t bytes) {
  spell_out();
  full_words_ = std::min(full_words_, offset / 64);
  for_each_mask(offset, bytes,
                [&](std::uint64_t index, std::uint64_t mask) { bits_[index] &= ~mask; });
}

void WrittenBytes::checkpoint() {
  checkpoint_ = Checkpoint{.full_words = full_words_};
  if (bits_.empty()) checkpoint_->bits.emplace();
}

void WrittenBytes::save_word(std::uint64_t index) {
  if (!checkpoint_ || checkpoint_->bits) return;
  auto& journal = checkpoint_->journal;
  journal.emplace_back(index, bits_[index]);
  if (2 * journal.size() <= bits_.size()) return;
  std::vector<std::uint64_t>& old = checkpoint_->bits.emplace(bits_);
  for (; !journal.empty(); journal.pop_back()) old[journal.back().first] = journal.back().second;
}

void WrittenBytes::roll_back() {
  if (!checkpoint_) return;
  full_words_ = checkpoint_->full_words;
  if (checkpoint_->bits) bits_ = std::move(*checkpoint_->bits);
  for (auto& journal = checkpoint_->journal; !journal.empty(); journal.pop_back()) {
    bits_[journal.back().first] = journal.back().second;
  }
  checkpoint_.reset();
}

void WrittenBytes::drop_checkpoint() { checkpoint_.reset(); }

void WrittenBytes::copy(std::uint64_t to, const WrittenBytes& source, std::uint64_t from,
                        std::uint64_t bytes) {
  if (source.all_written(from, bytes)) return mark(to, bytes);
  // Read it all first: the source may be this very allocation.
  std::vector<bool> written(bytes);
  for (std::uint64_t i = 0; i < bytes; ++i) {
    written[i] = (source.word((from + i) / 64) >> (from + i) % 64 & 1) != 0;
  }
  spell_out();
  full_words_ = std::min(full_words_, to / 64);
  for (std::uint64_t i = 0; i < bytes; ++i) {
    std::uint64_t& target = bits_[(to + i) / 64];
    const std::uint64_t bit = std::uint64_t{1} << (to + i) % 64;
    target = written[i] ? target | bit : target & ~bit;
  }
}

bool WrittenBytes::all_written(std::uint64_t offset, std::uint64_t bytes) const {
  std::uint64_t missing = 0;
  for_each_mask(offset, bytes,
                [&](std::uint64_t index, std::uint64_t mask) { missing |= mask & ~word(index); });
  return missing == 0;
}

bool WrittenBytes::any_written(std::uint64_t offset, std::uint64_t bytes) const {
  std::uint64_t found = 0;
  for_each_mask(offset, bytes,
                [&](std::uint64_t index, std::uint64_t mask) { found |= mask & word(index); });
  return found != 0;
}

}  // namespace warpbox::check
