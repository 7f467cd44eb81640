/* RSB structure, and products against librsb and cuSPARSE. */
#include "support.h"

#include "quadsparse/baseline.h"

#include <rsb.h>
#include <string.h>

/* How many leaves were seen: by symmetry, kind, and whether their indices are 32 bits wide. */
static int seen[2][3][2];

static double *product(const QsMatrix *matrix, QsShape shape, const double *x) {
  double *poison = host_doubles((size_t)shape.rows);
  memset(poison, 0xff, (size_t)shape.rows * sizeof *poison);
  double *y = to_backend(poison, (size_t)shape.rows);
  qs_matrix_multiply(matrix, to_backend(x, (size_t)shape.columns), y);
  return to_host(y, (size_t)shape.rows);
}

static double *librsb_product(const Triplets *t, const double *x) {
  const double one = 1, zero = 0;
  double *y = host_doubles((size_t)t->shape.rows);
  const rsb_flags_t flags = RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS | RSB_FLAG_DUPLICATES_SUM |
                            (t->shape.symmetric ? RSB_FLAG_LOWER_SYMMETRIC : 0);
  struct rsb_mtx_t *matrix = rsb_mtx_alloc_from_coo_const(t->values, t->rows, t->columns, t->count,
                                                          RSB_NUMERICAL_TYPE_DOUBLE, t->shape.rows,
                                                          t->shape.columns, 1, 1, flags, NULL);
  assert_non_null(matrix);
  assert_int_equal(rsb_spmv(RSB_TRANSPOSITION_N, &one, matrix, x, 1, &zero, y, 1), 0);
  rsb_mtx_free(matrix);
  return y;
}

static double *cusparse_product(const QsMatrix *matrix, size_t rows, const double *x) {
  double *y = to_backend(host_doubles(rows), rows);
  QsBaseline *baseline = qs_baseline_create(matrix, QS_CUSPARSE_CSR_2, to_backend(x, rows), y);
  assert_non_null(baseline);
  qs_baseline_run(baseline);
  double *result = to_host(y, rows);
  qs_baseline_free(baseline);
  return result;
}

static void compare_products(const Triplets *t) {
  QsMatrix *matrix = build(t);
  const size_t rows = (size_t)t->shape.rows;
  const double *x = random_doubles((size_t)t->shape.columns), *y = product(matrix, t->shape, x);
  assert_at_most(relative_difference(y, plain_product(t, x), rows), 1e-13);
  assert_at_most(relative_difference(y, librsb_product(t, x), rows), 1e-13);
  if (backend.kind == QS_CUDA && t->shape.rows == t->shape.columns) {
    assert_at_most(relative_difference(y, cusparse_product(matrix, rows, x), rows), 1e-13);
  }
  assert_memory_equal(y, product(matrix, t->shape, x), rows * sizeof *y);
  for (int k = 0; k < qs_matrix_leaf_count(matrix); k++) {
    const QsLeaf leaf = qs_matrix_leaf(matrix, k);
    seen[t->shape.symmetric][leaf.kind][leaf.index_bits == 32]++;
  }
  qs_matrix_free(matrix);
}

static Triplets scattered(QsShape shape, int count) {
  Triplets t = new_triplets(shape, count);
  for (int k = 0; k < count; k++) {
    add_entry(&t, random_below(shape.rows), random_below(shape.columns), random_unit() - 0.5);
  }
  return t;
}

/* Diagonals with a few gaps, and some stray entries. */
static Triplets banded(QsShape shape, int diagonals, int strays) {
  Triplets t = new_triplets(shape, diagonals * shape.rows + strays);
  for (int d = 0; d < diagonals; d++) {
    const int offset = d == 0 ? 0 : random_below(shape.rows) - shape.rows / 2;
    for (int row = 0; row < shape.rows; row++) {
      if (row + offset >= 0 && row + offset < shape.columns && (row == 0 || random_unit() < 0.95)) {
        add_entry(&t, row, row + offset, random_unit() - 0.5);
      }
    }
  }
  for (int k = 0; k < strays; k++) {
    add_entry(&t, random_below(shape.rows), random_below(shape.columns), 1);
  }
  return t;
}

