#include "runtime/core/host_twins.h"

#include <algorithm>

#include "ptx/program.h"

namespace warpbox::runtime {
namespace {

/// Every launch compares them, so a large array is judged by its start.
constexpr std::size_t kBytesWatched = 64 << 10;

}  // namespace

void HostTwins::add(const Unit* unit, std::string symbol, const void* host, std::size_t bytes) {
  const auto* start = static_cast<const char*>(host);
  twins_.try_emplace(address_of(host),
                     Twin{.unit = unit,
                          .symbol = std::move(symbol),
                          .host = start,
                          .bytes = bytes,
                          .seen = std::string(start, std::min(bytes, kBytesWatched))});
}

void HostTwins::used_in_copy(const void* host) {
  const auto after = twins_.upper_bound(address_of(host));
  if (after == twins_.begin()) return;
  auto& [start, twin] = *std::prev(after);
  twin.holds_own_data |= address_of(host) - start < twin.bytes;
}

void HostTwins::copied_to(const void* host) {
  const auto found = twins_.find(address_of(host));
  if (found != twins_.end()) found->second.seen = found->second.now();
}

std::vector<HostTwins::Twin*> HostTwins::twins_of(const Function& function) {
  const ptx::Program& program = *function.kernel->program;
  std::vector<Twin*> used;
  for (const ptx::LaunchRow& row : program.kernels[function.kernel->index].launch_rows) {
    if (row.value != ptx::LaunchValue::Variable) continue;
    const ptx::Variable& variable = program.variables[row.variable];
    for (auto& [address, twin] : twins_) {
      const bool same = twin.unit->module == function.unit->module &&
                        twin.unit->index == variable.unit && twin.symbol == variable.symbol;
      if (!same || std::ranges::count(used, &twin) != 0) continue;
      twin.name = variable.name;
      used.push_back(&twin);
    }
  }
  return used;
}

std::vector<std::string> HostTwins::take_assigned(const Function& function) {
  const auto [used, is_new] = by_kernel_.try_emplace(function.kernel);
  if (is_new) used->second = twins_of(function);
  std::vector<std::string> names;
  for (Twin* twin : used->second) {
    if (twin->holds_own_data || twin->seen == twin->now()) continue;
    twin->seen = twin->now();
    names.push_back(twin->name);
  }
  return names;
}

}  // namespace warpbox::runtime
