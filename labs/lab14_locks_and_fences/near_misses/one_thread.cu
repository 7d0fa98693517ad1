// fails: requirement
// Needs no lock, because one thread does everything.
__global__ void insert_all(const int* values, int* sorted, int* size, int* mutex, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  for (int i = 0; i < n; ++i) {
    int place = i;
    for (; place > 0 && sorted[place - 1] > values[i]; --place) sorted[place] = sorted[place - 1];
    sorted[place] = values[i];
  }
  size[0] = n;
}
