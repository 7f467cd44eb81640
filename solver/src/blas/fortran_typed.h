/* The Fortran 77 subroutines for one scalar type. */
#if QS_COMPLEX
#define Item void
#define VALUE(address) (address)
#else
#define Item Real
#define VALUE(address) (*(address))
#endif

void FORTRAN(usdot)(const int *conjugate, const int *nz, const Item *x, const int *indx,
                    const Item *y, const int *incy, Item *r, const int *index_base, int *istat) {
  *istat = BLAS(usdot)(*conjugate, *nz, x, indx, y, *incy, r, *index_base);
}

void FORTRAN(usaxpy)(const int *nz, const Item *alpha, const Item *x, const int *indx, Item *y,
                     const int *incy, const int *index_base, int *istat) {
  *istat = BLAS(usaxpy)(*nz, VALUE(alpha), x, indx, y, *incy, *index_base);
}

void FORTRAN(usga)(const int *nz, const Item *y, const int *incy, Item *x, const int *indx,
                   const int *index_base, int *istat) {
  *istat = BLAS(usga)(*nz, y, *incy, x, indx, *index_base);
}

void FORTRAN(usgz)(const int *nz, Item *y, const int *incy, Item *x, const int *indx,
                   const int *index_base, int *istat) {
  *istat = BLAS(usgz)(*nz, y, *incy, x, indx, *index_base);
}

void FORTRAN(ussc)(const int *nz, const Item *x, Item *y, const int *incy, const int *indx,
                   const int *index_base, int *istat) {
  *istat = BLAS(ussc)(*nz, x, y, *incy, indx, *index_base);
}

void FORTRAN(usmv)(const int *transa, const Item *alpha, const int *A, const Item *x,
                   const int *incx, Item *y, const int *incy, int *istat) {
  *istat = BLAS(usmv)(*transa, VALUE(alpha), *A, x, *incx, y, *incy);
}

void FORTRAN(ussv)(const int *transt, const Item *alpha, const int *T, Item *x, const int *incx,
                   int *istat) {
  *istat = BLAS(ussv)(*transt, VALUE(alpha), *T, x, *incx);
}

void FORTRAN(usmm)(const int *order, const int *transa, const int *nrhs, const Item *alpha,
                   const int *A, const Item *b, const int *ldb, Item *c, const int *ldc,
                   int *istat) {
  *istat = BLAS(usmm)(*order, *transa, *nrhs, VALUE(alpha), *A, b, *ldb, c, *ldc);
}

void FORTRAN(ussm)(const int *order, const int *transt, const int *nrhs, const Item *alpha,
                   const int *T, Item *b, const int *ldb, int *istat) {
  *istat = BLAS(ussm)(*order, *transt, *nrhs, VALUE(alpha), *T, b, *ldb);
}

void FORTRAN(uscr_begin)(const int *m, const int *n, int *A, int *istat) {
  count_from_one(BLAS(uscr_begin)(*m, *n), A, istat);
}

void FORTRAN(uscr_block_begin)(const int *Mb, const int *Nb, const int *k, const int *l, int *A,
                               int *istat) {
  count_from_one(BLAS(uscr_block_begin)(*Mb, *Nb, *k, *l), A, istat);
}

void FORTRAN(uscr_variable_block_begin)(const int *Mb, const int *Nb, const int *k, const int *l,
                                        int *A, int *istat) {
  count_from_one(BLAS(uscr_variable_block_begin)(*Mb, *Nb, k, l), A, istat);
}

void FORTRAN(uscr_insert_entry)(const int *A, const Item *val, const int *i, const int *j,
                                int *istat) {
  *istat = BLAS(uscr_insert_entry)(*A, VALUE(val), *i, *j);
}

void FORTRAN(uscr_insert_entries)(const int *A, const int *nz, const Item *val, const int *indx,
                                  const int *jndx, int *istat) {
  *istat = BLAS(uscr_insert_entries)(*A, *nz, val, indx, jndx);
}

void FORTRAN(uscr_insert_col)(const int *A, const int *j, const int *nz, const Item *val,
                              const int *indx, int *istat) {
  *istat = BLAS(uscr_insert_col)(*A, *j, *nz, val, indx);
}

void FORTRAN(uscr_insert_row)(const int *A, const int *i, const int *nz, const Item *val,
                              const int *indx, int *istat) {
  *istat = BLAS(uscr_insert_row)(*A, *i, *nz, val, indx);
}

void FORTRAN(uscr_insert_clique)(const int *A, const int *k, const int *l, const Item *val,
                                 const int *row_stride, const int *col_stride, const int *indx,
                                 const int *jndx, int *istat) {
  *istat = BLAS(uscr_insert_clique)(*A, *k, *l, val, *row_stride, *col_stride, indx, jndx);
}

void FORTRAN(uscr_insert_block)(const int *A, const Item *val, const int *row_stride,
                                const int *col_stride, const int *i, const int *j, int *istat) {
  *istat = BLAS(uscr_insert_block)(*A, val, *row_stride, *col_stride, *i, *j);
}

void FORTRAN(uscr_end)(const int *A, int *istat) {
  *istat = BLAS(uscr_end)(*A);
}

void FORTRAN(usget_element)(const int *A, const int *i, const int *j, Item *v, int *istat) {
  *istat = BLAS(usget_element)(*A, *i, *j, v);
}

void FORTRAN(usset_element)(const int *A, const int *i, const int *j, const Item *v, int *istat) {
  *istat = BLAS(usset_element)(*A, *i, *j, v);
}

void FORTRAN(usset_elements)(const int *A, const int *ia, const int *ja, const Item *va,
                             const int *nnz, int *istat) {
  *istat = BLAS(usset_elements)(*A, ia, ja, va, *nnz);
}

void FORTRAN(usget_diag)(const int *A, Item *d, int *istat) {
  *istat = BLAS(usget_diag)(*A, d);
}

void FORTRAN(usget_matrix_nnz)(const int *A, int *nnz, int *istat) {
  *istat = BLAS(usget_matrix_nnz)(*A, nnz);
}

void FORTRAN(usget_rows_nnz)(const int *A, const int *fr, const int *lr, int *nnz, int *istat) {
  *istat = BLAS(usget_rows_nnz)(*A, *fr, *lr, nnz);
}

void FORTRAN(usget_rows_sparse)(const int *A, Item *va, int *ia, int *ja, int *nnz, const int *fr,
                                const int *lr, int *istat) {
  *istat = BLAS(usget_rows_sparse)(*A, va, ia, ja, nnz, *fr, *lr);
}

void FORTRAN(usget_infinity_norm)(const int *A, Item *norm, const int *trans, int *istat) {
  *istat = BLAS(usget_infinity_norm)(*A, norm, *trans);
}

void FORTRAN(usrows_scale)(const int *A, const Item *d, const int *trans, int *istat) {
  *istat = BLAS(usrows_scale)(*A, d, *trans);
}

#undef Item
#undef VALUE
