/* Single entries of a matrix, by the places of their values. A symmetric or Hermitian matrix has
 * both halves here, and an entry shares its place with its mirror image. */
#pragma once

#include "rsb/matrix_parts.h"

/* Writes a row's ascending columns and their places, unless the arrays are NULL. Returns the count.
 */
int qs_list_row(const QsMatrix *matrix, int row, int *columns, int *places);

/* QS_ABSENT for what is not in the pattern. */
int qs_find_place(const QsMatrix *matrix, int row, int column);

/* Writes values to distinct places, which are listed on the host, and waits for it. */
void qs_store_values(QsMatrix *matrix, const int *places, int count, const void *values);
