/* The work of blas_program.c in one scalar type. */

/* Never zero. The real types drop the imaginary part. */
static Scalar OWN(number)(void) {
  const int re = 1 + draw(2), sign = 2 * draw(2) - 1, im = draw(3) - 1;
  return (Scalar)((double)(sign * re) + (double)im * I);
}

static void OWN(fill)(Scalar *array) {
  for (int k = 0; k < ROOM; k++) {
    array[k] = OWN(number)();
  }
}

static void OWN(show)(const char *label, int setting, const Scalar *array, int count) {
  printf("%s %s %d:", __func__, label, setting);
  for (int k = 0; k < count; k++) {
    printf(" %.9g %.9g", creal(array[k]) + 0.0, cimag(array[k]) + 0.0);
  }
  putchar('\n');
}

static void OWN(level_1)(enum blas_base_type base, int step) {
  const int indices[] = {7, 1, 4, 12, 2};
  Scalar x[ROOM], all[ROOM], *y = step > 0 ? all : all + ROOM - 1, dots[2] = {0};
  OWN(fill)(x);
  OWN(fill)(all);
  CHECK(BLAS(usdot)(blas_no_conj, 5, x, indices, y, step, &dots[0], base));
  CHECK(BLAS(usdot)(blas_conj, 5, x, indices, y, step, &dots[1], base));
  OWN(show)("usdot", step, dots, 2);
  CHECK(BLAS(usga)(5, y, step, x, indices, base));
  OWN(show)("usga", step, x, 6);
  CHECK(BLAS(ussc)(3, x + 6, y, step, indices, base));
  OWN(show)("ussc", step, all, ROOM);
  CHECK(BLAS(usgz)(4, y, step, x, indices, base));
  OWN(show)("usgz x", step, x, 6);
  OWN(show)("usgz y", step, all, ROOM);
}

static void OWN(multiply)(blas_sparse_matrix A, enum blas_trans_type trans, int gaps) {
  const int by_column = gaps ? WIDE + 1 : N, by_row = gaps ? 4 : 3;
  Scalar x[ROOM], y[ROOM], alpha = OWN(number)();
  OWN(fill)(x);
  OWN(fill)(y);
  CHECK(BLAS(usmv)(trans, VALUE(alpha), A, x, 1, y, 1));
  CHECK(BLAS(usmv)(trans, VALUE(alpha), A, x, 2, y, 3));
  OWN(show)("usmv", trans, y, ROOM);
  CHECK(BLAS(usmm)(blas_colmajor, trans, 3, VALUE(alpha), A, x, by_column, y, by_column));
  OWN(show)("usmm by column", trans, y, ROOM);
  CHECK(BLAS(usmm)(blas_rowmajor, trans, 3, VALUE(alpha), A, x, by_row, y, by_row));
  OWN(show)("usmm by row", trans, y, ROOM);
}

static void OWN(solve)(blas_sparse_matrix T, enum blas_trans_type trans) {
  Scalar x[ROOM], alpha = OWN(number)();
  OWN(fill)(x);
  CHECK(BLAS(ussv)(trans, VALUE(alpha), T, x, 1));
  CHECK(BLAS(ussv)(trans, VALUE(alpha), T, x + N, 2));
  OWN(show)("ussv", trans, x, ROOM);
  OWN(fill)(x);
  CHECK(BLAS(ussm)(blas_colmajor, trans, 3, VALUE(alpha), T, x, N + 1));
  OWN(show)("ussm by column", trans, x, ROOM);
}

static void OWN(show_rows)(blas_sparse_matrix A, int first, int last, int base) {
  Scalar values[ROOM];
  int rows[ROOM], columns[ROOM], counts[2] = {0};
  CHECK(BLAS(usget_rows_nnz)(A, first, last, &counts[0]));
  CHECK(BLAS(usget_rows_sparse)(A, values, rows, columns, &counts[1], first, last));
  OWN(show)("rows", counts[0], values, counts[1]);
  for (int k = 0; k < counts[1]; k++) {
    CHECK(BLAS(usget_element)(A, rows[k], columns[k], &values[k]));
    printf(" (%d, %d)", rows[k], columns[k]);
  }
  OWN(show)("elements", counts[1], values, counts[1]);
  if (counts[1] > 0 && rows[0] != columns[0] && base == blas_zero_base) {
    values[0] = OWN(number)();
    CHECK(BLAS(usset_element)(A, rows[0], columns[0], values));
  }
}

static void OWN(extensions)(blas_sparse_matrix A, int diagonal, int base) {
  Scalar values[ROOM];
  int count = 0;
  OWN(show_rows)(A, 3, 5, base);
  if (BLAS_usgp(A, blas_triangular) == 1 && diagonal != blas_unit_diag) {
    for (int k = 0; k < N; k++) {
      values[k] = (Scalar)(1 + draw(2));
    }
    CHECK(BLAS(usrows_scale)(A, values, blas_no_trans));
  }
  CHECK(BLAS(usget_matrix_nnz)(A, &count));
  if (BLAS_usgp(A, blas_num_rows) == BLAS_usgp(A, blas_num_cols)) {
    CHECK(BLAS(usget_diag)(A, values));
    OWN(show)("diagonal", count, values, N);
  }
}

