/* Seeded matrices and vectors of any scalar type, kept beside the library as complex doubles. */
#ifndef RSBFLOW_TESTS_ANY_TYPE_H
#define RSBFLOW_TESTS_ANY_TYPE_H

#include "support.h"

#include <complex.h>

typedef double complex Number;

/* One that the type holds exactly. */
Number random_number(QsType type);
Number *random_numbers(QsType type, size_t count);

void *narrowed(QsType type, const Number *numbers, size_t count);
Number *widened(QsType type, const void *array, size_t count);

/* Within the type's rounding over sums of some thousand terms. */
void assert_close(QsType type, const Number *got, const Number *expected, size_t count);

typedef struct {
  QsShape shape;
  int count, *rows, *columns;
  Number *values;
} Entries;

typedef enum { SCATTERED, BANDED, UNEVEN, PATTERNS } Pattern;

/* About `count` entries with duplicates, in both halves if the shape has a symmetry. A triangle
 * also gets a diagonal that dominates its rows and columns; so does the former, if `count`
 * is odd. */
Entries random_entries(QsShape shape, Pattern pattern, int count);
QsMatrix *build_entries(const Entries *entries);

/* y += op(A) x, straight from the definition. */
void add_product(const Entries *entries, QsOperation operation, const Number *x, Number *y);

#endif
