// fails: missing-fence
// No data race is left, but an atomic orders only its own word: the flag can overtake the mail.
__global__ void hand_off(const int* values, int* mailbox, int* ready, int* received, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  if (blockIdx.x == 1) {
    atomicExch(&mailbox[i], values[i]);
    atomicExch(&ready[i], 1);
  } else {
    while (atomicAdd(&ready[i], 0) == 0) {
    }
    received[i] = atomicAdd(&mailbox[i], 0);
  }
}
