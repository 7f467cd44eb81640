/* The inverse of a dense triangular matrix, by recursive halving. */
#ifndef QUADSPARSE_DENSE_H
#define QUADSPARSE_DENSE_H

#include "quadsparse/matrix.h"

QS_PUBLIC_BEGIN

typedef struct QsInverter QsInverter;

typedef struct {
  int order;
  QsTriangle triangle;
  bool unit_diagonal; /* the diagonal counts as ones, and keeps whatever it holds */
  QsType type;        /* QS_DOUBLE or QS_FLOAT */
} QsDenseShape;

/* Holds the workspace for triangles of one shape: order^2 / 4 entries. NULL on failure, with the
 * cause in the back end. */
QsInverter *qs_inverter_create(QsBackend *backend, QsDenseShape shape);
void qs_inverter_free(QsInverter *inverter);

/* Replaces a triangle by its inverse, and leaves the rest of the array as it is. Entry (i, j) is
 * matrix[i + j leading], as in LAPACK; for a matrix stored by rows, name the other triangle.
 *
 * The array may be in host or device memory. A zero on the diagonal gives QS_BAD_PIVOT, and spoils
 * the triangle. So the call waits for a GPU, unless the array is there and has a unit diagonal. */
QsStatus qs_invert_triangle(QsInverter *inverter, void *matrix, ptrdiff_t leading);

QS_PUBLIC_END
#endif
