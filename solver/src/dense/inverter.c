/* Triangular inversion by recursive halving, after Ries, De Marco, Zivieri and Guerrieri (2009),
 * "Triangular matrix inversion on Graphics Processing Unit", SC '09:
 *
 *           | A  0 |   |  inverse(A)                      0      |
 *   inverse |      | = |                                         |
 *           | C  B |   | -inverse(B) C inverse(A)    inverse(B)  |
 *
 * The recursion runs from its leaves up, so that all the blocks of a level form one batch. */
#include "dense/kernels.h"
#include "dense/vectors.h"
#include "quadsparse/dense.h"

struct QsInverter {
  QsPool pool;
  QsDenseShape shape;
  const QsDenseKernels *kernels;
  void *workspace;
  int *zero_pivot;
  QsBuffer staged;
};

QsInverter *qs_inverter_create(QsBackend *backend, QsDenseShape shape) {
  if (shape.order < 0) {
    qs_fail(backend, QS_BAD_INPUT, "a triangle cannot have order %d", shape.order);
  } else if (shape.triangle != QS_LOWER && shape.triangle != QS_UPPER) {
    qs_fail(backend, QS_BAD_INPUT, "an inversion needs a lower or an upper triangle");
  } else if (shape.type != QS_DOUBLE && shape.type != QS_FLOAT) {
    qs_fail(backend, QS_BAD_INPUT, "an inversion takes doubles or floats, not %s",
            qs_is_complex(shape.type) ? "complex numbers" : "an unknown type");
  }
  QsPool pool = {.backend = backend};
  const size_t order = (size_t)shape.order;
  QsInverter *inverter = qs_pool_host(&pool, 1, sizeof *inverter);
  void *workspace = qs_pool_device(&pool, order * order / 4, qs_type_size(shape.type));
  int *zero_pivot = qs_pool_device(&pool, 1, sizeof *zero_pivot);
  if (backend->status != QS_OK) {
    qs_pool_free(&pool);
    return NULL;
  }
  const QsDenseKernels *kernels =
      QS_BY_BACKEND(backend, qs_cpu_dense_kernels, qs_cuda_dense_kernels);
  *inverter = (QsInverter){pool, shape, &kernels[shape.type], workspace, .zero_pivot = zero_pivot};
  return inverter;
}

void qs_inverter_free(QsInverter *inverter) {
  if (inverter) {
    qs_pool_free(&inverter->staged.pool);
    qs_pool_free(&inverter->pool);
  }
}

/* The block from (row, column) on, and its like in each later pair of halves. */
static QsBlocks quadrants(const QsInverter *inverter, QsBlocks matrix, int half, int row,
                          int column) {
  const ptrdiff_t size = (ptrdiff_t)qs_type_size(inverter->shape.type);
  QsBlocks blocks = {(char *)matrix.data + (row + column * matrix.leading) * size, matrix.leading,
                     .stride = 2 * (matrix.leading + 1) * half};
  if (row == column) {
    blocks.triangle = matrix.triangle;
    blocks.unit_diagonal = matrix.unit_diagonal;
  }
  return blocks;
}

/* From the inverses of the diagonal blocks of order `half` to those of twice that. The last block
 * may be short, or may have no partner until a later level. */
static void join_halves(const QsInverter *inverter, QsBlocks matrix, int half) {
  const int order = inverter->shape.order, count = ((order - 1) / half + 1) / 2;
  const int last = qs_least(half, order - (2 * count - 1) * half);
  const int row = matrix.triangle == QS_LOWER ? half : 0, column = half - row;
  QsBlockProducts p = {.count = count,
                       .size = half,
                       .last_rows = row > 0 ? last : half,
                       .last_columns = row > 0 ? half : last};
  const QsBlocks off_diagonal = quadrants(inverter, matrix, half, row, column);
  const QsBlocks work = {inverter->workspace, count > 1 ? half : p.last_rows,
                         .stride = (ptrdiff_t)half * half};
  p.left = off_diagonal;
  p.right = quadrants(inverter, matrix, half, column, column);
  p.result = work;
  p.sign = 1;
  inverter->kernels->multiply_blocks(inverter->pool.backend, &p);
  p.left = quadrants(inverter, matrix, half, row, row);
  p.right = work;
  p.result = off_diagonal;
  p.sign = -1;
  inverter->kernels->multiply_blocks(inverter->pool.backend, &p);
}

QsStatus qs_invert_triangle(QsInverter *inverter, void *matrix, ptrdiff_t leading) {
  QsBackend *backend = inverter->pool.backend;
  const QsDenseShape *shape = &inverter->shape;
  const int order = shape->order;
  if (leading < order) {
    qs_fail(backend, QS_BAD_INPUT, "the leading dimension %td is below the order %d", leading,
            order);
  } else if (!matrix && order > 0) {
    qs_fail(backend, QS_BAD_INPUT, "there is no matrix to invert");
  }
  const QsStaged staged = qs_stage(
      backend, &inverter->staged, (QsVectors){matrix, order, 1, leading}, order, shape->type, true);
  if (backend->status != QS_OK || order == 0) {
    return backend->status;
  }
  const QsDenseTriangle a = {
      {staged.usable.data, staged.usable.spacing, 0, shape->triangle, shape->unit_diagonal},
      order,
      inverter->zero_pivot};
  if (!shape->unit_diagonal) {
    inverter->kernels->find_zero_pivot(backend, &a, order);
  }
  inverter->kernels->invert_base_blocks(backend, &a);
  for (int half = QS_BASE_ORDER; half < order; half *= 2) {
    join_halves(inverter, a.matrix, half);
  }
  /* Asking only now spares a GPU the wait between its kernels. */
  int row = order;
  if (!shape->unit_diagonal) {
    backend->ops->download(backend, &row, a.zero_pivot, sizeof row);
  }
  if (row < order) {
    qs_fail(backend, QS_BAD_PIVOT, "the triangle has a zero on its diagonal, in row %d", row);
  }
  qs_unstage(&staged);
  return backend->status;
}
