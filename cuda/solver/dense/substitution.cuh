// Inverts the diagonal blocks at the base of the recursion, by forward substitution.
#pragma once

#include "dense/kernels.h"

// A thread block takes a diagonal block. Each column of the inverse is in the registers of a few
// lanes of one warp, which take its rows in turn.
constexpr int COLUMN_LANES = QS_THREADS / QS_BASE_ORDER, LANE_ROWS = QS_BASE_ORDER / COLUMN_LANES;

template <typename T>
__global__ void __launch_bounds__(QS_THREADS) invert_base_block(const QsDenseTriangle a) {
  __shared__ double lower[QS_BASE_ORDER][QS_BASE_ORDER]; // by columns, filled up with the identity
  __shared__ double per_pivot[QS_BASE_ORDER];
  const QsBaseBlock block = qs_base_block(&a, blockIdx.x);
  T *data = static_cast<T *>(a.matrix.data);
#pragma unroll
  for (int r = 0; r < LANE_ROWS; r++) {
    const int i = threadIdx.x % QS_BASE_ORDER, k = threadIdx.x / QS_BASE_ORDER + r * COLUMN_LANES;
    lower[k][i] = qs_base_holds(&block, i, k) ? data[qs_base_place(&block, i, k)] : T(i == k);
  }
  __syncthreads();
  if (threadIdx.x < QS_BASE_ORDER) {
    per_pivot[threadIdx.x] = 1 / lower[threadIdx.x][threadIdx.x];
  }
  __syncthreads();

  const int column = threadIdx.x / COLUMN_LANES, lane = threadIdx.x % COLUMN_LANES;
  double x[LANE_ROWS];
#pragma unroll
  for (int r = 0; r < LANE_ROWS; r++) {
    x[r] = r * COLUMN_LANES + lane == column;
  }
#pragma unroll
  for (int k = 0; k < QS_BASE_ORDER; k++) {
    const int turn = k / COLUMN_LANES, owner = k % COLUMN_LANES;
    const double solved = __shfl_sync(~0U, x[turn] * per_pivot[k], owner, COLUMN_LANES);
#pragma unroll
    for (int r = 0; r < LANE_ROWS; r++) {
      if (r > turn || (r == turn && lane > owner)) {
        x[r] -= lower[k][r * COLUMN_LANES + lane] * solved;
      }
    }
    x[turn] = lane == owner ? solved : x[turn];
  }
#pragma unroll
  for (int r = 0; r < LANE_ROWS; r++) {
    if (qs_base_holds(&block, r * COLUMN_LANES + lane, column)) {
      data[qs_base_place(&block, r * COLUMN_LANES + lane, column)] = T(x[r]);
    }
  }
}
