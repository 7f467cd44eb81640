/* The rules of the Matrix Market format, its writer, and the ways to and from a matrix. */
#include "market/market_parts.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *const qs_market_formats[] = {"coordinate", "array", NULL};
const char *const qs_market_fields[] = {"real", "integer", "complex", "pattern", NULL};
const char *const qs_market_symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                            NULL};

const char *qs_market_conflict(const QsMarket *m) {
  if ((unsigned)m->format > QS_ARRAY || (unsigned)m->field > QS_PATTERN ||
      (unsigned)m->symmetry > QS_HERMITIAN) {
    return "the format, field or symmetry is unknown";
  }
  if (m->field == QS_PATTERN && (m->format == QS_ARRAY || m->symmetry == QS_SKEW_SYMMETRIC)) {
    return "a pattern is neither an array nor skew-symmetric";
  }
  if (m->rows < 0 || m->columns < 0 || m->count < 0) {
    return "a size is negative";
  }
  return m->symmetry != QS_GENERAL && m->rows != m->columns ? "a matrix with a symmetry is square"
                                                            : NULL;
}

int64_t qs_market_array_count(const QsMarket *m) {
  const int64_t rows = m->rows;
  if (m->symmetry == QS_GENERAL) {
    return rows * m->columns;
  }
  return rows * (m->symmetry == QS_SKEW_SYMMETRIC ? rows - 1 : rows + 1) / 2;
}

void qs_market_allocate(QsPool *pool, QsMarket *m) {
  m->row_of = qs_pool_host(pool, (size_t)m->count, sizeof(int));
  m->column_of = qs_pool_host(pool, (size_t)m->count, sizeof(int));
  m->values = qs_pool_host(pool, (size_t)m->count, qs_type_size(qs_market_type(m)));
}