static void products_agree_for_every_leaf_kind(void **state) {
  (void)state;
  for (int trial = 0; trial < 80; trial++) {
    const bool symmetric = trial & 1, structured = trial & 2;
    const int rows = 1 + random_below(trial % 5 ? 3000 : 20);
    const int columns = symmetric || trial % 3 ? rows : 1 + random_below(3000);
    const QsShape shape = {rows, columns, symmetric,
                           .leaf_entries = trial % 7 ? 20 + random_below(3000) : 0};
    const Triplets t = structured ? banded(shape, 1 + random_below(6), random_below(4))
                                  : scattered(shape, 1 + random_below(8 * rows));
    compare_products(&t);
  }
  for (int symmetric = 0; symmetric < 2; symmetric++) {
    const QsShape large = {150001, 150001, .symmetric = symmetric};
    const Triplets cases[] = {scattered(large, 500), scattered(large, 100000), banded(large, 3, 0)};
    for (int k = 0; k < 3; k++) {
      compare_products(&cases[k]);
    }
    assert_true(seen[symmetric][QS_LEAF_COO][0] && seen[symmetric][QS_LEAF_COO][1]);
    assert_true(seen[symmetric][QS_LEAF_CSR][0] && seen[symmetric][QS_LEAF_DIAGONAL][0]);
  }
}

static void leaves_are_quadrants_in_z_order(void **state) {
  (void)state;
  Triplets t = new_triplets((QsShape){5, 7, .leaf_entries = 2}, 5);
  const int places[][2] = {{4, 6}, {0, 6}, {2, 3}, {0, 0}, {1, 1}};
  for (int k = 0; k < 5; k++) {
    add_entry(&t, places[k][0], places[k][1], 1);
  }
  QsMatrix *matrix = build(&t);
  const QsBlock expected[] = {{0, 0, 2, 2}, {2, 2, 1, 2}, {0, 4, 3, 3}, {3, 4, 2, 3}};
  assert_int_equal(qs_matrix_leaf_count(matrix), 4);
  for (int k = 0; k < 4; k++) {
    const QsLeaf leaf = qs_matrix_leaf(matrix, k);
    assert_memory_equal(&leaf.block, &expected[k], sizeof leaf.block);
    assert_int_equal(leaf.index_bits, 16);
  }
  qs_matrix_free(matrix);
}

static void csr_with_an_upper_triangle_and_an_empty_row(void **state) {
  (void)state;
  const QsShape shape = {3, 3, .symmetric = true};
  QsMatrix *matrix = qs_matrix_from_csr(&backend, shape, (int[]){0, 3, 3, 4}, (int[]){2, 0, 2, 2},
                                        (double[]){1, 2, 3, 5});
  const double expected[] = {402, 0, 504};
  assert_memory_equal(product(matrix, shape, (double[]){1, 10, 100}), expected, sizeof expected);
  qs_matrix_free(matrix);
}

static void diagonals_are_assembled_in_place(void **state) {
  (void)state;
  enum { N = 5000, COUNT = 4 };
  const QsDiagonal diagonals[COUNT] = {
      {0, 0, N, 1}, {3, 0, N - 3, 1}, {49, 0, 100, 50}, {7, 4000, 300, 3}};
  for (int symmetric = 0; symmetric < 2; symmetric++) {
    const QsShape shape = {N, N, symmetric, .leaf_entries = 700};
    QsMatrix *matrix = qs_matrix_from_diagonals(&backend, shape, COUNT, diagonals);
    assert_true(qs_matrix_leaf_count(matrix) > 10);
    for (int assembly = 0; assembly < 2; assembly++) {
      Triplets t = new_triplets(shape, COUNT * N);
      for (int d = 0; d < COUNT; d++) {
        const QsDiagonal *own = &diagonals[d];
        const double *values = random_doubles((size_t)own->count);
        backend.ops->upload(&backend, qs_matrix_diagonal_values(matrix, d), values,
                            (size_t)own->count * sizeof *values);
        for (int k = 0; k < own->count; k++) {
          add_entry(&t, own->row + k * own->stride, own->column + k * own->stride, values[k]);
        }
      }
      const double *x = random_doubles(N);
      assert_at_most(relative_difference(product(matrix, shape, x), librsb_product(&t, x), N),
                     1e-14);
    }
    qs_matrix_free(matrix);
  }
}

