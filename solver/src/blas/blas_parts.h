/* The Sparse BLAS routines with the type as an argument. Each returns as the standard's. */
#pragma once

#include "blas/kernels.h"
#include "quadsparse/blas/blas_sparse.h"
#include "rsb/matrix_parts.h"

enum { QS_BLAS_FAILED = -1 };

/* A routine's name in a template's type. */
#define d_blas(name) BLAS_d##name
#define s_blas(name) BLAS_s##name
#define z_blas(name) BLAS_z##name
#define c_blas(name) BLAS_c##name
#define BLAS(name) TYPED(blas)(name)

typedef struct {
  QsPool pool;
  QsShape shape; /* without its structure, which is set from `structure` at the end */
  enum blas_handle_type state;
  enum blas_symmetry_type structure;
  int base, order, hint;
  bool unit_diagonal;
  int blocks[2], *block_starts[2]; /* of rows and of columns; NULL without blocks */
  QsList rows, columns, values;    /* until the end */
  QsMatrix *matrix;                /* from then on */
} QsHandle;

/* What a structure says: its kind, and the triangle that holds the entries. */
typedef struct {
  enum blas_symmetry_type kind;
  QsTriangle triangle;
} QsHalf;

static inline QsHalf qs_blas_half(const QsHandle *handle) {
  static const enum blas_symmetry_type kinds[] = {blas_triangular, blas_symmetric, blas_hermitian};
  const int k = (int)handle->structure - blas_lower_triangular;
  return k < 0 ? (QsHalf){blas_general, QS_NO_TRIANGLE}
               : (QsHalf){kinds[k / 2], k % 2 ? QS_UPPER : QS_LOWER};
}

/* False where the structure or a unit diagonal implies the value. */
static inline bool qs_blas_is_inserted(const QsHandle *handle, int64_t row, int64_t column) {
  return row == column ? !handle->unit_diagonal
                       : qs_blas_half(handle).triangle != (column > row ? QS_LOWER : QS_UPPER);
}

/* Routines take turns. All between these two has the handles and the back end to itself, and
 * records failures there; leaving moves the failure to the thread's message. */
QsBackend *qs_blas_enter(void);
int qs_blas_leave(QsBackend *backend);

/* Leaves after queueing work, and first waits for it unless the back end is the caller's. */
int qs_blas_finish(QsBackend *backend);

/* Enters with a handle's back end. NULL, having left again, if there is no such handle. */
QsHandle *qs_blas_enter_handle(blas_sparse_matrix number);

/* With the default properties and no size. NULL on failure. */
QsHandle *qs_blas_new_handle(QsBackend *backend, QsType type);

/* Gives the handle a number. It is freed instead if anything has failed. */
blas_sparse_matrix qs_blas_register(QsHandle *handle);

/* False, with the failure recorded, unless the handle has this type and is or is not ended. */
bool qs_blas_expect(const QsHandle *handle, QsType type, bool ended);

/* False, with the failure recorded, unless this is a blas_trans_type. */
bool qs_blas_is_transposition(const QsHandle *handle, int transpose);

void qs_blas_drop_entries(QsHandle *handle);
int qs_blas_entry_count(const QsHandle *handle);

/* Why the matrix cannot have this value at these indices from zero, or NULL. */
const char *qs_blas_entry_fault(const QsHandle *handle, int64_t row, int64_t column,
                                QsNumber value);

/* Block (i, j), counted from the handle's base. A failure is recorded if there is none. */
QsBlock qs_blas_block(const QsHandle *handle, int i, int j);

/* An axis has `count` blocks, with the given sizes or all of one size. */
typedef struct {
  int count, size;
  const int *sizes;
} QsBlasAxis;

blas_sparse_matrix qs_blas_begin(QsType type, bool blocked, QsBlasAxis rows, QsBlasAxis columns);

/* Entry (a, b) of a patch has the value values[a strides[0] + b strides[1]]. On each axis its index
 * is indices[a steps[0] + b steps[1]]. */
typedef struct {
  int counts[2];
  const void *values;
  int strides[2];
  struct {
    const int *indices;
    int steps[2];
  } axis[2];
} QsBlasPatch;

int qs_blas_insert(QsType type, blas_sparse_matrix number, QsBlasPatch patch);

/* The patch's counts and indices come from block (i, j). */
int qs_blas_insert_block(QsType type, blas_sparse_matrix number, QsBlasPatch patch, int i, int j);

/* With a NULL type, for a handle of any. */
int qs_blas_end(const QsType *type, blas_sparse_matrix number);

/* Level 2 has one vector and its increment; level 3 has an order and a leading dimension. */
typedef struct {
  const void *data;
  int level, count, order, stride;
} QsBlasDense;

int qs_blas_multiply(QsType type, int transpose, const void *alpha, blas_sparse_matrix number,
                     QsBlasDense x, QsBlasDense y);
int qs_blas_solve(QsType type, int transpose, const void *alpha, blas_sparse_matrix number,
                  QsBlasDense x);

/* Level 1. The scalar is alpha, or the result of a dot product. The base is the standard's name. */
int qs_blas_level_1(QsType type, QsSparseVector work, int count, const void *scalar);
