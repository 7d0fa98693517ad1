// fails: race
// The sender's fence does nothing to the receiver's L1.
__global__ void hand_off(const int* values, int* mailbox, int* ready, int* received, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  if (blockIdx.x == 1) {
    mailbox[i] = values[i];
    __threadfence();
    atomicExch(&ready[i], 1);
  } else {
    while (atomicAdd(&ready[i], 0) == 0) {
    }
    received[i] = mailbox[i];
  }
}
