/* librsb's extensions read and change a matrix after its construction. They see the entries as they
 * were inserted: in the declared triangle, and without a unit diagonal. */
#include "blas/extensions.h"

#include "rsb/entries.h"

#include <stdlib.h>

/* A routine's hold on a matrix. */
typedef struct {
  QsHandle *handle;
  QsPool scratch;
} Call;

/* False if the routine may do nothing but end. */
static bool begin(Call *call, QsType type, blas_sparse_matrix number, bool has_arrays) {
  *call = (Call){qs_blas_enter_handle(number), {0}};
  if (!call->handle) {
    return false;
  }
  call->scratch.backend = call->handle->pool.backend;
  if (!has_arrays) {
    qs_fail(call->scratch.backend, QS_BAD_INPUT, "an argument is NULL");
  }
  return qs_blas_expect(call->handle, type, true) && has_arrays;
}

static int end(Call *call) {
  qs_pool_free(&call->scratch);
  return call->handle ? qs_blas_finish(call->scratch.backend) : QS_BLAS_FAILED;
}

static bool is_working(const Call *call) {
  return call->scratch.backend->status == QS_OK;
}

/* Between an inserted value and the stored one, which is of the lower triangle; either way. */
static QsNumber mirrored(const QsHandle *handle, QsNumber value) {
  return z_conjugate_if(handle->structure == blas_upper_hermitian, value);
}

/* Of an entry that is counted from the handle's base. */
static int place_of(const QsHandle *handle, int i, int j) {
  const int64_t row = (int64_t)i - handle->base, column = (int64_t)j - handle->base;
  const char *fault = qs_blas_entry_fault(handle, row, column, qs_real(1));
  const int place = fault ? QS_ABSENT : qs_find_place(handle->matrix, (int)row, (int)column);
  if (place == QS_ABSENT) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT, "the entry at (%d, %d) %s", i, j,
            fault ? fault : "is not in the matrix's pattern");
  }
  return place;
}

int qs_blas_get_element(QsType type, blas_sparse_matrix number, int row, int column, void *value) {
  Call call;
  if (begin(&call, type, number, value)) {
    const int place = place_of(call.handle, row, column);
    const size_t size = qs_type_size(type);
    qs_set_number(type, value, 0, qs_real(0));
    if (place != QS_ABSENT) {
      QsBackend *backend = call.scratch.backend;
      backend->ops->download(backend, value, (char *)call.handle->matrix->values + place * size,
                             size);
      qs_set_number(type, value, 0, mirrored(call.handle, qs_get_number(type, value, 0)));
    }
  }
  return end(&call);
}

typedef struct {
  int place, turn;
} Assignment;

static int by_place_and_turn(const void *left, const void *right) {
  const Assignment *a = left, *b = right;
  return a->place != b->place ? a->place - b->place : a->turn - b->turn;
}

/* The last value for an entry wins. */
static void assign(Call *call, const QsTriplets *given) {
  const QsHandle *handle = call->handle;
  const QsType type = handle->shape.type;
  const size_t count = (size_t)given->count;
  Assignment *list = qs_pool_host(&call->scratch, count, sizeof *list);
  int *places = qs_pool_host(&call->scratch, count, sizeof *places), kept = 0;
  void *values = qs_pool_host(&call->scratch, count, qs_type_size(type));
  for (size_t k = 0; k < count && is_working(call); k++) {
    const int i = given->rows[k], j = given->columns[k];
    const int64_t row = (int64_t)i - handle->base, column = (int64_t)j - handle->base;
    list[k] = (Assignment){place_of(handle, i, j), (int)k};
    const char *fault = row == column && handle->unit_diagonal
                            ? "is on a unit diagonal"
                            : qs_blas_entry_fault(handle, row, column,
                                                  qs_get_number(type, given->values, (ptrdiff_t)k));
    if (fault) {
      qs_fail(call->scratch.backend, QS_BAD_INPUT, "the entry at (%d, %d) %s", i, j, fault);
    }
  }
  if (!is_working(call)) {
    return;
  }
  qsort(list, count, sizeof *list, by_place_and_turn);
  for (size_t k = 0; k < count; k++) {
    if (k + 1 == count || list[k + 1].place != list[k].place) {
      qs_set_number(type, values, kept,
                    mirrored(handle, qs_get_number(type, given->values, list[k].turn)));
      places[kept++] = list[k].place;
    }
  }
  qs_store_values(handle->matrix, places, kept, values);
}

int qs_blas_set_elements(QsType type, blas_sparse_matrix number, QsTriplets given) {
  Call call;
  const bool empty = given.count <= 0;
  if (begin(&call, type, number, empty || (given.rows && given.columns && given.values)) &&
      !empty) {
    assign(&call, &given);
  }
  return end(&call);
}

int qs_blas_get_diagonal(QsType type, blas_sparse_matrix number, void *diagonal) {
  Call call;
  if (begin(&call, type, number, diagonal)) {
    qs_matrix_diagonal(call.handle->matrix, diagonal);
  }
  return end(&call);
}

int qs_blas_count_entries(QsType type, blas_sparse_matrix number, int *count) {
  Call call;
  if (begin(&call, type, number, count)) {
    *count = qs_blas_entry_count(call.handle);
  }
  return end(&call);
}

/* Entries by row and column, from zero. */
typedef struct {
  int count, *rows, *columns, *places;
  void *values; /* as they are stored */
} Listing;

