// Batched products with a triangular factor. A thread block takes one tile of a result, and streams
// slabs of both factors through a ring of stages in shared memory.
#pragma once

#include "dense/kernels.h"
#include "solver/dense/warp_product.cuh"

#include <cuda_pipeline_primitives.h>

constexpr int SLAB = 16; // inner indices

// A tile of Width by Width, shared by two rows of WarpsAcross warps.
template <typename Entry, int Width, int WarpsAcross, int Stages> struct ProductShape {
  using T = Entry;
  static constexpr int WIDTH = Width, STAGES = Stages, THREADS = 2 * WarpsAcross * QS_WARP;
  static constexpr int WARP_ROWS = Width / 2, WARP_COLUMNS = Width / WarpsAcross;
  // By columns. The padding spreads a fragment over all banks.
  struct Stage {
    T left[SLAB][Width + 4], right[Width][SLAB + 4];
  };
  static constexpr int SHARED_BYTES = Stages * sizeof(Stage);
};

// Starts to copy the Rows by Columns entries from (row, column) of a block of `rows` by `columns`.
template <int Threads, int Rows, int Columns, typename T, int Pitch>
__device__ __forceinline__ void load_slab(T (*to)[Pitch], const QsBlocks &a, int block, int rows,
                                          int columns, int row, int column) {
  constexpr int STEP = Threads / Rows;
  static_assert(Threads % Rows == 0 && Columns % STEP == 0);
  const int i = threadIdx.x % Rows, j = threadIdx.x / Rows;
  const int bottom = row + Rows - 1, right = column + Columns - 1;
  const T *from =
      static_cast<const T *>(a.data) + block * a.stride + (row + i) + (column + j) * a.leading;
  if (qs_is_stored(&a, rows, columns, bottom, column) &&
      qs_is_stored(&a, rows, columns, row, right)) {
#pragma unroll
    for (int c = 0; c < Columns; c += STEP) {
      __pipeline_memcpy_async(&to[j + c][i], from + c * a.leading, sizeof(T));
    }
    return;
  }
#pragma unroll 4
  for (int c = 0; c < Columns; c += STEP) {
    if (qs_is_stored(&a, rows, columns, row + i, column + j + c)) {
      __pipeline_memcpy_async(&to[j + c][i], from + c * a.leading, sizeof(T));
    } else {
      to[j + c][i] = T(qs_implied_entry(&a, row + i, column + j + c));
    }
  }
}

template <typename Shape>
__global__ void __launch_bounds__(Shape::THREADS) multiply_tile(const QsBlockProducts p) {
  using T = typename Shape::T;
  constexpr int WIDTH = Shape::WIDTH, STAGES = Shape::STAGES, THREADS = Shape::THREADS;
  extern __shared__ double ring[];
  auto *stages = reinterpret_cast<typename Shape::Stage *>(ring);
  const QsProductTile t = qs_product_tile(&p, WIDTH, blockIdx.x);
  const int slabs = (t.last - t.first + SLAB - 1) / SLAB, warp = threadIdx.x / QS_WARP;
  if (slabs == 0) {
    return;
  }
  const int top = warp % 2 * Shape::WARP_ROWS, left = warp / 2 * Shape::WARP_COLUMNS;
  WarpProduct<Shape::WARP_ROWS, Shape::WARP_COLUMNS> product;
  const auto load = [&](int slab) {
    if (slab < slabs) {
      auto &to = stages[slab % STAGES];
      const int k = t.first + slab * SLAB;
      load_slab<THREADS, WIDTH, SLAB>(to.left, p.left, t.block, t.rows, t.last, t.row, k);
      load_slab<THREADS, SLAB, WIDTH>(to.right, p.right, t.block, t.last, t.columns, k, t.column);
    }
    __pipeline_commit();
  };
  // Where two warps share a tensor core, one multiplies while the other loads.
  const bool loads_last = THREADS > 4 * QS_WARP && warp >= 4;
  // Each round commits one group of copies, if only an empty one. Past the barrier this slab has
  // arrived, and all warps are done with the one before, whose stage is then filled again.
#pragma unroll 1
  for (int slab = 1 - STAGES; slab < slabs; slab++) {
    __pipeline_wait_prior(STAGES - 2);
    __syncthreads();
    if (!loads_last) {
      load(slab + STAGES - 1);
    }
    if (slab >= 0) {
      product.add(stages[slab % STAGES].left, top, stages[slab % STAGES].right + left);
    }
    if (loads_last) {
      load(slab + STAGES - 1);
    }
  }
  T *result = static_cast<T *>(p.result.data) + t.block * p.result.stride;
  product.for_each([&](int row, int column, double sum) {
    const int i = t.row + top + row, j = t.column + left + column;
    if (i < t.rows && j < t.columns) {
      result[i + j * p.result.leading] = T(p.sign * sum);
    }
  });
}
