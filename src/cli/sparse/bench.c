/* rsbflow sparse bench */
#include "base/wall_clock.h"
#include "cli/sparse/job.h"
#include "quadsparse/baseline.h"

#include <stdlib.h>

enum { VECTORS = 4 };

typedef struct {
  SparseJob *job;
  QsMatrix *matrix;
  QsBaseline *baseline;
  QsOperation operation;
  QsVectors x, y;          /* in the back end */
  double *host_x, *host_y; /* the first of each */
  size_t length;
} Bench;

typedef void Work(const Bench *bench);

static void multiply(const Bench *b) {
  qs_multiply(b->matrix, b->operation, (QsNumber){1, 0}, b->x, (QsNumber){0, 0}, b->y);
}

static void substitute(const Bench *b) {
  qs_solve_triangle(b->matrix, b->operation, (QsNumber){1, 0}, b->x, b->y);
}

static void run_baseline(const Bench *b) {
  qs_baseline_run(b->baseline);
}

static double time_batch(const Bench *b, Work *work, int count) {
  const double start = wall_seconds();
  for (int k = 0; k < count; k++) {
    work(b);
  }
  qs_backend_wait(b->job->pool.backend);
  return (wall_seconds() - start) / count;
}

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

/* The median of five batches of about 10 ms, after a call that warms up. */
static double time_work(const Bench *b, Work *work) {
  double seconds[5];
  time_batch(b, work, 1);
  const int count = 1 + (int)qs_min(0.01 / time_batch(b, work, 1), 1000);
  for (int k = 0; k < COUNT_OF(seconds); k++) {
    seconds[k] = time_batch(b, work, count);
  }
  qsort(seconds, COUNT_OF(seconds), sizeof *seconds, ascending);
  return seconds[COUNT_OF(seconds) / 2];
}

/* Times work on one vector, and holds its result against the host's plain product. */
static double time_checked(const Bench *b, Work *work, bool solves, double *error) {
  QsBackend *backend = b->job->pool.backend;
  backend->ops->zero(backend, b->y.data, b->length * sizeof(double));
  const double seconds = time_work(b, work);
  backend->ops->download(backend, b->host_y, b->y.data, b->length * sizeof(double));
  *error = solves ? sparse_residual(&b->job->entries, b->host_x, b->host_y, NULL)
                  : sparse_residual(&b->job->entries, b->host_y, b->host_x, NULL);
  return seconds;
}

static bool print_time(const Bench *b, const char *label, double seconds) {
  if (b->job->pool.backend->status == QS_OK) {
    printf("  %-28s%12.1f us", label, 1e6 * seconds);
  }
  return b->job->pool.backend->status == QS_OK;
}

static void compare(Bench *b, QsBaselineMethod method, double own_seconds) {
  static const char *const labels[] = {"cuSPARSE CSR, algorithm 1", "cuSPARSE CSR, algorithm 2",
                                       "cuSPARSE sliced ELL", "cuSPARSE triangular solve"};
  QsBackend *backend = b->job->pool.backend;
  if (backend->kind != QS_CUDA || backend->status != QS_OK || b->job->entries.count == 0) {
    return;
  }
  b->baseline = qs_baseline_create(b->matrix, method, b->x.data, b->y.data);
  if (b->baseline) {
    double error = 0;
    const double seconds = time_checked(b, run_baseline, method == QS_CUSPARSE_TRIANGLE, &error);
    if (print_time(b, labels[method], seconds)) {
      printf("   error %.0e, RSB is %.2f times as fast\n", error, seconds / own_seconds);
    }
  } else if (backend->status == QS_BAD_INPUT) {
    printf("  %-28s%s\n", labels[method], backend->message);
    qs_backend_recover(backend);
  }
  qs_baseline_free(b->baseline);
}

static void time_variant(Bench b, const char *label, QsOperation operation, int vectors) {
  b.operation = operation;
  b.x.count = b.y.count = vectors;
  if (print_time(&b, label, time_work(&b, multiply))) {
    putchar('\n');
  }
}

/* The median of three builds from the entries in their given order. A file that does not list them
 * as they are stored gives those of the matrix instead. */
