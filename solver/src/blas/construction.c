/* The Sparse BLAS's construction: a handle collects triplets, and builds a matrix at the end. */
#include "blas/blas_parts.h"

/* Returns the axis's length, and lists where its blocks start if it has any. */
static int measure_axis(QsHandle *handle, int axis, QsBlasAxis given, bool blocked) {
  QsBackend *backend = handle->pool.backend;
  int64_t length = given.sizes ? 0 : (int64_t)given.count * given.size;
  bool negative = given.count < 0 || given.size < 0;
  for (int k = 0; given.sizes && k < given.count; k++) {
    negative = negative || given.sizes[k] < 0;
    length += given.sizes[k];
  }
  if (negative || length > QS_MAX_DIMENSION) {
    qs_fail(backend, QS_BAD_INPUT, "the %s need sizes from 0 up, and at most %d in all",
            axis == 0 ? "rows" : "columns", QS_MAX_DIMENSION);
  }
  int *starts = blocked ? qs_pool_host(&handle->pool, (size_t)given.count + 1, sizeof(int)) : NULL;
  for (int k = 0; starts && k < given.count; k++) {
    starts[k + 1] = starts[k] + (given.sizes ? given.sizes[k] : given.size);
  }
  handle->blocks[axis] = starts ? given.count : 0;
  handle->block_starts[axis] = starts;
  return (int)length;
}

blas_sparse_matrix qs_blas_begin(QsType type, bool blocked, QsBlasAxis rows, QsBlasAxis columns) {
  QsBackend *backend = qs_blas_enter();
  QsHandle *handle = qs_blas_new_handle(backend, type);
  blas_sparse_matrix number = QS_BLAS_FAILED;
  if (handle) {
    handle->shape.rows = measure_axis(handle, 0, rows, blocked);
    handle->shape.columns = measure_axis(handle, 1, columns, blocked);
    number = qs_blas_register(handle);
  }
  qs_blas_leave(backend);
  return number;
}

static void append(QsHandle *handle, int row, int column, QsNumber value) {
  QsBackend *backend = handle->pool.backend;
  const QsType type = handle->shape.type;
  qs_list_append(backend, &handle->rows, &row, sizeof row);
  qs_list_append(backend, &handle->columns, &column, sizeof column);
  void *value_slot = qs_list_extend(backend, &handle->values, 1, qs_type_size(type));
  if (value_slot) {
    qs_set_number(type, value_slot, 0, value);
  }
}

/* Dense blocks reach over the diagonal, so zeros may be given where no entry can be. */
const char *qs_blas_entry_fault(const QsHandle *handle, int64_t row, int64_t column,
                                QsNumber value) {
  if (row < 0 || row >= handle->shape.rows || column < 0 || column >= handle->shape.columns) {
    return "is outside the matrix";
  }
  if (!qs_is_finite(value)) {
    return "is not finite";
  }
  if (row != column && !qs_blas_is_inserted(handle, row, column) && !z_is_zero(value)) {
    return "is outside the declared triangle";
  }
  if (row == column && handle->unit_diagonal &&
      !(value.im == 0 && (value.re == 0 || value.re == 1))) {
    return "is on a unit diagonal";
  }
  return qs_blas_half(handle).kind == blas_hermitian && row == column && !qs_is_nearly_real(value)
             ? "is not real on a Hermitian diagonal"
             : NULL;
}

static void insert_entry(QsHandle *handle, int64_t row, int64_t column, QsNumber value) {
  const char *fault = qs_blas_entry_fault(handle, row, column, value);
  if (fault) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT, "the entry at (%lld, %lld) %s",
            (long long)row + handle->base, (long long)column + handle->base, fault);
  } else if (qs_blas_is_inserted(handle, row, column)) {
    append(handle, (int)row, (int)column, value);
  }
}

/* After a failure, the handle holds what it held before. */
static void undo_on_failure(QsHandle *handle, size_t count) {
  if (handle->pool.backend->status != QS_OK) {
    handle->rows.count = handle->columns.count = handle->values.count = count;
  }
}