static void OWN(use)(const char *label, blas_sparse_matrix A, int diagonal, int base) {
  const int properties[] = {blas_num_rows,         blas_num_cols,         blas_num_nonzeros,
                            blas_general,          blas_symmetric,        blas_triangular,
                            blas_lower_triangular, blas_upper_triangular, blas_lower_symmetric,
                            blas_upper_symmetric,  blas_single_precision, blas_double_precision};
  printf("%s %s:", __func__, label);
  for (size_t k = 0; k < sizeof properties / sizeof *properties; k++) {
    printf(" %d", BLAS_usgp(A, properties[k]));
  }
  putchar('\n');
  OWN(extensions)(A, diagonal, base);
  for (int trans = blas_no_trans; trans <= blas_conj_trans; trans++) {
    OWN(multiply)(A, (enum blas_trans_type)trans, diagonal != blas_unit_diag);
    if (BLAS_usgp(A, blas_triangular) == 1) {
      OWN(solve)(A, (enum blas_trans_type)trans);
    }
  }
  CHECK(BLAS_usds(A));
}

static void OWN(by_points)(int base) {
  const int rows[] = {3, 11, 1, 3}, columns[] = {14, 2, 5, 14};
  Scalar values[ROOM];
  OWN(fill)(values);
  values[3] = values[0];
  const blas_sparse_matrix A = BLAS(uscr_begin)(N, WIDE);
  CHECK(BLAS_ussp(A, base));
  CHECK(BLAS(uscr_insert_entry)(A, VALUE(values[4]), 4, 4));
  CHECK(BLAS(uscr_insert_entries)(A, 4, values, rows, columns));
  CHECK(BLAS(uscr_insert_row)(A, 6, 3, values + 5, columns));
  CHECK(BLAS(uscr_insert_col)(A, 9, 3, values + 8, rows));
  CHECK(BLAS(uscr_insert_clique)(A, 2, 3, values + 11, 3, 1, (int[]){8, 2}, (int[]){1, 13, 7}));
  CHECK(BLAS(uscr_end)(A));
  OWN(use)("points", A, blas_non_unit_diag, base);
}

static void OWN(by_blocks)(void) {
  Scalar values[ROOM];
  OWN(fill)(values);
  blas_sparse_matrix A = BLAS(uscr_block_begin)(N / 2, WIDE / 3, 2, 3);
  CHECK(BLAS(uscr_insert_block)(A, values, 3, 1, 0, 1));
  CHECK(BLAS(uscr_insert_block)(A, values + 6, 1, 2, 5, 4));
  CHECK(BLAS_uscr_end(A));
  OWN(use)("blocks", A, blas_non_unit_diag, blas_zero_base);
  A = BLAS(uscr_variable_block_begin)(3, 2, (int[]){2, 7, 3}, (int[]){4, 5});
  CHECK(BLAS(uscr_insert_block)(A, values, 5, 1, 2, 1));
  CHECK(BLAS(uscr_insert_block)(A, values + 15, 4, 1, 1, 0));
  CHECK(BLAS_uscr_end(A));
  OWN(use)("variable blocks", A, blas_non_unit_diag, blas_zero_base);
}

static void OWN(by_half)(int structure, int diagonal) {
  const int lower = (structure - blas_lower_triangular) % 2 == 0;
  const blas_sparse_matrix A = BLAS(uscr_begin)(N, N);
  CHECK(BLAS_ussp(A, structure));
  CHECK(BLAS_ussp(A, diagonal));
  for (int i = 0; i < N; i++) {
    for (int j = 0; j <= i; j++) {
      Scalar value = i == j ? (Scalar)(1 + draw(2)) : OWN(number)();
      if (i == j ? diagonal == blas_non_unit_diag : draw(4) == 0) {
        CHECK(BLAS(uscr_insert_entry)(A, VALUE(value), lower ? i : j, lower ? j : i));
      }
    }
  }
  CHECK(BLAS(uscr_end)(A));
  OWN(use)("half", A, diagonal, blas_zero_base);
}

static void OWN(run)(void) {
  for (int base = blas_zero_base; base <= blas_one_base; base++) {
    OWN(level_1)((enum blas_base_type)base, 1);
    OWN(level_1)((enum blas_base_type)base, 3);
    OWN(level_1)((enum blas_base_type)base, -2);
    OWN(by_points)(base);
  }
  OWN(by_blocks)();
  for (int structure = blas_lower_triangular; structure <= blas_upper_hermitian; structure++) {
    OWN(by_half)(structure, blas_non_unit_diag);
    OWN(by_half)(structure, blas_unit_diag);
  }
}

#undef Scalar
#undef BLAS
#undef OWN
#undef VALUE