static double time_device_build(const Bench *b) {
  QsBackend *backend = b->job->pool.backend;
  QsPool scratch = {.backend = backend};
  QsMarket m = b->job->entries;
  if (m.format == QS_ARRAY || m.symmetry == QS_SKEW_SYMMETRIC) {
    qs_market_from_matrix(&scratch, b->matrix, &m);
  }
  const int *rows = qs_pool_upload(&scratch, m.row_of, (size_t)m.count, sizeof *rows);
  const int *columns = qs_pool_upload(&scratch, m.column_of, (size_t)m.count, sizeof *columns);
  const double *values = qs_pool_upload(&scratch, m.values, (size_t)m.count, sizeof *values);
  const QsShape shape = qs_matrix_facts(b->matrix).shape;
  double seconds[3];
  for (int k = 0; k < COUNT_OF(seconds); k++) {
    const double start = wall_seconds();
    QsMatrix *matrix = qs_matrix_from_triplets(backend, shape, m.count, rows, columns, values);
    qs_backend_wait(backend);
    seconds[k] = wall_seconds() - start;
    qs_matrix_free(matrix);
  }
  qs_pool_free(&scratch);
  qsort(seconds, COUNT_OF(seconds), sizeof *seconds, ascending);
  return seconds[COUNT_OF(seconds) / 2];
}

static void print_build(const Bench *b, const char *label, double seconds, double product_seconds) {
  if (print_time(b, label, seconds)) {
    printf("   %.0f products\n", seconds / product_seconds);
  }
}

static void time_products(Bench *b, double build_seconds) {
  const QsFacts facts = qs_matrix_facts(b->matrix);
  const double vector_bytes = sizeof(double) * ((double)facts.shape.rows + facts.shape.columns);
  double error = 0;
  const double seconds = time_checked(b, multiply, false, &error);
  if (print_time(b, "product", seconds)) {
    printf("   error %.0e, %.0f GB/s\n", error,
           1e-9 * ((double)facts.bytes + vector_bytes) / seconds);
  }
  for (int method = QS_CUSPARSE_CSR_1; method <= QS_CUSPARSE_SLICED_ELL; method++) {
    compare(b, (QsBaselineMethod)method, seconds);
  }
  if (b->job->entries.symmetry == QS_GENERAL) {
    time_variant(*b, "transposed product", QS_TRANSPOSED, 1);
  }
  time_variant(*b, "product with 4 vectors", QS_PLAIN, VECTORS);
  print_build(b, "build", build_seconds, seconds);
  if (b->job->pool.backend->kind == QS_CUDA) {
    print_build(b, "build from device arrays", time_device_build(b), seconds);
  }
}

static void time_triangle(Bench *b) {
  QsBackend *backend = b->job->pool.backend;
  const double first = time_batch(b, substitute, 1);
  if (backend->status == QS_BAD_PIVOT) {
    puts("  no triangular solve: there is a zero on the diagonal");
    qs_backend_recover(backend);
    return;
  }
  double error = 0;
  const double seconds = time_checked(b, substitute, true, &error);
  if (print_time(b, "triangular solve", seconds)) {
    printf("   error %.0e, after a first one of %.3g s\n", error, first);
  }
  compare(b, QS_CUSPARSE_TRIANGLE, seconds);
}

void sparse_bench(SparseJob *job) {
  const QsMarket *entries = &job->entries;
  if (entries->field == QS_COMPLEX_NUMBERS) {
    set_error(job->error, EXIT_BAD_INPUT, "%s: sparse bench takes real matrices", job->name);
    return;
  }
  const size_t length = (size_t)qs_max(entries->rows, entries->columns);
  Bench b = {.job = job,
             .host_x = sparse_random_vector(&job->pool, VECTORS * length),
             .host_y = qs_pool_host(&job->pool, length, sizeof(double)),
             .length = length};
  b.x = qs_vector(qs_pool_upload(&job->pool, b.host_x, VECTORS * length, sizeof(double)));
  b.y = qs_vector(qs_pool_device(&job->pool, VECTORS * length, sizeof(double)));
  b.x.spacing = b.y.spacing = (ptrdiff_t)length;
  const QsTriangle triangle = sparse_triangle(entries);
  const double start = wall_seconds();
  b.matrix = sparse_build(job, entries, triangle);
  const double build_seconds = wall_seconds() - start;
  if (!b.matrix) {
    return;
  }
  const QsFacts facts = qs_matrix_facts(b.matrix);
  printf("%s: %d by %d, %s, %lld stored entries of %.2f bytes\n", job->name, entries->rows,
         entries->columns, sparse_structure(&facts.shape), (long long)facts.entries,
         (double)facts.bytes / qs_max((double)facts.entries, 1));
  time_products(&b, build_seconds);
  if (triangle != QS_NO_TRIANGLE) {
    time_triangle(&b);
  }
  fflush(stdout);
  qs_matrix_free(b.matrix);
}
