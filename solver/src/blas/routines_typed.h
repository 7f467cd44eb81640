/* The standard's routines for one scalar type. */
#if QS_COMPLEX
#define Value const void *
#define Item void
#define ADDRESS(value) (value)
#else
#define Value Real
#define Item Real
#define ADDRESS(value) (&(value))
#endif

int BLAS(usdot)(enum blas_conj_type conjugate, int nz, const Item *x, const int *indx,
                const Item *y, int incy, Item *r, enum blas_base_type index_base) {
  const QsVectorWork work = conjugate == blas_conj      ? QS_CONJUGATE_DOT
                            : conjugate == blas_no_conj ? QS_DOT
                                                        : QS_NO_VECTOR_WORK;
  return qs_blas_level_1(TYPE, sparse(work, x, indx, y, incy, index_base), nz, r);
}

int BLAS(usaxpy)(int nz, Value alpha, const Item *x, const int *indx, Item *y, int incy,
                 enum blas_base_type index_base) {
  return qs_blas_level_1(TYPE, sparse(QS_AXPY, x, indx, y, incy, index_base), nz, ADDRESS(alpha));
}

int BLAS(usga)(int nz, const Item *y, int incy, Item *x, const int *indx,
               enum blas_base_type index_base) {
  return qs_blas_level_1(TYPE, sparse(QS_GATHER, x, indx, y, incy, index_base), nz, NULL);
}

int BLAS(usgz)(int nz, Item *y, int incy, Item *x, const int *indx,
               enum blas_base_type index_base) {
  return qs_blas_level_1(TYPE, sparse(QS_GATHER_AND_ZERO, x, indx, y, incy, index_base), nz, NULL);
}

int BLAS(ussc)(int nz, const Item *x, Item *y, int incy, const int *indx,
               enum blas_base_type index_base) {
  return qs_blas_level_1(TYPE, sparse(QS_SCATTER, x, indx, y, incy, index_base), nz, NULL);
}

int BLAS(usmv)(enum blas_trans_type transa, Value alpha, blas_sparse_matrix A, const Item *x,
               int incx, Item *y, int incy) {
  return qs_blas_multiply(TYPE, transa, ADDRESS(alpha), A, one(x, incx), one(y, incy));
}

int BLAS(ussv)(enum blas_trans_type transt, Value alpha, blas_sparse_matrix T, Item *x, int incx) {
  return qs_blas_solve(TYPE, transt, ADDRESS(alpha), T, one(x, incx));
}

int BLAS(usmm)(enum blas_order_type order, enum blas_trans_type transa, int nrhs, Value alpha,
               blas_sparse_matrix A, const Item *b, int ldb, Item *c, int ldc) {
  return qs_blas_multiply(TYPE, transa, ADDRESS(alpha), A, many(order, nrhs, b, ldb),
                          many(order, nrhs, c, ldc));
}

int BLAS(ussm)(enum blas_order_type order, enum blas_trans_type transt, int nrhs, Value alpha,
               blas_sparse_matrix T, Item *b, int ldb) {
  return qs_blas_solve(TYPE, transt, ADDRESS(alpha), T, many(order, nrhs, b, ldb));
}

blas_sparse_matrix BLAS(uscr_begin)(int m, int n) {
  return qs_blas_begin(TYPE, false, (QsBlasAxis){m, 1, NULL}, (QsBlasAxis){n, 1, NULL});
}

blas_sparse_matrix BLAS(uscr_block_begin)(int Mb, int Nb, int k, int l) {
  return qs_blas_begin(TYPE, true, (QsBlasAxis){Mb, k, NULL}, (QsBlasAxis){Nb, l, NULL});
}

blas_sparse_matrix BLAS(uscr_variable_block_begin)(int Mb, int Nb, const int *k, const int *l) {
  return qs_blas_begin(TYPE, true, (QsBlasAxis){Mb, k ? 0 : -1, k},
                       (QsBlasAxis){Nb, l ? 0 : -1, l});
}

int BLAS(uscr_insert_entry)(blas_sparse_matrix A, Value val, int i, int j) {
  return qs_blas_insert(TYPE, A, list(1, ADDRESS(val), &i, 0, &j, 0));
}

int BLAS(uscr_insert_entries)(blas_sparse_matrix A, int nz, const Item *val, const int *indx,
                              const int *jndx) {
  return qs_blas_insert(TYPE, A, list(nz, val, indx, 1, jndx, 1));
}

int BLAS(uscr_insert_col)(blas_sparse_matrix A, int j, int nz, const Item *val, const int *indx) {
  return qs_blas_insert(TYPE, A, list(nz, val, indx, 1, &j, 0));
}

int BLAS(uscr_insert_row)(blas_sparse_matrix A, int i, int nz, const Item *val, const int *indx) {
  return qs_blas_insert(TYPE, A, list(nz, val, &i, 0, indx, 1));
}

int BLAS(uscr_insert_clique)(blas_sparse_matrix A, int k, int l, const Item *val, int row_stride,
                             int col_stride, const int *indx, const int *jndx) {
  const QsBlasPatch clique = {
      {k, l}, val, {row_stride, col_stride}, {{indx, {1, 0}}, {jndx, {0, 1}}}};
  return qs_blas_insert(TYPE, A, clique);
}

int BLAS(uscr_insert_block)(blas_sparse_matrix A, const Item *val, int row_stride, int col_stride,
                            int i, int j) {
  const QsBlasPatch block = {.values = val, .strides = {row_stride, col_stride}};
  return qs_blas_insert_block(TYPE, A, block, i, j);
}

int BLAS(uscr_end)(blas_sparse_matrix A) {
  return qs_blas_end(&(QsType){TYPE}, A);
}

int BLAS(usget_element)(blas_sparse_matrix A, int i, int j, Item *v) {
  return qs_blas_get_element(TYPE, A, i, j, v);
}

int BLAS(usset_element)(blas_sparse_matrix A, int i, int j, const Item *v) {
  return qs_blas_set_elements(TYPE, A, (QsTriplets){1, &i, &j, v});
}

int BLAS(usset_elements)(blas_sparse_matrix A, const int *ia, const int *ja, const Item *va,
                         int nnz) {
  return qs_blas_set_elements(TYPE, A, (QsTriplets){nnz, ia, ja, va});
}

int BLAS(usget_diag)(blas_sparse_matrix A, Item *d) {
  return qs_blas_get_diagonal(TYPE, A, d);
}

int BLAS(usget_matrix_nnz)(blas_sparse_matrix A, int *nnz) {
  return qs_blas_count_entries(TYPE, A, nnz);
}

int BLAS(usget_rows_nnz)(blas_sparse_matrix A, int fr, int lr, int *nnz) {
  return qs_blas_get_rows(TYPE, A, (QsBlasRows){fr, lr, true, .count = nnz});
}

int BLAS(usget_rows_sparse)(blas_sparse_matrix A, Item *va, int *ia, int *ja, int *nnz, int fr,
                            int lr) {
  return qs_blas_get_rows(TYPE, A, (QsBlasRows){fr, lr, false, nnz, ia, ja, va});
}

int BLAS(usget_infinity_norm)(blas_sparse_matrix A, Item *norm, enum blas_trans_type trans) {
  return qs_blas_infinity_norm(TYPE, A, trans, norm);
}

int BLAS(usrows_scale)(blas_sparse_matrix A, const Item *d, enum blas_trans_type trans) {
  return qs_blas_scale_rows(TYPE, A, trans, d);
}

#undef Value
#undef Item
#undef ADDRESS