locale_t qs_enter_c_locale(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void qs_leave_c_locale(locale_t before) {
  const locale_t own = uselocale(before);
  if (own != before) {
    freelocale(own);
  }
}

/* Why the reader would refuse an entry, or NULL. */
static const char *entry_fault(const QsMarket *m, int k) {
  const QsNumber value =
      m->field == QS_PATTERN ? qs_real(1) : qs_get_number(qs_market_type(m), m->values, k);
  if (m->format == QS_COORDINATE) {
    const int row = m->row_of[k], column = m->column_of[k];
    if (row < 0 || row >= m->rows || column < 0 || column >= m->columns) {
      return "is outside the matrix";
    }
    const bool strictly = m->symmetry == QS_SKEW_SYMMETRIC && !z_is_zero(value);
    if (m->symmetry != QS_GENERAL && column > row - strictly) {
      return "is outside the lower triangle";
    }
  }
  if (!qs_is_finite(value)) {
    return "is not finite";
  }
  return m->field == QS_INTEGERS && value.re != floor(value.re) ? "is not an integer" : NULL;
}

static void check_contents(QsBackend *backend, const QsMarket *m) {
  if (qs_market_conflict(m)) {
    qs_fail(backend, QS_BAD_INPUT, "%s", qs_market_conflict(m));
  } else if (m->format == QS_ARRAY && m->count != qs_market_array_count(m)) {
    qs_fail(backend, QS_BAD_INPUT, "the array needs %lld values, not %d",
            (long long)qs_market_array_count(m), m->count);
  }
  for (int k = 0; k < m->count && backend->status == QS_OK; k++) {
    if (entry_fault(m, k)) {
      qs_fail(backend, QS_BAD_INPUT, "entry %d %s", k, entry_fault(m, k));
    }
  }
}

static void write_contents(FILE *file, const QsMarket *m) {
  fprintf(file, "%%%%MatrixMarket matrix %s %s %s\n%d %d", qs_market_formats[m->format],
          qs_market_fields[m->field], qs_market_symmetries[m->symmetry], m->rows, m->columns);
  if (m->format == QS_COORDINATE) {
    fprintf(file, " %d", m->count);
  }
  for (size_t k = 0; k < (size_t)m->count && !ferror(file); k++) {
    fputc('\n', file);
    if (m->format == QS_COORDINATE) {
      fprintf(file, "%d %d%s", m->row_of[k] + 1, m->column_of[k] + 1,
              m->field == QS_PATTERN ? "" : " ");
    }
    if (m->field == QS_COMPLEX_NUMBERS) {
      fprintf(file, "%.17g %.17g", m->values[2 * k], m->values[2 * k + 1]);
    } else if (m->field != QS_PATTERN) {
      fprintf(file, m->field == QS_INTEGERS ? "%.0f" : "%.17g", m->values[k]);
    }
  }
  fputc('\n', file);
}

QsStatus qs_market_write(QsBackend *backend, const char *path, const QsMarket *market) {
  check_contents(backend, market);
  if (backend->status != QS_OK) {
    return backend->status;
  }
  FILE *file = fopen(path, "w");
  bool failed = !file;
  if (file) {
    const locale_t before = qs_enter_c_locale();
    write_contents(file, market);
    qs_leave_c_locale(before);
    failed = ferror(file);
    failed = fclose(file) != 0 || failed;
  }
  if (failed) {
    qs_fail(backend, QS_WRITE_FAILED, "cannot write the file: %s", strerror(errno));
  }
  return backend->status;
}

/* The triplets in another type, without an array's zeros and with a skew matrix's upper half. */
static QsTriplets convert(QsPool *pool, const QsMarket *m, QsType type) {
  const bool skew = m->symmetry == QS_SKEW_SYMMETRIC;
  const size_t limit = (size_t)m->count * (skew ? 2 : 1);
  int *rows = qs_pool_host(pool, limit, sizeof *rows);
  int *columns = qs_pool_host(pool, limit, sizeof *columns);
  void *values = qs_pool_host(pool, limit, qs_type_size(type));
  int64_t count = 0;
  for (int k = 0; values && k < m->count; k++) {
    const QsNumber value = qs_get_number(qs_market_type(m), m->values, k);
    const int copies = m->format == QS_ARRAY && z_is_zero(value) ? 0 : 1 + skew;
    for (int upper = 0; upper < copies; upper++) {
      rows[count] = upper ? m->column_of[k] : m->row_of[k];
      columns[count] = upper ? m->row_of[k] : m->column_of[k];
      qs_set_number(type, values, count++, upper ? z_subtract(qs_real(0), value) : value);
    }
  }
  return (QsTriplets){count, rows, columns, values};
}

QsMatrix *qs_matrix_from_market(QsBackend *backend, const QsMarket *m, QsType type,
                                QsTriangle triangle) {
  if (qs_market_conflict(m)) {
    qs_fail(backend, QS_BAD_INPUT, "%s", qs_market_conflict(m));
  } else if (m->field == QS_COMPLEX_NUMBERS && !qs_is_complex(type)) {
    qs_fail(backend, QS_BAD_INPUT, "complex values do not fit a real matrix");
  }
  const QsShape shape = {.rows = m->rows,
                         .columns = m->columns,
                         .type = type,
                         .symmetric = m->symmetry == QS_SYMMETRIC,
                         .hermitian = m->symmetry == QS_HERMITIAN,
                         .triangle = triangle};
  QsPool scratch = {.backend = backend};
  QsTriplets t = {m->count, m->row_of, m->column_of, m->values};
  if (type != qs_market_type(m) || m->format == QS_ARRAY || m->symmetry == QS_SKEW_SYMMETRIC) {
    t = convert(&scratch, m, type);
  }
  QsMatrix *matrix = qs_matrix_from_triplets(backend, shape, t.count, t.rows, t.columns, t.values);
  qs_pool_free(&scratch);
  return matrix;
}

QsStatus qs_market_from_matrix(QsPool *pool, const QsMatrix *matrix, QsMarket *m) {
  const QsShape *shape = &matrix->shape;
  const bool complex_type = qs_is_complex(shape->type);
  if (matrix->entries > INT_MAX) {
    qs_fail(pool->backend, QS_BAD_INPUT, "at most %d entries can be listed", INT_MAX);
  }
  *m = (QsMarket){.field = complex_type ? QS_COMPLEX_NUMBERS : QS_REALS,
                  .symmetry = shape->hermitian && complex_type ? QS_HERMITIAN
                              : qs_is_mirrored(shape)          ? QS_SYMMETRIC
                                                               : QS_GENERAL,
                  .rows = shape->rows,
                  .columns = shape->columns,
                  .count = (int)matrix->entries};
  qs_market_allocate(pool, m);
  QsPool scratch = {.backend = pool->backend};
  void *values = qs_pool_host(&scratch, (size_t)m->count, qs_type_size(shape->type));
  if (values && qs_matrix_triplets(matrix, m->row_of, m->column_of, values) == QS_OK) {
    for (int k = 0; k < m->count; k++) {
      qs_set_number(qs_market_type(m), m->values, k, qs_get_number(shape->type, values, k));
    }
  }
  qs_pool_free(&scratch);
  return pool->backend->status;
}
