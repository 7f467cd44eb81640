/* The Sparse BLAS's shared state: its back end, its handles and their properties. */
#include "blas/blas_parts.h"
#include "quadsparse/blas_settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Above every named constant, since programs compare handles with blas_invalid_handle. */
enum { FIRST_HANDLE = 1000 };

/* The standard's routines take no context, so this is the library's only global state. */
static struct {
  pthread_mutex_t mutex;
  QsBackend own, *chosen;
  QsList handles;     /* QsHandle *, NULL where one was freed */
  size_t first_empty; /* no earlier slot is */
} shared = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local char message[sizeof shared.own.message];

const char *qs_blas_message(void) {
  return message;
}

void qs_blas_use_backend(QsBackend *backend) {
  pthread_mutex_lock(&shared.mutex);
  shared.chosen = backend;
  pthread_mutex_unlock(&shared.mutex);
}

static void open_own_backend(void) {
  const char *name = getenv("QUADSPARSE_BACKEND");
  name = name && *name ? name : "auto";
  const bool automatic = strcmp(name, "auto") == 0;
  if (automatic || strcmp(name, "cuda") == 0) {
    if (qs_backend_open(&shared.own, QS_CUDA) == QS_OK) {
      qs_backend_use_stream(&shared.own, NULL);
    } else if (automatic) {
      qs_backend_open(&shared.own, QS_CPU);
    } else {
      shared.own.ops = NULL;
    }
  } else if (strcmp(name, "cpu") == 0) {
    qs_backend_open(&shared.own, QS_CPU);
  } else {
    qs_fail(&shared.own, QS_BAD_INPUT, "QUADSPARSE_BACKEND is auto, cuda or cpu, not '%s'", name);
  }
}

QsBackend *qs_blas_enter(void) {
  pthread_mutex_lock(&shared.mutex);
  if (!shared.chosen && !shared.own.ops) {
    open_own_backend();
  }
  return shared.chosen ? shared.chosen : &shared.own;
}

int qs_blas_leave(QsBackend *backend) {
  const bool failed = backend->status != QS_OK;
  if (failed) {
    memcpy(message, backend->message, sizeof message);
    qs_backend_recover(backend);
  }
  pthread_mutex_unlock(&shared.mutex);
  return failed ? QS_BLAS_FAILED : 0;
}

int qs_blas_finish(QsBackend *backend) {
  if (backend == &shared.own && backend->status == QS_OK) {
    qs_backend_wait(backend);
  }
  return qs_blas_leave(backend);
}

static QsHandle **slots(void) {
  return shared.handles.items;
}

QsHandle *qs_blas_enter_handle(blas_sparse_matrix number) {
  pthread_mutex_lock(&shared.mutex);
  const size_t slot = (size_t)number - FIRST_HANDLE;
  if (number >= FIRST_HANDLE && slot < shared.handles.count && slots()[slot]) {
    return slots()[slot];
  }
  pthread_mutex_unlock(&shared.mutex);
  snprintf(message, sizeof message, "%d is not the handle of a matrix", number);
  return NULL;
}

void qs_blas_drop_entries(QsHandle *handle) {
  free(handle->rows.items);
  free(handle->columns.items);
  free(handle->values.items);
  handle->rows = handle->columns = handle->values = (QsList){0};
}

QsHandle *qs_blas_new_handle(QsBackend *backend, QsType type) {
  QsPool pool = {.backend = backend};
  QsHandle *handle = qs_pool_host(&pool, 1, sizeof *handle);
  if (handle) {
    *handle = (QsHandle){.pool = pool,
                         .shape = {.type = type},
                         .state = blas_new_handle,
                         .structure = blas_general,
                         .order = blas_rowmajor,
                         .hint = blas_irregular};
  }
  return handle;
}

blas_sparse_matrix qs_blas_register(QsHandle *handle) {
  QsBackend *backend = handle->pool.backend;
  while (shared.first_empty < shared.handles.count && slots()[shared.first_empty]) {
    shared.first_empty++;
  }
  if (shared.first_empty == shared.handles.count) {
    qs_list_extend(backend, &shared.handles, 1, sizeof(QsHandle *));
  }
  if (backend->status != QS_OK) {
    qs_matrix_free(handle->matrix);
    qs_pool_free(&handle->pool);
    return QS_BLAS_FAILED;
  }
  slots()[shared.first_empty] = handle;
  return FIRST_HANDLE + (int)shared.first_empty;
}

int BLAS_usds(blas_sparse_matrix A) {
  QsHandle *handle = qs_blas_enter_handle(A);
  if (!handle) {
    return QS_BLAS_FAILED;
  }
  QsBackend *backend = handle->pool.backend;
  const size_t slot = (size_t)A - FIRST_HANDLE;
  slots()[slot] = NULL;
  shared.first_empty = slot < shared.first_empty ? slot : shared.first_empty;
  qs_blas_drop_entries(handle);
  qs_matrix_free(handle->matrix);
  qs_pool_free(&handle->pool);
  return qs_blas_leave(backend);
}

