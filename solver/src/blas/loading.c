/* A handle from a Matrix Market file, as librsb offers it. */
#include "blas/blas_parts.h"
#include "quadsparse/market.h"

#include <string.h>

/* A square, general file with entries on one side of the diagonal alone is a triangle. */
static enum blas_symmetry_type structure_of(const QsMarket *file) {
  if (file->symmetry == QS_SYMMETRIC || file->symmetry == QS_HERMITIAN) {
    return file->symmetry == QS_SYMMETRIC ? blas_lower_symmetric : blas_lower_hermitian;
  }
  bool below = false, above = false;
  for (int k = 0; file->format == QS_COORDINATE && k < file->count; k++) {
    below = below || file->row_of[k] > file->column_of[k];
    above = above || file->row_of[k] < file->column_of[k];
  }
  if (file->format == QS_ARRAY || file->symmetry == QS_SKEW_SYMMETRIC ||
      file->rows != file->columns || (below && above)) {
    return blas_general;
  }
  return above ? blas_upper_triangular : blas_lower_triangular;
}

static blas_sparse_matrix load(QsPool *scratch, const char *path, QsType type) {
  QsBackend *backend = scratch->backend;
  QsMarket file;
  QsHandle *handle =
      qs_market_read(scratch, path, &file) == QS_OK ? qs_blas_new_handle(backend, type) : NULL;
  if (!handle) {
    return QS_BLAS_FAILED;
  }
  handle->shape.rows = file.rows;
  handle->shape.columns = file.columns;
  handle->structure = structure_of(&file);
  handle->state = blas_valid_handle;
  const QsHalf half = qs_blas_half(handle);
  handle->matrix = qs_matrix_from_market(
      backend, &file, type, half.kind == blas_triangular ? half.triangle : QS_NO_TRIANGLE);
  return qs_blas_register(handle);
}

blas_sparse_matrix rsb_blas_file_mtx_load(const char *filename, char typecode) {
  static const char codes[] = "DSZC"; /* in the order of QsType */
  QsBackend *backend = qs_blas_enter();
  const char *code = typecode ? strchr(codes, typecode) : NULL;
  blas_sparse_matrix number = QS_BLAS_FAILED;
  if (!filename || !code) {
    qs_fail(backend, QS_BAD_INPUT, "loading needs a file's name and the type code S, D, C or Z");
  } else if (backend->status == QS_OK) {
    QsPool scratch = {.backend = backend};
    number = load(&scratch, filename, (QsType)(code - codes));
    qs_pool_free(&scratch);
  }
  return qs_blas_leave(backend) == 0 ? number : blas_invalid_handle;
}
