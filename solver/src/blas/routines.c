/* The Sparse BLAS for every scalar type: Duff, Heroux and Pozo (2002), ACM Trans. Math. Softw. */
#include "blas/extensions.h"

static QsSparseVector sparse(QsVectorWork work, const void *x, const int *indices, const void *y,
                             int step, int base) {
  return (QsSparseVector){work, (void *)x, indices, (void *)y, step, .base = base};
}

static QsBlasDense one(const void *data, int increment) {
  return (QsBlasDense){data, 2, 1, blas_colmajor, increment};
}

static QsBlasDense many(int order, int count, const void *data, int leading) {
  return (QsBlasDense){data, 3, count, order, leading};
}

static QsBlasPatch list(int count, const void *values, const int *rows, int row_step,
                        const int *columns, int column_step) {
  return (QsBlasPatch){
      {count, 1}, values, {1, 0}, {{rows, {row_step, 0}}, {columns, {column_step, 0}}}};
}

#define TYPE ((QsType)TYPED(type))

#define QS_TEMPLATE "blas/routines_typed.h"
#include "dense/each_type.h"
