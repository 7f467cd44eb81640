/* What the Sparse BLAS does where librsb is no yardstick: states, refusals, device memory. */
#include "support.h"

#include "quadsparse/blas/blas_sparse.h"
#include "quadsparse/blas/rsb.h"
#include "quadsparse/blas_settings.h"

#include <string.h>

static void assert_refused(int result, const char *cause) {
  if (result != -1 || !strstr(qs_blas_message(), cause)) {
    fail_msg("got %d and '%s', not '%s'", result, qs_blas_message(), cause);
  }
}

static void assert_values(const double *got, const double *expected, size_t count) {
  assert_at_most(relative_difference(got, expected, count), 0);
}

static void assert_state(blas_sparse_matrix A, int state) {
  for (int other = blas_invalid_handle; other <= blas_valid_handle; other++) {
    assert_int_equal(BLAS_usgp(A, other), other == state);
  }
}

static void a_handle_goes_through_its_states(void **state) {
  (void)state;
  double x[] = {1, 2}, y[] = {0, 0};
  const blas_sparse_matrix A = BLAS_duscr_begin(2, 2);
  assert_state(A, blas_new_handle);
  assert_int_equal(BLAS_ussp(A, blas_one_base) | BLAS_ussp(A, blas_upper_hermitian), 0);
  assert_int_equal(BLAS_duscr_insert_entry(A, 5, 1, 2), 0);
  assert_state(A, blas_open_handle);
  assert_refused(BLAS_ussp(A, blas_zero_base), "before the first insertion");
  assert_refused(BLAS_dusmv(blas_no_trans, 1, A, x, 1, y, 1), "not ended");
  assert_int_equal(BLAS_uscr_end(A), 0);
  assert_state(A, blas_valid_handle);
  const int held[] = {blas_real,  blas_double_precision, blas_one_base, blas_hermitian,
                      blas_upper, blas_non_unit_diag};
  const int lacked[] = {blas_complex, blas_single_precision, blas_zero_base, blas_symmetric,
                        blas_lower,   blas_general};
  for (int k = 0; k < 6; k++) {
    assert_true(BLAS_usgp(A, held[k]) == 1 && BLAS_usgp(A, lacked[k]) == 0);
  }
  assert_refused(BLAS_usgp(A, 7), "not a property");
  assert_refused(BLAS_duscr_insert_entry(A, 5, 1, 1), "already ended");
  assert_int_equal(BLAS_dusmv(blas_no_trans, 1, A, x, -1, y, 1), 0);
  assert_values(y, (double[]){5, 10}, 2);
  assert_int_equal(BLAS_usds(A), 0);
  assert_state(A, blas_invalid_handle);
  assert_refused(BLAS_usds(A), "not the handle");
}

static void a_refused_insertion_leaves_nothing(void **state) {
  (void)state;
  assert_refused(BLAS_duscr_begin(-1, 2), "rows");
  assert_refused(BLAS_duscr_block_begin(2, 1 << 20, 2, 1 << 20), "columns");
  const blas_sparse_matrix T = BLAS_duscr_begin(2, 2);
  assert_refused(BLAS_ussp(T, blas_symmetric), "can be set");
  assert_int_equal(BLAS_ussp(T, blas_lower_triangular) | BLAS_ussp(T, blas_unit_diag), 0);
  assert_refused(BLAS_duscr_insert_col(T, 0, 2, (double[]){9, 9}, (int[]){1, 2}),
                 "(2, 0) is outside");
  assert_refused(BLAS_duscr_insert_entry(T, 1, 0, 1), "declared triangle");
  assert_refused(BLAS_duscr_insert_entry(T, 2, 0, 0), "unit diagonal");
  assert_refused(BLAS_duscr_insert_entry(T, INFINITY, 1, 0), "not finite");
  assert_refused(BLAS_suscr_insert_entry(T, 1, 1, 0), "has type d");
  assert_refused(BLAS_duscr_insert_block(T, (double[]){1}, 1, 1, 0, 0), "0 by 0 blocks");
  assert_refused(BLAS_duscr_insert_entries(T, 1, NULL, NULL, NULL), "NULL");
  const int both[] = {0, 1};
  assert_int_equal(BLAS_duscr_insert_clique(T, 2, 2, (double[]){1, 0, 3, 1}, 2, 1, both, both), 0);
  assert_int_equal(BLAS_duscr_end(T), 0);
  double x[] = {1, 5};
  assert_int_equal(BLAS_dussv(blas_no_trans, 1, T, x, 1), 0);
  assert_values(x, (double[]){1, 2}, 2);
  assert_refused(BLAS_dussv(blas_no_trans, 1, T, x, 0), "increment");
  assert_refused(BLAS_dussm(blas_colmajor, blas_trans, 1, 1, T, x, 1), "leading dimension");
  BLAS_usds(T);
}

