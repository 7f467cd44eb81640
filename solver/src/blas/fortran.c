/* The Sparse BLAS for Fortran, over the C routines. It needs no Fortran compiler. */
#include "blas/blas_parts.h"
#include "quadsparse/blas/blas_fortran.h"

static void count_from_one(blas_sparse_matrix made, int *A, int *istat) {
  *A = made;
  *istat = made == QS_BLAS_FAILED ? QS_BLAS_FAILED : BLAS_ussp(made, blas_one_base);
}

#define d_fortran(name) blas_d##name##_
#define s_fortran(name) blas_s##name##_
#define z_fortran(name) blas_z##name##_
#define c_fortran(name) blas_c##name##_
#define FORTRAN(name) TYPED(fortran)(name)

#define QS_TEMPLATE "blas/fortran_typed.h"
#include "dense/each_type.h"

void blas_uscr_end_(const int *A, int *istat) {
  *istat = BLAS_uscr_end(*A);
}

void blas_usds_(const int *A, int *istat) {
  *istat = BLAS_usds(*A);
}

void blas_ussp_(const int *A, const int *pname, int *istat) {
  *istat = BLAS_ussp(*A, *pname);
}

void blas_usgp_(const int *A, const int *pname, int *value) {
  *value = BLAS_usgp(*A, *pname);
}

int qs_blas_check_extents(int one, int other) {
  if (one == other) {
    return 0;
  }
  QsBackend *backend = qs_blas_enter();
  qs_fail(backend, QS_BAD_INPUT, "two arrays that go together have the extents %d and %d", one,
          other);
  return qs_blas_leave(backend);
}

int qs_blas_check_lengths(int A, int trans, int x_length, int y_length) {
  const QsHandle *handle = qs_blas_enter_handle(A);
  if (!handle) {
    return QS_BLAS_FAILED;
  }
  const int rows = trans == blas_no_trans ? handle->shape.rows : handle->shape.columns;
  const int columns = trans == blas_no_trans ? handle->shape.columns : handle->shape.rows;
  if (qs_blas_is_transposition(handle, trans) && (x_length != columns || y_length != rows)) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT,
            "a %d by %d operator cannot take vectors of length %d to ones of length %d", rows,
            columns, x_length, y_length);
  }
  return qs_blas_leave(handle->pool.backend);
}

int qs_blas_check_block(int A, int i, int j, int rows, int columns) {
  const QsHandle *handle = qs_blas_enter_handle(A);
  if (!handle) {
    return QS_BLAS_FAILED;
  }
  const QsBlock block = qs_blas_block(handle, i, j);
  if (block.rows != rows || block.columns != columns) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT, "block (%d, %d) is %d by %d, not %d by %d", i, j,
            block.rows, block.columns, rows, columns);
  }
  return qs_blas_leave(handle->pool.backend);
}
