/* What the Sparse BLAS does where librsb is no yardstick: states, refusals, device memory. */
#include "support.h"

#include "quadsparse/blas/blas_sparse.h"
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
                                     TEST(threads_may_share_the_library)};
  open_test_backend(count, words);
  qs_blas_use_backend(&backend);
  return close_test_backend(cmocka_run_group_tests(tests, NULL, NULL));
}
