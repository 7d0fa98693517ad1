// fails: missing-fence
// The mail arrives before the flag, but nothing keeps the receiver's two reads in order.
__global__ void hand_off(const int* values, volatile int* mailbox, volatile int* ready,
                         int* received, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  if (blockIdx.x == 1) {
    mailbox[i] = values[i];
    __threadfence();
    ready[i] = 1;
  } else {
    while (ready[i] == 0) {
    }
    received[i] = mailbox[i];
  }
}
