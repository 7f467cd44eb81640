/* Times the inversion of a lower triangle of doubles on a GPU, beside cuSOLVER's trtri and cuBLAS's
 * trsm against the identity: beside_cusolver [ORDER]...
 *
 * A time is the host's, from the call to the end of the GPU's work, and the best of several. The
 * residuals of X = inverse(L) are |L X v - v| / |v| and |X L v - v| / |v|, for a random v, in the
 * 2-norm and in long doubles. */
#include "quadsparse/dense.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { TRSM, TRTRI, OWN } Method;

typedef struct {
  QsBackend *backend;
  cublasHandle_t blas;
  cusolverDnHandle_t solver;
  int n;
  QsInverter *inverter;
  double *lower, *inverse, *ones, *device_work; /* on the GPU */
  int *info;
  double *host_lower, *host_inverse, *host_work;
  size_t device_bytes, host_bytes; /* of trtri's workspaces */
  long double *v, *once, *twice;
} Contest;

static void require(const Contest *c, bool well, const char *what) {
  if (!well) {
    qs_fail(c->backend, QS_DEVICE_FAULT, "%s failed", what);
  }
}

static double time_inversion(const Contest *c, Method method) {
  const int n = c->n;
  const size_t bytes = (size_t)n * (size_t)n * sizeof(double);
  if (method == TRSM) {
    c->backend->ops->zero(c->backend, c->inverse, bytes);
    require(c, !cublasDcopy(c->blas, n, c->ones, 1, c->inverse, n + 1), "copy");
  } else {
    c->backend->ops->copy(c->backend, c->inverse, c->lower, bytes);
  }
  qs_backend_wait(c->backend);
  const double start = omp_get_wtime();
  if (method == TRSM) {
    require(c,
            !cublasDtrsm(c->blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                         CUBLAS_DIAG_NON_UNIT, n, n, &(double){1}, c->lower, n, c->inverse, n),
            "trsm");
  } else if (method == TRTRI) {
    require(c,
            !cusolverDnXtrtri(c->solver, CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_NON_UNIT, n,
                              CUDA_R_64F, c->inverse, n, c->device_work, c->device_bytes,
                              c->host_work, c->host_bytes, c->info),
            "trtri");
  } else {
    qs_invert_triangle(c->inverter, c->inverse, n);
  }
  qs_backend_wait(c->backend);
  return omp_get_wtime() - start;
}

/* In bands of rows, one for each thread at a time. */
static void multiply(int n, const double *lower, const long double *x, long double *y) {
  enum { BAND = 32 };
#pragma omp parallel for schedule(dynamic) if (n > 2048)
  for (int top = 0; top < n; top += BAND) {
    long double sums[BAND] = {0};
    const int end = top + BAND < n ? top + BAND : n;
    for (int j = 0; j < end; j++) {
      for (int i = j > top ? j : top; i < end; i++) {
        sums[i - top] += lower[i + (ptrdiff_t)j * n] * x[j];
      }
    }
    for (int i = top; i < end; i++) {
      y[i] = sums[i - top];
    }
  }
}

static double residual(const Contest *c, const double *left, const double *right) {
  multiply(c->n, right, c->v, c->once);
  multiply(c->n, left, c->once, c->twice);
  long double error = 0, size = 0;
  for (int i = 0; i < c->n; i++) {
    error += (c->twice[i] - c->v[i]) * (c->twice[i] - c->v[i]);
    size += c->v[i] * c->v[i];
  }
  return sqrt((double)(error / size));
}

static double best_time(const Contest *c, Method method) {
  double best = INFINITY;
  for (int k = 0; k < (c->n > 2048 ? 4 : 20); k++) {
    best = fmin(best, time_inversion(c, method));
  }
  return best;
}

static void report(const Contest *c, const char *name, Method method) {
  const double seconds = best_time(c, method);
  c->backend->ops->download(c->backend, c->host_inverse, c->inverse,
                            (size_t)c->n * (size_t)c->n * sizeof(double));
  if (c->backend->status == QS_OK) {
    printf("%6d  %-12s%10.1f%10.1e%10.1e\n", c->n, name, 1e6 * seconds,
           residual(c, c->host_lower, c->host_inverse),
           residual(c, c->host_inverse, c->host_lower));
  }
}

