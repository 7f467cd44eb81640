/* The Sparse BLAS's three levels, in the terms of the rest of the library. */
#include "blas/blas_parts.h"

/* The caller's vectors of this length. A negative increment runs from the far end. */
static QsVectors describe(const QsHandle *handle, QsBlasDense given, int length) {
  QsBackend *backend = handle->pool.backend;
  QsVectors vectors = {(void *)given.data, given.count, given.stride, 1};
  const bool by_row = given.order == blas_rowmajor;
  if (given.level == 2) {
    if (given.stride == 0) {
      qs_fail(backend, QS_BAD_INPUT, "an increment is 0");
    } else if (given.stride < 0 && given.data && length > 0) {
      const ptrdiff_t size = (ptrdiff_t)qs_type_size(handle->shape.type);
      vectors.data = (char *)vectors.data - (length - 1) * vectors.step * size;
    }
  } else if (!by_row && given.order != blas_colmajor) {
    qs_fail(backend, QS_BAD_INPUT, "%d is neither blas_rowmajor nor blas_colmajor", given.order);
  } else if (given.count < 0 || given.stride < (by_row ? given.count : length)) {
    qs_fail(backend, QS_BAD_INPUT, "a dense %d by %d matrix cannot have the leading dimension %d",
            length, given.count, given.stride);
  } else if (!by_row) {
    vectors.step = 1;
    vectors.spacing = given.stride;
  }
  return vectors;
}

bool qs_blas_is_transposition(const QsHandle *handle, int transpose) {
  if (transpose < blas_no_trans || transpose > blas_conj_trans) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT, "%d is not a blas_trans_type", transpose);
  }
  return handle->pool.backend->status == QS_OK;
}

static bool check_call(const QsHandle *handle, QsType type, int transpose, const void *alpha) {
  if (qs_blas_is_transposition(handle, transpose) && !alpha) {
    qs_fail(handle->pool.backend, QS_BAD_INPUT, "alpha is NULL");
  }
  return qs_blas_expect(handle, type, true);
}

int qs_blas_multiply(QsType type, int transpose, const void *alpha, blas_sparse_matrix number,
                     QsBlasDense x, QsBlasDense y) {
  const QsHandle *handle = qs_blas_enter_handle(number);
  if (handle && check_call(handle, type, transpose, alpha)) {
    const bool plain = transpose == blas_no_trans;
    const int rows = handle->shape.rows, columns = handle->shape.columns;
    const QsVectors from = describe(handle, x, plain ? columns : rows);
    const QsVectors to = describe(handle, y, plain ? rows : columns);
    qs_multiply(handle->matrix, (QsOperation)(transpose - blas_no_trans),
                qs_get_number(type, alpha, 0), from, qs_real(1), to);
  }
  return handle ? qs_blas_finish(handle->pool.backend) : QS_BLAS_FAILED;
}

int qs_blas_solve(QsType type, int transpose, const void *alpha, blas_sparse_matrix number,
                  QsBlasDense x) {
  const QsHandle *handle = qs_blas_enter_handle(number);
  if (handle && check_call(handle, type, transpose, alpha)) {
    const QsVectors both = describe(handle, x, handle->shape.rows);
    qs_solve_triangle(handle->matrix, (QsOperation)(transpose - blas_no_trans),
                      qs_get_number(type, alpha, 0), both, both);
  }
  return handle ? qs_blas_finish(handle->pool.backend) : QS_BLAS_FAILED;
}

static bool is_dot(const QsSparseVector *v) {
  return v->work == QS_DOT || v->work == QS_CONJUGATE_DOT;
}

/* Indices in device memory are taken on trust. */
static void check_level_1(QsBackend *backend, const QsSparseVector *v, int count) {
  if (count > 0 && !(v->x && v->indices && v->y)) {
    qs_fail(backend, QS_BAD_INPUT, "an array is NULL");
    return;
  }
  if (v->work == QS_NO_VECTOR_WORK || (v->base != 0 && v->base != 1)) {
    qs_fail(backend, QS_BAD_INPUT, "the conjugation or the index base is unknown");
  } else if (v->step == 0) {
    qs_fail(backend, QS_BAD_INPUT, "an increment is 0");
  }
  const bool on_host = count > 0 && backend->status == QS_OK &&
                       (backend->kind == QS_CPU || !backend->ops->reaches(backend, v->indices));
  for (int k = 0; on_host && k < count; k++) {
    if (v->indices[k] < v->base) {
      qs_fail(backend, QS_BAD_INPUT, "index %d is below the base %d", v->indices[k], v->base);
    }
  }
}

QS_TYPED_TABLES(QsBlasKernels, qs_cpu_blas_kernels, QS_BLAS_KERNELS)

/* On a back end that reaches y. */
static void run_level_1(QsBackend *backend, QsType type, QsSparseVector v, int count) {
  QsBuffer buffers[3] = {
      {.pool = {backend, NULL}}, {.pool = {backend, NULL}}, {.pool = {backend, NULL}}};
  const bool gathers = v.work == QS_GATHER || v.work == QS_GATHER_AND_ZERO;
  const QsStaged x = qs_stage(backend, &buffers[0], qs_vector(v.x), count, type, !gathers);
  const QsStaged dot = qs_stage(backend, &buffers[1], qs_vector(v.dot), is_dot(&v), type, false);
  _Static_assert(sizeof(int) == sizeof(float), "indices are copied as floats");
  v.indices =
      qs_stage(backend, &buffers[2], qs_vector(v.indices), count, QS_FLOAT, true).usable.data;
  v.x = x.usable.data;
  v.dot = dot.usable.data;
  const QsBlasKernels *kernels =
      QS_BY_BACKEND(backend, qs_cpu_blas_kernels, qs_cuda_blas_kernels) + type;
  (is_dot(&v) ? kernels->sparse_dot : kernels->sparse_move)(backend, &v, count);
  qs_unstage(gathers ? &x : &dot);
  for (int k = 0; k < 3; k++) {
    qs_pool_free(&buffers[k].pool);
  }
}

/* The length of y is unknown, so the work goes to where y is. */
static void place_level_1(QsBackend *backend, QsType type, const QsSparseVector *v, int count) {
  if (backend->kind == QS_CPU || count == 0 || backend->ops->reaches(backend, v->y)) {
    run_level_1(backend, type, *v, count);
  } else if (backend->ops->reaches(backend, v->x) || backend->ops->reaches(backend, v->indices) ||
             (v->dot && backend->ops->reaches(backend, v->dot))) {
    qs_fail(backend, QS_BAD_INPUT, "with y in host memory, the other arrays must be there too");
  } else if (backend->status == QS_OK) {
    QsBackend host;
    qs_backend_open(&host, QS_CPU);
    run_level_1(&host, type, *v, count);
    qs_backend_close(&host);
  }
}

int qs_blas_level_1(QsType type, QsSparseVector work, int count, const void *scalar) {
  QsBackend *backend = qs_blas_enter();
  count = count > 0 ? count : 0;
  work.base = work.base == blas_one_base ? 1 : work.base == blas_zero_base ? 0 : -1;
  work.dot = is_dot(&work) ? (void *)scalar : NULL;
  if (!scalar && (is_dot(&work) || work.work == QS_AXPY)) {
    qs_fail(backend, QS_BAD_INPUT, "the scalar is NULL");
  } else if (work.work == QS_AXPY) {
    work.alpha = qs_get_number(type, scalar, 0);
  }
  check_level_1(backend, &work, count);
  if (backend->status == QS_OK) {
    place_level_1(backend, type, &work, count);
  }
  return qs_blas_finish(backend);
}
