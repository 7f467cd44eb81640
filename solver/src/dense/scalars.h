/* The four scalar types: their arithmetic, and their tables of kernels. */
#pragma once

#include "backend/kernel_table.h"
#include "quadsparse/matrix.h"

#ifdef __CUDA_ARCH__
#define QS_STREAMING_LOAD(pointer) __ldcs(pointer) /* a load that is not worth caching */
#define QS_NO_UNROLL _Pragma("unroll 1")           /* a loop that is not worth registers */
#else
#define QS_NO_UNROLL
#define QS_STREAMING_LOAD(pointer) (*(pointer))
#endif

enum { QS_ABSENT = -1 }; /* in place of an index */

/* nvcc has no _Complex. */
typedef struct {
  float re, im;
} QsFloatPair;

typedef double d_real, d_scalar, z_real;
typedef float s_real, s_scalar, c_real;
typedef QsNumber z_scalar;
typedef QsFloatPair c_scalar;
#define d_type 0 /* the QsType, for the preprocessor */
#define s_type 1
#define z_type 2
#define c_type 3

#define Real TYPED(real)
#define Scalar TYPED(scalar)
#define QS_COMPLEX (TYPED(type) >= z_type)
#define ZERO TYPED(narrow)(qs_real(0))
#define ADD(a, b) TYPED(add)(a, b)
#define MUL(a, b) TYPED(mul)(a, b)

QS_INLINE QsNumber qs_real(double value) {
  const QsNumber number = {value, 0};
  return number;
}

#define QS_TEMPLATE "dense/scalar_typed.h"
#include "dense/each_type.h"

/* For a type known only at run time. */
static inline bool qs_is_complex(QsType type) {
  return type == QS_COMPLEX_DOUBLE || type == QS_COMPLEX_FLOAT;
}

QS_INLINE QsNumber qs_get_number(QsType type, const void *array, ptrdiff_t index) {
  switch (type) {
  case QS_DOUBLE:
    return d_widen(((const double *)array)[index]);
  case QS_FLOAT:
    return s_widen(((const float *)array)[index]);
  case QS_COMPLEX_DOUBLE:
    return ((const QsNumber *)array)[index];
  default:
    return c_widen(((const QsFloatPair *)array)[index]);
  }
}

QS_INLINE void qs_set_number(QsType type, void *array, ptrdiff_t index, QsNumber number) {
  switch (type) {
  case QS_DOUBLE:
    ((double *)array)[index] = d_narrow(number);
    break;
  case QS_FLOAT:
    ((float *)array)[index] = s_narrow(number);
    break;
  case QS_COMPLEX_DOUBLE:
    ((QsNumber *)array)[index] = number;
    break;
  default:
    ((QsFloatPair *)array)[index] = c_narrow(number);
  }
}

QS_INLINE bool qs_is_finite(QsNumber number) {
  return isfinite(number.re) && isfinite(number.im);
}

QS_INLINE bool qs_is_nearly_real(QsNumber number) {
  return fabs(number.im) <= 1e-6 * fabs(number.re); /* but for a float's rounding */
}

/* A table for each QsType, from a LIST(ROW, T) whose names begin with the type's prefix T. */
// clang-format off
#define QS_TYPED_TABLES(Type, tables, LIST)                                                        \
  LIST(QS_ROW_LOOP, d_) LIST(QS_ROW_LOOP, s_) LIST(QS_ROW_LOOP, z_) LIST(QS_ROW_LOOP, c_)          \
  const Type(tables)[] = {{LIST(QS_ROW_ENTRY, d_)}, {LIST(QS_ROW_ENTRY, s_)},                      \
                          {LIST(QS_ROW_ENTRY, z_)}, {LIST(QS_ROW_ENTRY, c_)}};
#define QS_REAL_TABLES(Type, tables, LIST)                                                         \
  LIST(QS_ROW_LOOP, d_) LIST(QS_ROW_LOOP, s_)                                                      \
  const Type(tables)[] = {{LIST(QS_ROW_ENTRY, d_)}, {LIST(QS_ROW_ENTRY, s_)}};
// clang-format on
