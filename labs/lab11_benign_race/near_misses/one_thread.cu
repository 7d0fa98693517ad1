// fails: suppression
// One thread does everything, so the rule in one_thread.supp has no race to silence.
__global__ void filter_max(const int* values, int* regions, int* best, int n, int region_count) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  int largest = best[0];
  for (int i = 0; i < n; ++i) largest = max(largest, values[i]);
  best[0] = largest;
}
