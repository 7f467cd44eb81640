/* The CPU's loops of triangular inversion, for one real type. */
#if !QS_COMPLEX

/* Column j of the inverse needs no earlier column of the block, so it can take its place. */
static void TYPED(invert_base_block)(QsBaseBlock block) {
  Real *data = block.lower.data;
  for (int j = 0; j < block.order; j++) {
    double x[QS_BASE_ORDER] = {0};
    x[j] = 1;
    for (int k = j; k < block.order; k++) {
      x[k] /= qs_base_holds(&block, k, k) ? (double)data[qs_base_place(&block, k, k)] : 1;
      for (int i = k + 1; i < block.order; i++) {
        x[i] -= (double)data[qs_base_place(&block, i, k)] * x[k];
      }
      if (qs_base_holds(&block, k, j)) {
        data[qs_base_place(&block, k, j)] = (Real)x[k];
      }
    }
  }
}

static void TYPED(invert_base_blocks)(QsBackend *backend, const QsDenseTriangle *a) {
  const double start = qs_cpu_start_timer(backend);
  const int count = qs_base_count(a);
#pragma omp parallel for if (count > 2)
  for (int index = 0; index < count; index++) {
    TYPED(invert_base_block)(qs_base_block(a, index));
  }
  qs_cpu_stop_timer(backend, "invert_base_blocks", start);
}

static void TYPED(pack_tile)(double to[TILE][TILE], const QsBlocks *a, int block, int rows,
                             int columns, int row, int column) {
  const Real *data = (const Real *)a->data + block * a->stride;
  for (int c = 0; c < TILE; c++) {
    for (int r = 0; r < TILE; r++) {
      const int i = row + r, j = column + c;
      to[c][r] = qs_is_stored(a, rows, columns, i, j) ? (double)data[i + j * a->leading]
                                                      : qs_implied_entry(a, i, j);
    }
  }
}

static void TYPED(multiply_tile)(const QsBlockProducts *p, QsProductTile t) {
  double sums[TILE][TILE] = {{0}}, left[TILE][TILE], right[TILE][TILE];
  for (int k = t.first; k < t.last; k += TILE) {
    TYPED(pack_tile)(left, &p->left, t.block, t.rows, t.last, t.row, k);
    TYPED(pack_tile)(right, &p->right, t.block, t.last, t.columns, k, t.column);
    add_tile_product(sums, left, right);
  }
  Real *result = (Real *)p->result.data + t.block * p->result.stride;
  for (int j = t.column; j < qs_least(t.column + TILE, t.columns); j++) {
    for (int i = t.row; i < qs_least(t.row + TILE, t.rows); i++) {
      result[i + j * p->result.leading] = (Real)(p->sign * sums[j - t.column][i - t.row]);
    }
  }
}

static void TYPED(multiply_blocks)(QsBackend *backend, const QsBlockProducts *p) {
  const double start = qs_cpu_start_timer(backend);
  const int count = qs_product_tile_count(p, TILE);
#pragma omp parallel for schedule(dynamic) if (count > 4)
  for (int index = 0; index < count; index++) {
    TYPED(multiply_tile)(p, qs_product_tile(p, TILE, index));
  }
  qs_cpu_stop_timer(backend, "multiply_blocks", start);
}

#endif
