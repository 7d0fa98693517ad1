#include "trace/touches/shadow.h"

#include <algorithm>

namespace warpbox::trace {

/// To `count` items, each old one repeated to cover the same bytes as before.
template <class Item>
void Shadow::grow(std::vector<Item>& items, std::size_t count) {
  std::vector<Item> grown(count);
  if (!items.empty()) {
    const int shift = std::countr_zero(count / items.size());
    for (std::size_t i = 0; i < count; ++i) grown[i] = items[i >> shift];
  }
  memory_used_ += (count - items.size()) * sizeof(Item);
  items = std::move(grown);
}

Shadow::Page& Shadow::page_at(std::uint64_t offset) {
  if (pages_.empty()) pages_.resize((size_ + kPageBytes - 1) / kPageBytes);
  std::unique_ptr<Page>& page = pages_[offset / kPageBytes];
  if (page == nullptr) {
    page = std::make_unique<Page>();
    grow(page->cells, ((std::min(size_, kPageBytes) - 1) >> page->shift) + 1);
  }
  return *page;
}

template <class Visit>
void Shadow::for_each_cell(std::uint64_t offset, std::uint32_t bytes, Visit visit) {
  const unsigned shift = std::countr_zero(offset | bytes);
  for (std::uint64_t at = offset; at < offset + bytes;) {
    Page& page = page_at(at);
    if (shift < page.shift) {
      const std::size_t count = page.cells.size() << (page.shift - shift);
      grow(page.cells, count);
      if (!page.stores.empty()) grow(page.stores, count);
      if (!page.atomics.empty()) grow(page.atomics, count);
      page.shift = shift;
    }
    visit(page, at % kPageBytes >> page.shift, at);
    at += std::uint64_t{1} << page.shift;
  }
}

void Shadow::read(std::uint64_t offset, std::uint32_t bytes) {
  for_each_cell(offset, bytes,
                [](Page& page, std::size_t cell, std::uint64_t) { page.cells[cell].read = true; });
}

void Shadow::write(std::uint64_t offset, std::uint32_t bytes, const Write& write, bool atomic,
                   const machine::WarpId& who, const WriteOrder& order) {
  for_each_cell(offset, bytes, [&](Page& page, std::size_t cell, std::uint64_t at) {
    Written& written = page.cells[cell].written;
    const auto follow = [&](const Write& earlier) {
      const Written now = order.after(earlier, who, write.thread);
      if (now <= written) return;
      written = now;
      if (now != Written::Twice) return;
      if (clashes_.size() == kMostClashes && at > clashes_.rbegin()->first) return;
      clashes_[at] = {earlier, write};
      if (clashes_.size() > kMostClashes) clashes_.erase(std::prev(clashes_.end()));
    };
    if (!atomic && page.stores.empty()) grow(page.stores, page.cells.size());
    if (atomic && page.atomics.empty()) grow(page.atomics, page.cells.size());

    if (!page.stores.empty()) follow(page.stores[cell]);
    if (atomic) {
      written = std::max(written, Written::Atomically);
      // No barrier can put another block's atomic in order, so that is the one to remember.
      auto& [last, other] = page.atomics[cell];
      const bool other_is_farther =
          other.time != 0 && !order.same_block(other, write) && order.same_block(last, write);
      if (last.thread != write.thread && !other_is_farther) other = last;
      last = write;
      return;
    }
    if (!page.atomics.empty()) {
      follow(page.atomics[cell].last);
      follow(page.atomics[cell].other);
    }
    page.stores[cell] = write;
  });
}

ElementRun Shadow::element_at(std::uint64_t offset, std::uint64_t bytes) const {
  ElementRun element{.count = 1};
  bool has_gap = false;
  for (std::uint64_t at = offset; at < std::min(offset + bytes, size_);) {
    const Page* page = pages_[at / kPageBytes].get();
    const Cell cell = page != nullptr ? page->cells[at % kPageBytes >> page->shift] : Cell{};
    element.written = std::max(element.written, cell.written);
    element.read |= cell.read;
    has_gap |= cell.written == Written::Never;
    at = (at | ((page != nullptr ? std::uint64_t{1} << page->shift : kPageBytes) - 1)) + 1;
  }
  if (has_gap && element.written == Written::Once) element.written = Written::InPart;
  return element;
}

void Shadow::for_each_run(std::uint64_t element_bytes,
                          const std::function<void(const ElementRun&)>& visit) const {
  ElementRun run;
  for (std::uint64_t offset = 0; offset < size_;) {
    std::size_t used = offset / kPageBytes;
    while (used < pages_.size() && pages_[used] == nullptr) ++used;
    const std::uint64_t gap_end =
        used < pages_.size() ? std::max(used * kPageBytes, offset) : size_ + element_bytes - 1;
    const ElementRun next = gap_end - offset >= element_bytes
                                ? ElementRun{.count = (gap_end - offset) / element_bytes}
                                : element_at(offset, element_bytes);
    offset += next.count * element_bytes;
    if (next.written == run.written && next.read == run.read) {
      run.count += next.count;
      continue;
    }
    if (run.count != 0) visit(run);
    run = next;
  }
  if (run.count != 0) visit(run);
}

}  // namespace warpbox::trace
