// fails: too-slow
// No queue at all, because one thread does everything.
__global__ void two_level_max(const int* values, int* regions, int* best, int n, int region_count) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  int largest = best[0];
  for (int i = 0; i < n; ++i) largest = max(largest, values[i]);
  best[0] = largest;
}
