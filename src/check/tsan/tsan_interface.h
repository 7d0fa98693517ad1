// The calls between warpbox and ThreadSanitizer.
//
// ThreadSanitizer's functions are weak, so they are null unless the program was linked with
// -fsanitize=thread. warpbox itself is not instrumented: TSan sees only what we tell it.
#pragma once

#include <cstdint>

extern "C" {

#define WARPBOX_WEAK __attribute__((weak))
WARPBOX_WEAK void* __tsan_get_current_fiber();
WARPBOX_WEAK void* __tsan_create_fiber(unsigned flags);
WARPBOX_WEAK void __tsan_destroy_fiber(void* fiber);
WARPBOX_WEAK void __tsan_switch_to_fiber(void* fiber, unsigned flags);
WARPBOX_WEAK void __tsan_set_fiber_name(void* fiber, const char* name);
WARPBOX_WEAK void __tsan_acquire(void* address);
WARPBOX_WEAK void __tsan_release(void* address);
WARPBOX_WEAK void __tsan_func_entry(void* pc);
WARPBOX_WEAK void __tsan_func_exit();

#define WARPBOX_TSAN_ACCESSES(bytes, bits)                                               \
  WARPBOX_WEAK void __tsan_read##bytes##_pc(void* address, void* pc);                    \
  WARPBOX_WEAK void __tsan_write##bytes##_pc(void* address, void* pc);                   \
  WARPBOX_WEAK std::uint##bits##_t __tsan_atomic##bits##_load(void* address, int order); \
  WARPBOX_WEAK void __tsan_atomic##bits##_store(void* address, std::uint##bits##_t, int order);
WARPBOX_TSAN_ACCESSES(1, 8)
WARPBOX_TSAN_ACCESSES(2, 16)
WARPBOX_TSAN_ACCESSES(4, 32)
WARPBOX_TSAN_ACCESSES(8, 64)
WARPBOX_WEAK void __tsan_read_range(void* address, std::uintptr_t bytes);
WARPBOX_WEAK void __tsan_write_range(void* address, std::uintptr_t bytes);

WARPBOX_WEAK int __tsan_get_report_data(void* report, const char** description, int* count,
                                        int* stacks, int* accesses, int* places, int* mutexes,
                                        int* threads, int* unique_threads, void** sleep_trace,
                                        std::uintptr_t trace_size);
WARPBOX_WEAK int __tsan_get_report_mop(void* report, std::uintptr_t index, int* thread,
                                       void** address, int* bytes, int* write, int* atomic,
                                       void** trace, std::uintptr_t trace_size);
#undef WARPBOX_TSAN_ACCESSES

using WarpboxAddFrame = void (*)(void* context, const char* function, const char* file, int line,
                                 int column);
/// TSan calls back only into the executable. There, src/runtime/tsan/hooks.cpp defines this table
/// and forwards to whatever the bridge has put in it.
struct WarpboxTsanHooks {
  void (*symbolize)(std::uintptr_t pc, WarpboxAddFrame add_frame, void* context);
  /// Whether the report should stay unprinted.
  bool (*hides)(void* report, bool suppressed);
  /// The last line of the report just printed, given TSan's own.
  const char* (*summarize)(const char* summary);
};
WARPBOX_WEAK extern WarpboxTsanHooks warpbox_tsan_hooks;
#undef WARPBOX_WEAK
}