static void a_solve_needs_a_triangle_with_a_full_diagonal(void **state) {
  (void)state;
  for (int declared = 0; declared < 2; declared++) {
    const blas_sparse_matrix T = BLAS_duscr_begin(2, 2);
    BLAS_ussp(T, declared ? blas_upper_triangular : blas_general);
    BLAS_duscr_insert_row(T, 0, 2, (double[]){1, 1}, (int[]){0, 1});
    BLAS_duscr_end(T);
    double x[] = {3, 4};
    assert_refused(BLAS_dussv(blas_no_trans, 1, T, x, 1),
                   declared ? "zero on its diagonal" : "declared as a triangle");
    assert_values(x, (double[]){3, 4}, 2);
    BLAS_usds(T);
  }
}

static void every_level_takes_vectors_in_the_back_end(void **state) {
  (void)state;
  const int indices[] = {3, 1}, *far_indices = qs_pool_upload(&pool, indices, 2, sizeof(int));
  double *y = to_backend((double[]){1, 2, 3, 4}, 4), *x = to_backend((double[]){10, 100}, 2);
  double dot = 0, near[2];
  assert_int_equal(BLAS_dusdot(blas_no_conj, 2, x, indices, y, 1, &dot, blas_zero_base), 0);
  assert_true(dot == 240);
  assert_int_equal(BLAS_dusaxpy(2, 2, x, far_indices, y, 1, blas_one_base), 0);
  assert_int_equal(BLAS_dusgz(2, y, 1, near, indices, blas_zero_base), 0);
  assert_values(near, (double[]){4, 2}, 2);
  assert_values(to_host(y, 4), (double[]){201, 0, 23, 0}, 4);
  assert_refused(BLAS_dussc(1, near, y, 1, (int[]){0}, blas_one_base), "below the base");

  const blas_sparse_matrix T = BLAS_duscr_begin(2, 2);
  BLAS_ussp(T, blas_lower_triangular);
  BLAS_duscr_insert_entries(T, 3, (double[]){1, 2, 4}, (int[]){0, 1, 1}, (int[]){0, 0, 1});
  BLAS_duscr_end(T);
  assert_int_equal(BLAS_dusmv(blas_no_trans, 1, T, x, 1, y + 1, 2), 0);
  assert_int_equal(BLAS_dussm(blas_rowmajor, blas_no_trans, 2, 2, T, y, 2), 0);
  assert_values(to_host(y, 4), (double[]){402, 20, -189.5, 200}, 4);
  BLAS_usds(T);
}

static void complex_updates_and_two_leading_dimensions(void **state) {
  (void)state;
  double y[] = {1, 1, 2, 2, 3, 3};
  assert_int_equal(
      BLAS_zusaxpy(1, (double[]){0, 2}, (double[]){10, 100}, (int[]){2}, y, 2, blas_one_base), 0);
  assert_values(y, (double[]){1, 1, 2, 2, -197, 23}, 6);

  const blas_sparse_matrix A = BLAS_duscr_begin(1, 2);
  BLAS_duscr_insert_row(A, 0, 2, (double[]){1, 10}, (int[]){0, 1});
  BLAS_duscr_end(A);
  const double b[] = {1, 2, 3, 4, 5, 6};
  double by_column[3] = {0}, by_row[2] = {0};
  assert_int_equal(BLAS_dusmm(blas_colmajor, blas_no_trans, 2, 1, A, b, 3, by_column, 2), 0);
  assert_values(by_column, (double[]){21, 0, 54}, 3);
  assert_int_equal(BLAS_dusmm(blas_rowmajor, blas_no_trans, 2, 1, A, b, 3, by_row, 2), 0);
  assert_values(by_row, (double[]){41, 52}, 2);
  BLAS_usds(A);
}

