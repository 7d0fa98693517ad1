// fails: missing-fence
// No read is stale, but without a fence the flag can still overtake the mail.
__global__ void hand_off(const int* values, volatile int* mailbox, volatile int* ready,
                         int* received, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  if (blockIdx.x == 1) {
    mailbox[i] = values[i];
    ready[i] = 1;
  } else {
    while (ready[i] == 0) {
    }
    received[i] = mailbox[i];
  }
}