/* The inserted entries of rows `first` to `last`. It is empty on failure. */
static Listing list_rows(Call *call, int first, int last, bool with_values) {
  const QsMatrix *matrix = call->handle->matrix;
  size_t room = 0;
  for (int row = first; row <= last; row++) {
    room += (size_t)qs_list_row(matrix, row, NULL, NULL);
  }
  Listing list = {.rows = qs_pool_host(&call->scratch, room, sizeof(int)),
                  .columns = qs_pool_host(&call->scratch, room, sizeof(int)),
                  .places = qs_pool_host(&call->scratch, room, sizeof(int))};
  for (int row = first; row <= last && is_working(call); row++) {
    int *columns = list.columns + list.count, *places = list.places + list.count;
    const int count = qs_list_row(matrix, row, columns, places);
    for (int k = 0; k < count; k++) {
      if (qs_blas_is_inserted(call->handle, row, columns[k])) {
        list.rows[list.count] = row;
        list.columns[list.count] = columns[k];
        list.places[list.count++] = places[k];
      }
    }
  }
  if (with_values) {
    list.values =
        qs_pool_host(&call->scratch, (size_t)list.count, qs_type_size(matrix->shape.type));
    qs_fetch_values(matrix, list.places, list.count, list.values);
  }
  return is_working(call) ? list : (Listing){0};
}

static void get_rows(Call *call, const QsBlasRows *wanted) {
  const QsHandle *handle = call->handle;
  const QsType type = handle->shape.type;
  const int base = handle->base;
  if (wanted->first < base || wanted->last < wanted->first ||
      wanted->last - base >= handle->shape.rows) {
    qs_fail(call->scratch.backend, QS_BAD_INPUT, "%d to %d is no range among the rows %d to %d",
            wanted->first, wanted->last, base, handle->shape.rows - 1 + base);
    return;
  }
  const Listing list =
      list_rows(call, wanted->first - base, wanted->last - base, !wanted->count_only);
  *wanted->count = list.count;
  for (int k = 0; k < list.count && !wanted->count_only; k++) {
    wanted->rows[k] = list.rows[k] + base;
    wanted->columns[k] = list.columns[k] + base;
    qs_set_number(type, wanted->values, k, mirrored(handle, qs_get_number(type, list.values, k)));
  }
}

int qs_blas_get_rows(QsType type, blas_sparse_matrix number, QsBlasRows wanted) {
  Call call;
  const bool has_arrays = wanted.count_only || (wanted.rows && wanted.columns && wanted.values);
  if (begin(&call, type, number, wanted.count && has_arrays)) {
    get_rows(&call, &wanted);
  }
  return end(&call);
}

/* Of the whole matrix, with its mirror image and its unit diagonal. */
static double largest_sum(Call *call, bool by_column) {
  const QsHandle *handle = call->handle;
  const int length = by_column ? handle->shape.columns : handle->shape.rows;
  double *sums = qs_pool_host(&call->scratch, (size_t)length, sizeof *sums), largest = 0;
  const Listing list = list_rows(call, 0, handle->shape.rows - 1, true);
  for (int k = 0; k < list.count; k++) {
    const QsNumber value = qs_get_number(handle->shape.type, list.values, k);
    const int row = list.rows[k], column = list.columns[k];
    sums[by_column ? column : row] += hypot(value.re, value.im);
    if (row != column && qs_is_mirrored(&handle->matrix->shape)) {
      sums[by_column ? row : column] += hypot(value.re, value.im);
    }
  }
  for (int k = 0; sums && k < length; k++) {
    largest = fmax(largest, sums[k] + handle->unit_diagonal);
  }
  return largest;
}

int qs_blas_infinity_norm(QsType type, blas_sparse_matrix number, int transpose, void *norm) {
  Call call;
  if (begin(&call, type, number, norm) && qs_blas_is_transposition(call.handle, transpose)) {
    qs_set_number(type, norm, 0, qs_real(largest_sum(&call, transpose != blas_no_trans)));
  }
  return end(&call);
}

/* op(A) becomes diag(factors) op(A). */
static void scale_rows(Call *call, int transpose, const void *factors) {
  const QsHandle *handle = call->handle;
  const QsType type = handle->shape.type;
  if (qs_is_mirrored(&handle->matrix->shape) || handle->unit_diagonal) {
    qs_fail(call->scratch.backend, QS_BAD_INPUT,
            "with its rows scaled, the matrix would lose its %s",
            handle->unit_diagonal ? "unit diagonal" : "symmetry");
    return;
  }
  const Listing list = list_rows(call, 0, handle->shape.rows - 1, true);
  for (int k = 0; k < list.count; k++) {
    const QsNumber factor =
        qs_get_number(type, factors, transpose == blas_no_trans ? list.rows[k] : list.columns[k]);
    qs_set_number(type, list.values, k,
                  z_mul(z_conjugate_if(transpose == blas_conj_trans, factor),
                        qs_get_number(type, list.values, k)));
    if (!qs_is_finite(qs_get_number(type, list.values, k))) {
      qs_fail(call->scratch.backend, QS_BAD_INPUT, "the entry at (%d, %d) would not be finite",
              list.rows[k] + handle->base, list.columns[k] + handle->base);
    }
  }
  if (is_working(call)) {
    qs_store_values(handle->matrix, list.places, list.count, list.values);
  }
}

int qs_blas_scale_rows(QsType type, blas_sparse_matrix number, int transpose, const void *factors) {
  Call call;
  if (begin(&call, type, number, factors) && qs_blas_is_transposition(call.handle, transpose)) {
    scale_rows(&call, transpose, factors);
  }
  return end(&call);
}