static void level_1_runs_backwards_with_a_negative_increment(void **state) {
  (void)state;
  double *y = to_backend((double[]){1, 2, 3, 4, 5}, 5);
  assert_int_equal(BLAS_dusaxpy(2, 10, (double[]){1, 2}, (int[]){1, 3}, y + 4, -2, blas_one_base),
                   0);
  assert_values(to_host(y, 5), (double[]){21, 2, 3, 4, 15}, 5);
  assert_refused(BLAS_dussc(1, (double[]){1}, y, 0, (int[]){0}, blas_zero_base), "increment is 0");
}

static void rows_and_columns_are_scaled_and_measured(void **state) {
  (void)state;
  const blas_sparse_matrix A = BLAS_duscr_begin(2, 3);
  double norm = 0, values[3], *diagonal = to_backend((double[]){9, 9}, 2);
  int rows[3], columns[3], count = 0;
  BLAS_ussp(A, blas_one_base);
  BLAS_duscr_insert_entries(A, 3, (double[]){1, -2, 3}, (int[]){1, 1, 2}, (int[]){1, 3, 3});
  assert_refused(BLAS_dusget_diag(A, diagonal), "not ended");
  BLAS_duscr_end(A);
  assert_int_equal(BLAS_dusrows_scale(A, (double[]){10, 1}, blas_no_trans), 0);
  assert_int_equal(BLAS_dusrows_scale(A, (double[]){5, NAN, 2}, blas_trans), 0);
  assert_refused(BLAS_dusrows_scale(A, (double[]){2, 1e308}, blas_no_trans), "(2, 3) would not");
  assert_true(BLAS_dusget_infinity_norm(A, &norm, blas_no_trans) == 0 && norm == 90);
  assert_true(BLAS_dusget_infinity_norm(A, &norm, blas_trans) == 0 && norm == 50);
  assert_int_equal(BLAS_dusget_diag(A, diagonal), 0);
  assert_values(to_host(diagonal, 2), (double[]){50, 0}, 2);
  assert_int_equal(
      BLAS_dusset_elements(A, (int[]){2, 1, 2}, (int[]){3, 1, 3}, (double[]){7, 0, 8}, 3), 0);
  assert_refused(BLAS_dusset_elements(A, (int[]){1, 2}, (int[]){1, 2}, (double[]){4, 4}, 2),
                 "(2, 2) is not in the matrix's pattern");
  assert_int_equal(BLAS_dusget_rows_sparse(A, values, rows, columns, &count, 1, 2), 0);
  assert_true(count == 3 && rows[2] == 2 && columns[2] == 3);
  assert_values(values, (double[]){0, -40, 8}, 3);
  assert_true(BLAS_dusget_element(A, 2, 1, &norm) == -1 && norm == 0);
  assert_refused(BLAS_dusget_element(A, 0, 1, &norm), "outside the matrix");
  assert_refused(BLAS_dusget_element(A, 1, 1, NULL), "NULL");
  assert_refused(BLAS_dusset_element(A, 1, 1, &(double){NAN}), "not finite");
  assert_refused(BLAS_dusget_rows_nnz(A, 1, 3, &count), "among the rows 1 to 2");
  assert_refused(BLAS_susget_matrix_nnz(A, &count), "has type d");
  BLAS_usds(A);
  assert_refused(BLAS_dusget_matrix_nnz(A, &count), "not the handle");
}

static void the_extensions_keep_a_structure(void **state) {
  (void)state;
  const blas_sparse_matrix A = BLAS_zuscr_begin(3, 3);
  double value[2] = {0}, y[6] = {0};
  BLAS_ussp(A, blas_upper_hermitian);
  BLAS_ussp(A, blas_unit_diag);
  BLAS_zuscr_insert_col(A, 2, 2, (double[]){3, 4, 1, 1}, (int[]){0, 1});
  BLAS_zuscr_end(A);
  assert_int_equal(BLAS_zusset_element(A, 1, 2, (double[]){0, 2}), 0);
  assert_int_equal(
      BLAS_zusmv(blas_no_trans, (double[]){1, 0}, A, (double[]){0, 0, 0, 0, 1, 0}, 1, y, 1), 0);
  assert_values(y, (double[]){3, 4, 0, 2, 1, 0}, 6);
  assert_int_equal(BLAS_zusget_infinity_norm(A, value, blas_no_trans), 0);
  assert_values(value, (double[]){8, 0}, 2);
  assert_int_equal(BLAS_zusget_element(A, 1, 1, value), 0);
  assert_values(value, (double[]){1, 0}, 2);
  assert_refused(BLAS_zusset_element(A, 1, 1, (double[]){0, 0}), "unit diagonal");
  assert_refused(BLAS_zusset_element(A, 2, 1, (double[]){0, 0}), "declared triangle");
  assert_refused(BLAS_zusrows_scale(A, y, blas_no_trans), "would lose its");
  BLAS_usds(A);
}

