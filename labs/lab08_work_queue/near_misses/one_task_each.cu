// fails: wrong-result
// Right by luck when there are at least as many workers as tasks.
__global__ void work(const int* ring, unsigned slots, unsigned* head, unsigned count,
                     unsigned* claimed, int* runs) {
  if (atomicAdd(claimed, 1) < count) atomicAdd(&runs[ring[atomicInc(head, slots - 1)]], 1);
}
