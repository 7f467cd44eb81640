/* Triangular inversion on CPU threads. */
#include "dense/kernels.h"

enum { TILE = 32 };

/* sums += left right, for tiles stored by columns. */
QS_WIDE static void add_tile_product(double sums[restrict TILE][TILE], double left[TILE][TILE],
                                     double right[TILE][TILE]) {
  for (int j = 0; j < TILE; j++) {
    for (int k = 0; k < TILE; k++) {
#pragma GCC unroll TILE
      for (int i = 0; i < TILE; i++) {
        sums[j][i] += left[k][i] * right[j][k];
      }
    }
  }
}

#define QS_TEMPLATE "dense/cpu_typed.h"
#include "dense/each_type.h"

QS_REAL_TABLES(QsDenseKernels, qs_cpu_dense_kernels, QS_DENSE_KERNELS)
