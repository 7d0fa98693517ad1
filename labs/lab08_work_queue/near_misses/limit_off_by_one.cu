// fails: out-of-bounds
// Right until the head reaches the end: the limit is the last value handed out, not their number.
__global__ void work(const int* ring, unsigned slots, unsigned* head, unsigned count,
                     unsigned* claimed, int* runs) {
  while (atomicAdd(claimed, 1) < count) atomicAdd(&runs[ring[atomicInc(head, slots)]], 1);
}
