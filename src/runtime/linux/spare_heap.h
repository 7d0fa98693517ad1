// A second heap, for writing the reports after a crash.
//
// A program that overruns an array from `malloc`, or frees one twice, usually dies inside `malloc`
// or `free`, with the heap broken and its lock held. The next allocation would wait for ever. So
// these functions stand in front of libc's, and pass each call on until the heap is abandoned.
#pragma once

namespace warpbox::runtime {

/// From now on, all threads allocate from fresh memory, and nothing goes back to the old heap.
/// A signal handler may call it, once.
void abandon_heap();

}  // namespace warpbox::runtime
