/* Batches of dense blocks, and the tiles of their products with triangular factors. */
#pragma once

#include "dense/scalars.h"

/* Entry (i, j) of block b is data[b stride + i + j leading]. */
typedef struct {
  void *data;
  ptrdiff_t leading, stride;
  QsTriangle triangle;
  bool unit_diagonal;
} QsBlocks;

QS_INLINE int qs_least(int a, int b) {
  return a < b ? a : b;
}

/* Is the entry in memory, in a block that is cut off at `rows` and `columns`? */
QS_INLINE bool qs_is_stored(const QsBlocks *a, int rows, int columns, int i, int j) {
  const int depth = a->triangle == QS_LOWER ? i - j : j - i;
  return i < rows && j < columns && (a->triangle == QS_NO_TRIANGLE || depth >= a->unit_diagonal);
}

/* The value of one that is not. */
QS_INLINE int qs_implied_entry(const QsBlocks *a, int i, int j) {
  return a->unit_diagonal && i == j;
}

/* result = sign left right for each of `count` blocks, where one factor is triangular. The results
 * are `size` by `size`, but for the last. */
typedef struct {
  QsBlocks left, right, result;
  double sign;
  int count, size, last_rows, last_columns;
} QsBlockProducts;

/* A square tile from (row, column) of a result that is `rows` by `columns`. Only the inner indices
 * first <= k < last meet the triangle; there are none for a tile outside the result. */
typedef struct {
  int block, row, column, rows, columns, first, last;
} QsProductTile;

/* `width` divides the blocks' size. */
QS_INLINE int qs_product_tile_count(const QsBlockProducts *p, int width) {
  return p->count * (p->size / width) * (p->size / width);
}

/* The tiles with the longest sums come first, which balances the load. */
QS_INLINE QsProductTile qs_product_tile(const QsBlockProducts *p, int width, int index) {
  const bool on_left = p->left.triangle != QS_NO_TRIANGLE;
  const bool from_zero = p->left.triangle == QS_LOWER || p->right.triangle == QS_UPPER;
  const int side = p->size / width, rank = index / side / p->count;
  const int along = (from_zero ? side - 1 - rank : rank) * width, across = index % side * width;
  QsProductTile tile;
  tile.block = index / side % p->count;
  tile.row = on_left ? along : across;
  tile.column = on_left ? across : along;
  tile.rows = tile.block == p->count - 1 ? p->last_rows : p->size;
  tile.columns = tile.block == p->count - 1 ? p->last_columns : p->size;
  const int inner = on_left ? tile.rows : tile.columns;
  tile.first = from_zero ? 0 : along;
  tile.last = from_zero ? qs_least(along + width, inner) : inner;
  if (tile.row >= tile.rows || tile.column >= tile.columns) {
    tile.last = tile.first;
  }
  return tile;
}
