// For the few tests that cannot run under scripts/sanitize. Each says why.
#pragma once

namespace warpbox::testing {

#ifdef __SANITIZE_THREAD__
inline constexpr bool kThreadSanitized = true;
#else
inline constexpr bool kThreadSanitized = false;
#endif

/// Whether warpbox itself is built with a sanitizer, which every CUDA program then loads too.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace warpbox::testing