/* The diagonal is from 1 to 2, and the other entries are within 2 / sqrt(n) of zero. */
static bool prepare(Contest *c, QsPool *pool) {
  const size_t n = (size_t)c->n;
  c->inverter = qs_inverter_create(c->backend, (QsDenseShape){c->n, .triangle = QS_LOWER});
  c->host_lower = qs_pool_host(pool, n * n, sizeof(double));
  c->host_inverse = qs_pool_host(pool, n * n, sizeof(double));
  c->v = qs_pool_host(pool, n, sizeof(long double));
  c->once = qs_pool_host(pool, n, sizeof(long double));
  c->twice = qs_pool_host(pool, n, sizeof(long double));
  if (c->backend->status != QS_OK) {
    return false;
  }
  unsigned short seed[3] = {2, 7, 1};
  const double spread = 4 / sqrt(c->n);
  for (size_t j = 0; j < n; j++) {
    c->v[j] = erand48(seed) - 0.5;
    c->host_inverse[j] = 1;
    for (size_t i = j; i < n; i++) {
      c->host_lower[i + j * n] = i == j ? 1 + erand48(seed) : spread * (erand48(seed) - 0.5);
    }
  }
  c->ones = qs_pool_upload(pool, c->host_inverse, n, sizeof(double));
  c->lower = qs_pool_upload(pool, c->host_lower, n * n, sizeof(double));
  c->inverse = qs_pool_device(pool, n * n, sizeof(double));
  c->info = qs_pool_device(pool, 1, sizeof(int));
  require(c,
          !cusolverDnXtrtri_bufferSize(c->solver, CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_NON_UNIT,
                                       c->n, CUDA_R_64F, c->inverse, c->n, &c->device_bytes,
                                       &c->host_bytes),
          "sizing trtri's workspace");
  c->device_bytes *= sizeof(double); /* some releases of cuSOLVER count entries */
  c->device_work = qs_pool_device(pool, c->device_bytes, 1);
  c->host_work = qs_pool_host(pool, c->host_bytes, 1);
  return c->backend->status == QS_OK;
}

static void compare(Contest *c) {
  QsPool pool = {.backend = c->backend};
  if (prepare(c, &pool)) {
    report(c, "quadsparse", OWN);
    for (int width = 32; width <= 128 && c->backend->status == QS_OK; width *= 2) {
      c->backend->shapes[0] = (QsLaunchShape){"multiply_blocks", width, 1, 1};
      c->backend->shape_count = 1;
      printf("%6d    tile %-5d%10.1f\n", c->n, width, 1e6 * best_time(c, OWN));
      c->backend->shape_count = 0;
    }
    report(c, "trsm", TRSM);
    report(c, "trtri", TRTRI);
  }
  qs_inverter_free(c->inverter);
  qs_pool_free(&pool);
}

int main(int count, char **words) {
  QsBackend backend;
  if (qs_backend_open(&backend, QS_CUDA) != QS_OK) {
    fprintf(stderr, "%s\n", backend.message);
    return 1;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  qs_backend_use_stream(&backend, NULL); /* as the others do */
  Contest c = {.backend = &backend};
  require(&c, !cublasCreate(&c.blas) && !cusolverDnCreate(&c.solver), "starting the libraries");
  printf("%s\n%6s  %-12s%10s%10s%10s\n", backend.name, "order", "method", "us", "L X - I",
         "X L - I");
  for (int k = 0; k < (count > 1 ? count - 1 : 6) && backend.status == QS_OK; k++) {
    c.n = count > 1 ? (int)strtol(words[k + 1], NULL, 10) : 256 << k;
    require(&c, c.n > 0, "reading an order");
    compare(&c);
  }
  if (backend.status != QS_OK) {
    fprintf(stderr, "%s\n", backend.message);
  }
  cusolverDnDestroy(c.solver);
  cublasDestroy(c.blas);
  qs_backend_close(&backend);
  return backend.status != QS_OK;
}