static void a_matrix_with_no_entries_gives_zero(void **state) {
  (void)state;
  const Triplets t = new_triplets((QsShape){4, .columns = 2}, 0);
  QsMatrix *matrix = build(&t);
  assert_int_equal(qs_matrix_leaf_count(matrix), 0);
  assert_memory_equal(product(matrix, t.shape, random_doubles(2)), host_doubles(4), 32);
  qs_matrix_free(matrix);
}

static void assert_refused(const QsMatrix *matrix, const char *cause) {
  assert_null(matrix);
  assert_failure(QS_BAD_INPUT, cause);
}

static void bad_input_is_refused_with_its_cause(void **state) {
  (void)state;
  const QsShape shape = {2, .columns = 2};
  const int zero[] = {0}, two[] = {2};
  assert_refused(qs_matrix_from_triplets(&backend, shape, 1, two, zero, (double[]){1}), "outside");
  assert_refused(qs_matrix_from_triplets(&backend, shape, 1, zero, zero, (double[]){NAN}),
                 "finite");
  assert_refused(
      qs_matrix_from_triplets(&backend, (QsShape){2, 3, .symmetric = true}, 0, NULL, NULL, NULL),
      "square");
  assert_refused(qs_matrix_from_csr(&backend, shape, (int[]){0, 1, 0}, zero, (double[]){1}),
                 "row starts");
  assert_refused(qs_matrix_from_diagonals(&backend, shape, 1, &(QsDiagonal){1, 0, 2, 1}), "fit");
  assert_refused(qs_matrix_from_csr(&backend, shape, NULL, zero, (double[]){1}), "NULL");
  assert_refused(qs_matrix_from_triplets(&backend, shape, 2, (int[]){0, 0}, (int[]){1, 1},
                                         (double[]){1e308, 1e308}),
                 "sum of duplicates");
  assert_refused(qs_matrix_from_triplets(&backend, (QsShape){2, 2, .triangle = QS_LOWER}, 1, zero,
                                         (int[]){1}, (double[]){1}),
                 "outside the triangle");
  assert_refused(qs_matrix_from_triplets(
                     &backend, (QsShape){2, 2, .type = QS_COMPLEX_DOUBLE, .hermitian = true}, 1,
                     zero, zero, (double[]){1, 1}),
                 "not real");
  assert_int_equal(backend.bytes_held, 0);
}

static void the_first_fault_in_device_arrays_is_named(void **state) {
  (void)state;
  enum { N = 5000 };
  const QsShape shape = {N, .columns = N};
  int *indices = host_array(N + 1, sizeof *indices);
  for (int k = 0; k <= N; k++) {
    indices[k] = k == 3000 || k == 4500 ? -k : k;
  }
  const int *device = qs_pool_upload(&pool, indices, N + 1, sizeof *indices);
  const double *values = to_backend(random_doubles(N), N);
  assert_refused(qs_matrix_from_triplets(&backend, shape, N, device, indices, values),
                 "entry 3000, at (-3000, -3000), is outside the 5000 by 5000 matrix");
  assert_refused(qs_matrix_from_csr(&backend, shape, device, device, values),
                 "number 3000 is -3000");
}

int main(int count, char **words) {
  const struct CMUnitTest tests[] = {
      TEST(products_agree_for_every_leaf_kind),          TEST(leaves_are_quadrants_in_z_order),
      TEST(csr_with_an_upper_triangle_and_an_empty_row), TEST(diagonals_are_assembled_in_place),
      TEST(a_matrix_with_no_entries_gives_zero),         TEST(bad_input_is_refused_with_its_cause),
      TEST(the_first_fault_in_device_arrays_is_named)};
  open_test_backend(count, words);
  rsb_lib_init(RSB_NULL_INIT_OPTIONS);
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  rsb_lib_exit(RSB_NULL_EXIT_OPTIONS);
  return close_test_backend(failures);
}
