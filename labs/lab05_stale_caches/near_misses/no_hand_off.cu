// fails: requirement
// The receiver helps itself to the sender's input.
__global__ void hand_off(const int* values, int* mailbox, int* ready, int* received, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  if (blockIdx.x == 1) {
    mailbox[i] = values[i];
    ready[i] = 1;
  } else {
    received[i] = values[i];
  }
}