bool qs_blas_expect(const QsHandle *handle, QsType type, bool ended) {
  QsBackend *backend = handle->pool.backend;
  if (type != handle->shape.type) {
    qs_fail(backend, QS_BAD_INPUT, "the routine is for type %c, and the matrix has type %c",
            "dszc"[type], "dszc"[handle->shape.type]);
  } else if (ended != (handle->state == blas_valid_handle)) {
    qs_fail(backend, QS_BAD_INPUT, "the matrix's construction has %s ended",
            ended ? "not" : "already");
  }
  return backend->status == QS_OK;
}

static void set_property(QsHandle *handle, int name) {
  QsBackend *backend = handle->pool.backend;
  const bool half = name >= blas_lower_triangular && name <= blas_upper_hermitian;
  if (handle->state != blas_new_handle) {
    qs_fail(backend, QS_BAD_INPUT, "properties are set before the first insertion");
  } else if ((half || name == blas_unit_diag) && handle->shape.rows != handle->shape.columns) {
    qs_fail(backend, QS_BAD_INPUT, "property %d needs a square matrix, not %d by %d", name,
            handle->shape.rows, handle->shape.columns);
  } else if (half || name == blas_general) {
    handle->structure = (enum blas_symmetry_type)name;
  } else if (name == blas_zero_base || name == blas_one_base) {
    handle->base = name == blas_one_base;
  } else if (name == blas_unit_diag || name == blas_non_unit_diag) {
    handle->unit_diagonal = name == blas_unit_diag;
  } else if (name == blas_rowmajor || name == blas_colmajor) {
    handle->order = name; /* a block's strides say the same */
  } else if (name >= blas_regular && name <= blas_unassembled) {
    handle->hint = name; /* each leaf finds its best storage by itself */
  } else {
    qs_fail(backend, QS_BAD_INPUT, "%d is not a property that can be set", name);
  }
}

int BLAS_ussp(blas_sparse_matrix A, int pname) {
  QsHandle *handle = qs_blas_enter_handle(A);
  if (!handle) {
    return QS_BLAS_FAILED;
  }
  set_property(handle, pname);
  return qs_blas_leave(handle->pool.backend);
}

int qs_blas_entry_count(const QsHandle *handle) {
  if (!handle->matrix) {
    return (int)handle->rows.count;
  }
  return (int)handle->matrix->entries - (handle->unit_diagonal ? handle->shape.rows : 0);
}

static int get_property(const QsHandle *h, int name) {
  const bool pairs = qs_is_complex(h->shape.type);
  const bool wide = h->shape.type == QS_DOUBLE || h->shape.type == QS_COMPLEX_DOUBLE;
  const QsHalf half = qs_blas_half(h);
  const int answers[][2] = {{blas_num_rows, h->shape.rows},
                            {blas_num_cols, h->shape.columns},
                            {blas_num_nonzeros, qs_blas_entry_count(h)},
                            {blas_complex, pairs},
                            {blas_real, !pairs},
                            {blas_double_precision, wide},
                            {blas_single_precision, !wide},
                            {blas_symmetric, half.kind == blas_symmetric},
                            {blas_hermitian, half.kind == blas_hermitian},
                            {blas_triangular, half.kind == blas_triangular},
                            {blas_lower, half.triangle == QS_LOWER},
                            {blas_upper, half.triangle == QS_UPPER},
                            {blas_zero_base, h->base == 0},
                            {blas_one_base, h->base == 1},
                            {blas_unit_diag, h->unit_diagonal},
                            {blas_non_unit_diag, !h->unit_diagonal}};
  for (size_t k = 0; k < sizeof answers / sizeof *answers; k++) {
    if (answers[k][0] == name) {
      return answers[k][1];
    }
  }
  if (!(name >= blas_general && name <= blas_upper_hermitian) &&
      !(name >= blas_invalid_handle && name <= blas_valid_handle) &&
      !(name >= blas_regular && name <= blas_unassembled) && name != blas_rowmajor &&
      name != blas_colmajor) {
    qs_fail(h->pool.backend, QS_BAD_INPUT, "%d is not a property", name);
  }
  return name == (int)h->structure || name == (int)h->state || name == h->hint || name == h->order;
}

int BLAS_usgp(blas_sparse_matrix A, int pname) {
  const QsHandle *handle = qs_blas_enter_handle(A);
  if (!handle) {
    const bool about_state = pname >= blas_invalid_handle && pname <= blas_valid_handle;
    return about_state ? pname == blas_invalid_handle : QS_BLAS_FAILED;
  }
  const int answer = get_property(handle, pname);
  return qs_blas_leave(handle->pool.backend) == 0 ? answer : QS_BLAS_FAILED;
}
