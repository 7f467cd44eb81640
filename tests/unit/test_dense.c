/* Dense triangular inversion, against substitution in long doubles. */
#include "quadsparse/dense.h"
#include "support.h"

#include <float.h>
#include <limits.h>
#include <omp.h>
#include <string.h>

typedef struct {
  QsDenseShape shape;
  int leading;
  size_t count, size; /* of the array's entries */
  char *given;
} Sample;

static bool is_stored(QsDenseShape shape, int i, int j) {
  return i < shape.order &&
         (i == j ? !shape.unit_diagonal : (i > j) == (shape.triangle == QS_LOWER));
}

static double entry(const Sample *s, const void *array, int i, int j) {
  const int at = i + j * s->leading;
  return s->shape.type == QS_FLOAT ? ((const float *)array)[at] : ((const double *)array)[at];
}

static void set_entry(const Sample *s, int i, int j, double value) {
  const float narrow = (float)value;
  memcpy(s->given + (size_t)(i + j * s->leading) * s->size,
         s->shape.type == QS_FLOAT ? (const void *)&narrow : &value, s->size);
}

/* Well conditioned. All that lies outside the triangle is NaN, and so would spoil a sum. */
static Sample random_sample(QsDenseShape shape, int padding) {
  const int n = shape.order;
  Sample s = {shape, n + padding, (size_t)(n + padding) * (size_t)n,
              .size = qs_type_size(shape.type)};
  s.given = host_array(s.count, s.size);
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < s.leading; i++) {
      const double u = 2 * random_unit() - 1;
      set_entry(&s, i, j,
                !is_stored(shape, i, j) ? NAN
                : i == j                ? u + copysign(1, u)
                                        : u / sqrt(n));
    }
  }
  return s;
}

static char *inverted_by(QsInverter *inverter, const Sample *s, bool on_host) {
  const size_t bytes = s->count * s->size;
  char *result = memcpy(host_array(s->count, s->size), s->given, bytes);
  char *array = on_host ? result : qs_pool_upload(&pool, result, s->count, s->size);
  assert_non_null(inverter);
  if (qs_invert_triangle(inverter, array, s->leading) == QS_OK && !on_host) {
    backend.ops->download(&backend, result, array, bytes);
  }
  return result;
}

static char *inverted(const Sample *s, bool on_host) {
  QsInverter *inverter = qs_inverter_create(&backend, s->shape);
  char *result = inverted_by(inverter, s, on_host);
  qs_inverter_free(inverter);
  return result;
}

/* Solves T x = e_j. */
static void substitute(const Sample *s, int j, long double *x) {
  const int n = s->shape.order, step = s->shape.triangle == QS_LOWER ? 1 : -1;
  for (int i = 0; i < n; i++) {
    x[i] = i == j;
  }
  for (int k = j; k >= 0 && k < n; k += step) {
    x[k] /= s->shape.unit_diagonal ? 1 : entry(s, s->given, k, k);
    for (int i = k + step; i >= 0 && i < n; i += step) {
      x[i] -= entry(s, s->given, i, k) * x[k];
    }
  }
}

static void check_inverse(const Sample *s, const char *result) {
  const double tolerance = 4 * (s->shape.type == QS_FLOAT ? FLT_EPSILON : DBL_EPSILON);
  long double *x = host_array((size_t)s->leading, sizeof *x);
  assert_int_equal(backend.status, QS_OK);
  for (int j = 0; j < s->shape.order; j++) {
    substitute(s, j, x);
    for (int i = 0; i < s->leading; i++) {
      const size_t at = (size_t)(i + j * s->leading) * s->size;
      if (is_stored(s->shape, i, j) ? !(fabsl(entry(s, result, i, j) - x[i]) <= tolerance)
                                    : memcmp(result + at, s->given + at, s->size) != 0) {
        fail_msg("order %d, triangle %d: entry (%d, %d) is %.17g, where the inverse has %.17Lg",
                 s->shape.order, s->shape.triangle, i, j, entry(s, result, i, j), x[i]);
      }
    }
  }
}

static void triangles_of_every_kind(void **state) {
  const int orders[] = {1, 2, 31, 64, 65, 128, 150, 199};
  for (size_t k = 0; k < sizeof orders / sizeof *orders; k++) {
    for (int kind = 0; kind < 8; kind++) {
      const QsDenseShape shape = {orders[k], kind & 1 ? QS_UPPER : QS_LOWER, kind & 2,
                                  kind & 4 ? QS_FLOAT : QS_DOUBLE};
      const Sample s = random_sample(shape, random_below(4));
      check_inverse(&s, inverted(&s, random_below(4) == 0));
    }
    assert_int_equal(clean_up(state), 0);
  }
}

