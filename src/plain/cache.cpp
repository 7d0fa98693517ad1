#include "plain/cache.h"

#include <algorithm>

namespace warpbox::plain {

unsigned count_old_values(const Cache& cache, const Target& target) {
  const auto found = cache.find(target.granule);
  if (found == cache.end()) return 0;
  return std::ranges::count_if(
      found->second, [&](const OldValue& old) { return (old.bytes & target.bytes) != 0; });
}

void look_back(Cache& cache, const Target& target, unsigned age, Granule& data) {
  const auto found = cache.find(target.granule);
  if (found == cache.end()) return;
  std::vector<OldValue>& values = found->second;
  for (auto old = values.rbegin(); old != values.rend(); ++old) {
    const ByteMask common = old->bytes & target.bytes;
    if (common == 0) continue;
    for (const unsigned byte : machine::EachLane{common}) {
      if (age != 0) {
        data[byte] = old->data[byte];
      } else {
        old->data[byte] = {};
      }
    }
    if (age != 0) {
      --age;
    } else {
      old->bytes &= ~common;
    }
  }
  std::erase_if(values, [](const OldValue& old) { return old.bytes == 0; });
  if (values.empty()) cache.erase(found);
}

}  // namespace warpbox::plain