static blas_sparse_matrix load(const char *kind, const char *rest, char type) {
  char path[] = "/tmp/test_blas_XXXXXX";
  FILE *file = fdopen(mkstemp(path), "w");
  fprintf(file, "%%%%MatrixMarket matrix %s\n%s", kind, rest);
  fclose(file);
  const blas_sparse_matrix A = rsb_blas_file_mtx_load(path, type);
  remove(path);
  return A;
}

static void a_file_is_loaded_with_its_structure(void **state) {
  (void)state;
  const struct {
    const char *kind, *rest;
    int structure;
    float product[2];
  } files[] = {{"coordinate real general", "2 2 2\n1 2 3\n2 1 4\n", blas_general, {30, 4}},
               {"coordinate real general", "2 2 1\n1 2 3\n", blas_upper_triangular, {30, 0}},
               {"coordinate real symmetric", "2 2 1\n1 2 3\n", blas_lower_symmetric, {30, 3}},
               {"coordinate real skew-symmetric", "2 2 1\n2 1 3\n", blas_general, {-30, 3}},
               {"array real general", "2 2\n1\n2\n3\n4\n", blas_general, {31, 42}}};
  for (size_t k = 0; k < sizeof files / sizeof *files; k++) {
    const blas_sparse_matrix A = load(files[k].kind, files[k].rest, RSB_NUMERICAL_TYPE_FLOAT);
    float y[2] = {0};
    assert_int_equal(BLAS_usgp(A, files[k].structure), 1);
    assert_int_equal(BLAS_susmv(blas_no_trans, 1, A, (float[]){1, 10}, 1, y, 1), 0);
    assert_true(y[0] == files[k].product[0] && y[1] == files[k].product[1]);
    BLAS_usds(A);
  }
  char text[64];
  assert_int_equal(load("array complex general", "1 1\n1 1\n", 'D'), blas_invalid_handle);
  assert_int_equal(rsb_strerror_r(RSB_ERR_GENERIC_ERROR, text, 15), RSB_ERR_NO_ERROR);
  assert_string_equal(text, "complex values");
  assert_int_equal(load("array real general", "1 1\n1\n", 'I'), blas_invalid_handle);
  assert_int_equal(load("array real general", "1 1\nx\n", 'Z'), blas_invalid_handle);
  assert_refused(-1, "line 3");
}

static void threads_may_share_the_library(void **state) {
  (void)state;
  int right = 0;
#pragma omp parallel for num_threads(4) reduction(+ : right)
  for (int k = 0; k < 64; k++) {
    const blas_sparse_matrix A = BLAS_duscr_begin(1, 1);
    double y = 0;
    BLAS_duscr_insert_entry(A, k, 0, 0);
    BLAS_duscr_end(A);
    BLAS_dusmv(blas_trans, 2, A, (double[]){3}, 1, &y, 1);
    right += y == 6 * k && BLAS_usds(A) == 0;
  }
  assert_int_equal(right, 64);
}

int main(int count, char **words) {
  const struct CMUnitTest tests[] = {TEST(a_handle_goes_through_its_states),
                                     TEST(a_refused_insertion_leaves_nothing),
                                     TEST(a_solve_needs_a_triangle_with_a_full_diagonal),
                                     TEST(every_level_takes_vectors_in_the_back_end),
                                     TEST(complex_updates_and_two_leading_dimensions),
                                     TEST(level_1_runs_backwards_with_a_negative_increment),
                                     TEST(rows_and_columns_are_scaled_and_measured),
                                     TEST(the_extensions_keep_a_structure),
                                     TEST(a_file_is_loaded_with_its_structure),
                                     TEST(threads_may_share_the_library)};
  open_test_backend(count, words);
  qs_blas_use_backend(&backend);
  return close_test_backend(cmocka_run_group_tests(tests, NULL, NULL));
}
