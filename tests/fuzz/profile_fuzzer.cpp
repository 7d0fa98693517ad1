// Any bytes must give a UsageError, or a profile on which every legal block fits.
#include <warpbox/text.h>

#include <cstdlib>

#include "profile/profile_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpbox;
  try {
    const std::string text = decode_text({reinterpret_cast<const char*>(data), size});
    const Profile profile = parse_profile(text, "fuzz.toml");
    for (const int carveout : {-1, 0, 50, 100}) {
      const Occupancy largest = occupancy(
          profile, {profile.threads_per_block, 16, profile.shared_per_block_optin, carveout});
      if (largest.blocks_per_sm == 0 || largest.l1_bytes < 1024 ||
          largest.l1_bytes > profile.l1_bytes) {
        std::abort();
      }
    }
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
