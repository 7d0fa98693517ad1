// fails: wrong-result
// Each step is atomic, but many workers can see the last task before one of them claims it.
__global__ void work(const int* ring, unsigned slots, unsigned* head, unsigned count,
                     unsigned* claimed, int* runs) {
  while (atomicAdd(claimed, 0) < count) {
    atomicAdd(claimed, 1);
    atomicAdd(&runs[ring[atomicInc(head, slots - 1)]], 1);
  }
}
