// The sort and the scan on the GPU, by CUB. A call with no workspace gives the size of one.
#include "backend/primitives.h"
#include "solver/backend/loops.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

template <typename Call> static void with_workspace(QsPool *scratch, const char *what, Call call) {
  size_t bytes = 0;
  if (qs_cuda_ok(scratch->backend, call(nullptr, bytes), what)) {
    if (void *workspace = qs_pool_device(scratch, bytes, 1)) {
      qs_cuda_ok(scratch->backend, call(workspace, bytes), what);
    }
  }
}

bool qs_cuda_sort(QsPool *scratch, const QsPairs *pairs, int bits) {
  cub::DoubleBuffer<uint64_t> keys(pairs->keys, pairs->spare_keys);
  cub::DoubleBuffer<int> items(pairs->items, pairs->spare_items);
  with_workspace(scratch, "a sort", [&](void *workspace, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, items, pairs->count, 0, bits,
                                           qs_stream(scratch->backend));
  });
  return keys.Current() != pairs->keys;
}

void qs_cuda_scan(QsPool *scratch, int *numbers, int count) {
  with_workspace(scratch, "a scan", [&](void *workspace, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(workspace, bytes, numbers, numbers, count,
                                         qs_stream(scratch->backend));
  });
}