/* The order leaves a short block at the end of a batch, and one without a partner. */
static void neither_tiles_nor_threads_change_a_bit(void **state) {
  (void)state;
  const int threads = omp_get_max_threads();
  for (int kind = 0; kind < 3; kind++) {
    const Sample s = random_sample((QsDenseShape){421, kind == 1 ? QS_UPPER : QS_LOWER, kind == 1,
                                                  kind == 2 ? QS_FLOAT : QS_DOUBLE},
                                   kind);
    QsInverter *inverter = qs_inverter_create(&backend, s.shape);
    const char *first = inverted_by(inverter, &s, false);
    check_inverse(&s, first);
    for (int k = 1; k <= 2; k++) {
      backend.shapes[0] = (QsLaunchShape){"multiply_blocks", 64 * k, 1, 1};
      backend.shape_count = 1;
      omp_set_num_threads(1 + k);
      const char *again = inverted_by(inverter, &s, false);
      backend.shape_count = 0;
      omp_set_num_threads(threads);
      assert_int_equal(memcmp(again, first, s.count * s.size), 0);
    }
    qs_inverter_free(inverter);
  }
}

static void the_first_zero_pivot_is_named(void **state) {
  (void)state;
  for (int kind = 0; kind < 2; kind++) {
    const Sample s = random_sample(
        (QsDenseShape){100, kind ? QS_UPPER : QS_LOWER, .type = kind ? QS_FLOAT : QS_DOUBLE}, 1);
    QsInverter *inverter = qs_inverter_create(&backend, s.shape);
    set_entry(&s, 99, 99, 0);
    inverted_by(inverter, &s, kind);
    assert_failure(QS_BAD_PIVOT, "in row 99");
    set_entry(&s, 0, 0, -0.0);
    inverted_by(inverter, &s, kind);
    assert_failure(QS_BAD_PIVOT, "in row 0");
    set_entry(&s, 0, 0, 1);
    set_entry(&s, 99, 99, 1);
    check_inverse(&s, inverted_by(inverter, &s, kind));
    qs_inverter_free(inverter);
  }
}

static void bad_calls_are_refused_with_their_cause(void **state) {
  (void)state;
  const size_t held = backend.bytes_held;
  assert_null(qs_inverter_create(&backend, (QsDenseShape){-1, .triangle = QS_LOWER}));
  assert_failure(QS_BAD_INPUT, "order -1");
  assert_null(qs_inverter_create(&backend, (QsDenseShape){.order = 2}));
  assert_failure(QS_BAD_INPUT, "a lower or an upper triangle");
  assert_null(qs_inverter_create(&backend, (QsDenseShape){2, QS_LOWER, .type = QS_COMPLEX_FLOAT}));
  assert_failure(QS_BAD_INPUT, "not complex");
  assert_null(qs_inverter_create(&backend, (QsDenseShape){INT_MAX, .triangle = QS_LOWER}));
  assert_failure(QS_NO_MEMORY, "no room");

  QsInverter *inverter = qs_inverter_create(&backend, (QsDenseShape){2, .triangle = QS_LOWER});
  double matrix[] = {2, 8, 7, 4};
  qs_invert_triangle(inverter, matrix, 1);
  assert_failure(QS_BAD_INPUT, "leading dimension 1");
  qs_invert_triangle(inverter, NULL, 2);
  assert_failure(QS_BAD_INPUT, "no matrix");
  assert_int_equal(qs_invert_triangle(inverter, matrix, 2), QS_OK);
  assert_true(matrix[0] == 0.5 && matrix[1] == -1 && matrix[2] == 7 && matrix[3] == 0.25);
  qs_inverter_free(inverter);

  inverter = qs_inverter_create(&backend, (QsDenseShape){0, .triangle = QS_UPPER});
  assert_int_equal(qs_invert_triangle(inverter, NULL, 0), QS_OK);
  qs_inverter_free(inverter);
  assert_int_equal(backend.bytes_held, held);
}

int main(int count, char **words) {
  const struct CMUnitTest tests[] = {
      TEST(triangles_of_every_kind), TEST(neither_tiles_nor_threads_change_a_bit),
      TEST(the_first_zero_pivot_is_named), TEST(bad_calls_are_refused_with_their_cause)};
  open_test_backend(count, words);
  return close_test_backend(cmocka_run_group_tests(tests, NULL, NULL));
}
