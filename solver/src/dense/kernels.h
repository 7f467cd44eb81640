/* The kernels of triangular inversion, with a table for each real type. Sums are doubles for both.
 */
#pragma once

#include "dense/blocks.h"

enum { QS_BASE_ORDER = 64 }; /* of the diagonal blocks that are inverted by substitution */

typedef struct {
  QsBlocks matrix; /* a single block */
  int order;
  int *zero_pivot; /* the row of the first, or `order` */
} QsDenseTriangle;

QS_INLINE int qs_base_count(const QsDenseTriangle *a) {
  return (a->order + QS_BASE_ORDER - 1) / QS_BASE_ORDER;
}

/* A diagonal block as a lower triangle, with entry (i, j) at corner + step (i + j leading). An
 * upper triangle is a lower one when counted from its far corner. */
typedef struct {
  QsBlocks lower;
  ptrdiff_t corner;
  int order, step;
} QsBaseBlock;

QS_INLINE QsBaseBlock qs_base_block(const QsDenseTriangle *a, int index) {
  const bool upper = a->matrix.triangle == QS_UPPER;
  const int first = index * QS_BASE_ORDER, order = qs_least(QS_BASE_ORDER, a->order - first);
  QsBaseBlock block = {a->matrix, (upper ? first + order - 1 : first) * (a->matrix.leading + 1),
                       order, upper ? -1 : 1};
  block.lower.triangle = QS_LOWER;
  return block;
}

QS_INLINE bool qs_base_holds(const QsBaseBlock *block, int i, int j) {
  return qs_is_stored(&block->lower, block->order, block->order, i, j);
}

QS_INLINE ptrdiff_t qs_base_place(const QsBaseBlock *block, int i, int j) {
  return block->corner + block->step * (i + j * block->lower.leading);
}

/* The first zero pivot has the most rows from it to the end. */
QS_INLINE double d_find_zero_pivot_term(const QsDenseTriangle *a, int row) {
  return ((const double *)a->matrix.data)[row * (a->matrix.leading + 1)] == 0 ? a->order - row : 0;
}

QS_INLINE double s_find_zero_pivot_term(const QsDenseTriangle *a, int row) {
  return ((const float *)a->matrix.data)[row * (a->matrix.leading + 1)] == 0 ? a->order - row : 0;
}

QS_INLINE void note_zero_pivot(const QsDenseTriangle *a, double rows_to_end) {
  *a->zero_pivot = a->order - (int)rows_to_end;
}

#define QS_DENSE_KERNELS(ROW, T)                                                                   \
  ROW(REDUCE, T##find_zero_pivot, ("find_zero_pivot"), QsDenseTriangle, double, 0,                 \
      note_zero_pivot)                                                                             \
  ROW(CUSTOM, T##invert_base_blocks, ("invert_base_blocks"), QsDenseTriangle)                      \
  ROW(CUSTOM, T##multiply_blocks, ("multiply_blocks"), QsBlockProducts)

typedef struct {
  QS_DENSE_KERNELS(QS_ROW_MEMBER, )
} QsDenseKernels;

extern const QsDenseKernels qs_cpu_dense_kernels[], qs_cuda_dense_kernels[];
