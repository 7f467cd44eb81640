/* librsb's extensions of the Sparse BLAS, with the type as an argument. */
#pragma once

#include "blas/blas_parts.h"

int qs_blas_get_element(QsType type, blas_sparse_matrix number, int row, int column, void *value);
int qs_blas_set_elements(QsType type, blas_sparse_matrix number, QsTriplets given);
int qs_blas_get_diagonal(QsType type, blas_sparse_matrix number, void *diagonal);
int qs_blas_count_entries(QsType type, blas_sparse_matrix number, int *count);

/* Rows `first` to `last`, counted from the handle's base. */
typedef struct {
  int first, last;
  bool count_only;
  int *count, *rows, *columns;
  void *values;
} QsBlasRows;

int qs_blas_get_rows(QsType type, blas_sparse_matrix number, QsBlasRows wanted);

int qs_blas_infinity_norm(QsType type, blas_sparse_matrix number, int transpose, void *norm);
int qs_blas_scale_rows(QsType type, blas_sparse_matrix number, int transpose, const void *factors);
