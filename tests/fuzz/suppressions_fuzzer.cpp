// Any bytes are either suppressions or a UsageError, and any pattern can be matched.
#include "check/suppressions.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  warpbox::check::Suppressions suppressions({});
  try {
    suppressions.add("fuzz.supp", bytes);
  } catch (const warpbox::UsageError&) {
    return 0;
  }
  const warpbox::Finding race{.kind = "race", .kernel = std::string(bytes.substr(size / 2))};
  if (suppressions.suppress(race) != suppressions.covers(race.kernel)) __builtin_trap();
  return 0;
}
