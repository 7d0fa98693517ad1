// fails: race
// Right by luck on most runs: the flag is atomic, but nothing ties the mail to it.
__global__ void hand_off(const int* values, int* mailbox, int* ready, int* received, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  if (blockIdx.x == 1) {
    mailbox[i] = values[i];
    atomicExch(&ready[i], 1);
  } else {
    while (atomicAdd(&ready[i], 0) == 0) {
    }
    received[i] = mailbox[i];
  }
}
