/* Matrix Market files of every kind, against dense matrices written out by hand. */
#include "any_type.h"

#include "quadsparse/market.h"

#include <stdio.h>
#include <unistd.h>

static char path[] = "/tmp/test_market_XXXXXX";

static QsMarket read_text(const char *banner, const char *rest) {
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fprintf(file, "%%%%MatrixMarket matrix %s\n%s", banner, rest);
  fclose(file);
  QsMarket market;
  qs_market_read(&pool, path, &market);
  return market;
}

/* Row by row. */
static void assert_matrix(const QsMarket *market, const Number *expected) {
  QsMatrix *matrix = qs_matrix_from_market(&backend, market, QS_COMPLEX_DOUBLE, QS_NO_TRIANGLE);
  assert_non_null(matrix);
  const int columns = market->columns;
  Number identity[9] = {0}, dense[9];
  for (int k = 0; k < columns; k++) {
    identity[k * (columns + 1)] = 1;
  }
  qs_multiply(matrix, QS_PLAIN, (QsNumber){1, 0}, (QsVectors){identity, columns, columns, 1},
              (QsNumber){0, 0}, (QsVectors){dense, columns, columns, 1});
  assert_close(QS_COMPLEX_DOUBLE, dense, expected, (size_t)market->rows * (size_t)columns);
  qs_matrix_free(matrix);
}

static void every_kind_of_file_is_read_and_written(void **state) {
  (void)state;
  const struct {
    const char *banner, *rest;
    Number dense[9];
  } files[] = {
      {"coordinate real general", "2 3 3\n2 3 1.5\n1 1 -2e1\n2 3 1D0\n", {-20, 0, 0, 0, 0, 2.5}},
      {"coordinate integer symmetric", "2 2 2\n2 1 3\n2 2 4\n", {0, 3, 3, 4}},
      {"coordinate pattern general", "2 2 2\n1 2\n2 2\n", {0, 1, 0, 1}},
      {"coordinate pattern symmetric", "2 2 1\n2 1\n", {0, 1, 1, 0}},
      {"coordinate real skew-symmetric", "2 2 1\n2 1 3\n", {0, -3, 3, 0}},
      {"coordinate real skew-symmetric", "2 2 1\n1 2 3\n", {0, 3, -3, 0}},
      {"coordinate real skew-symmetric", "2 2 2\n1 1 0\n2 1 3\n", {0, -3, 3, 0}},
      {"coordinate unsigned-integer symmetric", "2 2 1\n2 1 3\n", {0, 3, 3, 0}},
      {"coordinate complex general", "1 2 1\n1 2 1 2\n", {0, 1 + 2 * I}},
      {"coordinate complex symmetric", "2 2 1\n2 1 1 2\n", {0, 1 + 2 * I, 1 + 2 * I, 0}},
      {"coordinate complex hermitian", "2 2 2\n1 1 5 0\n2 1 1 2\n", {5, 1 - 2 * I, 1 + 2 * I, 0}},
      {"coordinate complex hermitian", "2 2 1\n1 2 1 2\n", {0, 1 + 2 * I, 1 - 2 * I, 0}},
      {"coordinate complex skew-symmetric", "2 2 1\n2 1 1 2\n", {0, -1 - 2 * I, 1 + 2 * I, 0}},
      {"coordinate real general", "2 2 0\n", {0}},
      {"array real general", "2 3\n1\n2\n3\n0\n5\n6\n", {1, 3, 5, 2, 0, 6}},
      {"array integer symmetric", "3 3\n1\n2\n3\n4\n5\n6\n", {1, 2, 3, 2, 4, 5, 3, 5, 6}},
      {"array real skew-symmetric", "3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0}},
      {"array complex hermitian", "2 2\n1 0\n2 3\n4 0\n", {1, 2 - 3 * I, 2 + 3 * I, 4}},
      {"ARRAY Complex GENERAL\r", "% note\r\n\r\n 1\t1 \r\n\r\n7 8", {7 + 8 * I}}};
  for (size_t k = 0; k < sizeof files / sizeof *files; k++) {
    QsMarket market = read_text(files[k].banner, files[k].rest);
    assert_matrix(&market, files[k].dense);
    assert_int_equal(qs_market_write(&backend, path, &market), QS_OK);
    assert_int_equal(qs_market_read(&pool, path, &market), QS_OK);
    assert_matrix(&market, files[k].dense);
  }
}

static void a_matrix_comes_back_with_the_same_bits(void **state) {
  (void)state;
  Entries e = random_entries((QsShape){50, 50, .type = QS_COMPLEX_DOUBLE, .hermitian = true},
                             SCATTERED, 300);
  for (int k = 0; k < e.count; k++) {
    e.values[k] *= exp(1400 * random_unit() - 700);
  }
  QsMatrix *matrix = build_entries(&e);
  QsMarket written, read;
  qs_market_from_matrix(&pool, matrix, &written);
  qs_market_write(&backend, path, &written);
  assert_int_equal(qs_market_read(&pool, path, &read), QS_OK);
  assert_true(read.symmetry == QS_HERMITIAN && read.count == qs_matrix_facts(matrix).entries);
  assert_memory_equal(read.row_of, written.row_of, (size_t)read.count * sizeof(int));
  assert_memory_equal(read.column_of, written.column_of, (size_t)read.count * sizeof(int));
  assert_memory_equal(read.values, written.values, (size_t)read.count * sizeof(Number));
  qs_matrix_free(matrix);
}

static void values_that_do_not_fit_the_type_are_refused(void **state) {
  (void)state;
  QsMarket market = read_text("array complex general", "1 1\n1 1\n");
  assert_null(qs_matrix_from_market(&backend, &market, QS_DOUBLE, QS_NO_TRIANGLE));
  assert_failure(QS_BAD_INPUT, "complex values");
  market = read_text("array real general", "1 1\n1e60\n");
  assert_null(qs_matrix_from_market(&backend, &market, QS_FLOAT, QS_NO_TRIANGLE));
  assert_failure(QS_BAD_INPUT, "not finite");
  market.values[0] = NAN;
  qs_market_write(&backend, path, &market);
  assert_failure(QS_BAD_INPUT, "not finite");
}

int main(int count, char **words) {
  const struct CMUnitTest tests[] = {TEST(every_kind_of_file_is_read_and_written),
                                     TEST(a_matrix_comes_back_with_the_same_bits),
                                     TEST(values_that_do_not_fit_the_type_are_refused)};
  open_test_backend(count, words);
  close(mkstemp(path));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  remove(path);
  return close_test_backend(failures);
}