/* An axis without indices counts up from the corner. */
static void insert_patch(QsHandle *handle, const QsBlasPatch *patch, const int corner[2]) {
  QsBackend *backend = handle->pool.backend;
  const size_t before = handle->rows.count;
  const bool described =
      patch->values && (corner || (patch->axis[0].indices && patch->axis[1].indices));
  if (patch->counts[0] < 0 || patch->counts[1] < 0 ||
      (patch->counts[0] > 0 && patch->counts[1] > 0 && !described)) {
    qs_fail(backend, QS_BAD_INPUT, "an insertion has a negative count or a NULL array");
    return;
  }
  for (ptrdiff_t a = 0; described && a < patch->counts[0]; a++) {
    for (ptrdiff_t b = 0; b < patch->counts[1] && backend->status == QS_OK; b++) {
      int64_t at[2];
      for (int k = 0; k < 2; k++) {
        const int *steps = patch->axis[k].steps;
        at[k] = corner
                    ? corner[k] + (k == 0 ? a : b)
                    : (int64_t)patch->axis[k].indices[a * steps[0] + b * steps[1]] - handle->base;
      }
      const ptrdiff_t place = a * patch->strides[0] + b * patch->strides[1];
      insert_entry(handle, at[0], at[1], qs_get_number(handle->shape.type, patch->values, place));
    }
  }
  undo_on_failure(handle, before);
  handle->state = backend->status == QS_OK ? blas_open_handle : handle->state;
}

int qs_blas_insert(QsType type, blas_sparse_matrix number, QsBlasPatch patch) {
  QsHandle *handle = qs_blas_enter_handle(number);
  if (handle && qs_blas_expect(handle, type, false)) {
    insert_patch(handle, &patch, NULL);
  }
  return handle ? qs_blas_leave(handle->pool.backend) : QS_BLAS_FAILED;
}

QsBlock qs_blas_block(const QsHandle *handle, int i, int j) {
  const int64_t down = (int64_t)i - handle->base, across = (int64_t)j - handle->base;
  if (down < 0 || down >= handle->blocks[0] || across < 0 || across >= handle->blocks[1]) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT,
            "block (%d, %d) is outside the matrix's %d by %d blocks", i, j, handle->blocks[0],
            handle->blocks[1]);
    return (QsBlock){0};
  }
  const int *rows = handle->block_starts[0] + down, *columns = handle->block_starts[1] + across;
  return (QsBlock){rows[0], columns[0], rows[1] - rows[0], columns[1] - columns[0]};
}

int qs_blas_insert_block(QsType type, blas_sparse_matrix number, QsBlasPatch patch, int i, int j) {
  QsHandle *handle = qs_blas_enter_handle(number);
  if (!handle) {
    return QS_BLAS_FAILED;
  }
  const QsBlock block = qs_blas_block(handle, i, j);
  patch.counts[0] = block.rows;
  patch.counts[1] = block.columns;
  if (qs_blas_expect(handle, type, false)) {
    insert_patch(handle, &patch, (int[]){block.row, block.column});
  }
  return qs_blas_leave(handle->pool.backend);
}

static void build(QsHandle *handle) {
  QsBackend *backend = handle->pool.backend;
  const size_t before = handle->rows.count;
  for (int k = 0; handle->unit_diagonal && k < handle->shape.rows; k++) {
    append(handle, k, k, qs_real(1));
  }
  const QsHalf half = qs_blas_half(handle);
  QsShape shape = handle->shape;
  shape.symmetric = half.kind == blas_symmetric;
  shape.hermitian = half.kind == blas_hermitian;
  shape.triangle = half.kind == blas_triangular ? half.triangle : QS_NO_TRIANGLE;
  handle->matrix =
      qs_matrix_from_triplets(backend, shape, (int64_t)handle->rows.count, handle->rows.items,
                              handle->columns.items, handle->values.items);
  undo_on_failure(handle, before);
  if (handle->matrix) {
    handle->state = blas_valid_handle;
    qs_blas_drop_entries(handle);
  }
}

int qs_blas_end(const QsType *type, blas_sparse_matrix number) {
  QsHandle *handle = qs_blas_enter_handle(number);
  if (handle && qs_blas_expect(handle, type ? *type : handle->shape.type, false)) {
    build(handle);
  }
  return handle ? qs_blas_leave(handle->pool.backend) : QS_BLAS_FAILED;
}

int BLAS_uscr_end(blas_sparse_matrix A) {
  return qs_blas_end(NULL, A);
}
