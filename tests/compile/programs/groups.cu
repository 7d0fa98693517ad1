#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "expect.h"

namespace cg = cooperative_groups;

/// Works for a group of any kind.
__device__ int sum_through_memory(cg::thread_group group, int* slots, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    slots[rank] = value;
    group.sync();
    if (rank < half) value += slots[rank + half];
    group.sync();
  }
  return value;
}

__global__ void within_block() {
  __shared__ int slots[64];
  const cg::thread_block block = cg::this_thread_block();
  const int rank = block.thread_rank();
  const int total = sum_through_memory(block, slots, rank);
  EXPECT(rank != 0 || total == 2016);

  const cg::thread_group eight = cg::tiled_partition(block, 8);
  const int part = sum_through_memory(eight, slots + rank / 8 * 8, 1);
  EXPECT(eight.thread_rank() == rank % 8 && (rank % 8 != 0 || part == 8));

  const auto warp = cg::tiled_partition<32>(block);
  const cg::thread_block_tile<4> four = cg::tiled_partition<4>(warp);
  EXPECT(four.meta_group_rank() == rank % 32 / 4 && four.meta_group_size() == 8);
  EXPECT(cg::reduce(four, rank, cg::greater<int>()) == (rank | 3));
  EXPECT(cg::exclusive_scan(warp, 2.0) == rank % 32 * 2);
  EXPECT(four.shfl_xor(make_float3(rank, 0, -rank), 1).z == -(rank ^ 1));

  const cg::coalesced_group thirds = cg::labeled_partition(warp, rank % 32 % 3);
  EXPECT(thirds.thread_rank() == rank % 32 / 3 && thirds.shfl(rank, 1) % 32 == rank % 32 % 3 + 3);
  EXPECT(cg::reduce(thirds, 1, cg::plus<int>()) == (rank % 32 % 3 == 2 ? 10 : 11));
  EXPECT(thirds.ballot(thirds.thread_rank() == 2) == 4);
  EXPECT(cg::binary_partition(warp, rank % 32 < 5).size() == (rank % 32 < 5 ? 5 : 27));

  int calls = 0;
  cg::invoke_one(
      four, [&](int step) { calls += step; }, 3);
  EXPECT(cg::reduce(warp, calls, cg::plus<int>()) == 24);
}

__device__ int ring[128];

__global__ void across_grid() {
  const cg::grid_group grid = cg::this_grid();
  const int rank = grid.thread_rank();
  int value = rank;
  for (int round = 0; round < 3; round++) {
    ring[rank] = value;
    grid.sync();
    value = ring[(rank + 32) % grid.size()];
    cg::sync(grid);
  }
  EXPECT(grid.is_valid() && value == (rank + 96) % 128);
}

int main() {
  within_block<<<2, dim3(16, 4)>>>();
  cudaLaunchCooperativeKernel((void*)across_grid, 4, 32, nullptr);
  return finish();
}
