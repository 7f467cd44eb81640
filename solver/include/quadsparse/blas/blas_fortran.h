/* The Sparse BLAS as Fortran 77 calls it. Each subroutine has the arguments of its C routine, by
 * reference, and then the status. A matrix's indices count from one unless a base is set. */
#ifndef QUADSPARSE_BLAS_FORTRAN_H
#define QUADSPARSE_BLAS_FORTRAN_H

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define QS_DECLARE_BLAS(X, Item)                                                                   \
  void blas_##X##usdot_(const int *conjugate, const int *nz, const Item *x, const int *indx,       \
                        const Item *y, const int *incy, Item *r, const int *index_base,            \
                        int *istat);                                                               \
  void blas_##X##usaxpy_(const int *nz, const Item *alpha, const Item *x, const int *indx,         \
                         Item *y, const int *incy, const int *index_base, int *istat);             \
  void blas_##X##usga_(const int *nz, const Item *y, const int *incy, Item *x, const int *indx,    \
                       const int *index_base, int *istat);                                         \
  void blas_##X##usgz_(const int *nz, Item *y, const int *incy, Item *x, const int *indx,          \
                       const int *index_base, int *istat);                                         \
  void blas_##X##ussc_(const int *nz, const Item *x, Item *y, const int *incy, const int *indx,    \
                       const int *index_base, int *istat);                                         \
  void blas_##X##usmv_(const int *transa, const Item *alpha, const int *A, const Item *x,          \
                       const int *incx, Item *y, const int *incy, int *istat);                     \
  void blas_##X##ussv_(const int *transt, const Item *alpha, const int *T, Item *x,                \
                       const int *incx, int *istat);                                               \
  void blas_##X##usmm_(const int *order, const int *transa, const int *nrhs, const Item *alpha,    \
                       const int *A, const Item *b, const int *ldb, Item *c, const int *ldc,       \
                       int *istat);                                                                \
  void blas_##X##ussm_(const int *order, const int *transt, const int *nrhs, const Item *alpha,    \
                       const int *T, Item *b, const int *ldb, int *istat);                         \
  void blas_##X##uscr_begin_(const int *m, const int *n, int *A, int *istat);                      \
  void blas_##X##uscr_block_begin_(const int *Mb, const int *Nb, const int *k, const int *l,       \
                                   int *A, int *istat);                                            \
  void blas_##X##uscr_variable_block_begin_(const int *Mb, const int *Nb, const int *k,            \
                                            const int *l, int *A, int *istat);                     \
  void blas_##X##uscr_insert_entry_(const int *A, const Item *val, const int *i, const int *j,     \
                                    int *istat);                                                   \
  void blas_##X##uscr_insert_entries_(const int *A, const int *nz, const Item *val,                \
                                      const int *indx, const int *jndx, int *istat);               \
  void blas_##X##uscr_insert_col_(const int *A, const int *j, const int *nz, const Item *val,      \
                                  const int *indx, int *istat);                                    \
  void blas_##X##uscr_insert_row_(const int *A, const int *i, const int *nz, const Item *val,      \
                                  const int *indx, int *istat);                                    \
  void blas_##X##uscr_insert_clique_(const int *A, const int *k, const int *l, const Item *val,    \
                                     const int *row_stride, const int *col_stride,                 \
                                     const int *indx, const int *jndx, int *istat);                \
  void blas_##X##uscr_insert_block_(const int *A, const Item *val, const int *row_stride,          \
                                    const int *col_stride, const int *i, const int *j,             \
                                    int *istat);                                                   \
  void blas_##X##uscr_end_(const int *A, int *istat);                                              \
  /* librsb's extensions */                                                                        \
  void blas_##X##usget_element_(const int *A, const int *i, const int *j, Item *v, int *istat);    \
  void blas_##X##usset_element_(const int *A, const int *i, const int *j, const Item *v,           \
                                int *istat);                                                       \
  void blas_##X##usset_elements_(const int *A, const int *ia, const int *ja, const Item *va,       \
                                 const int *nnz, int *istat);                                      \
  void blas_##X##usget_diag_(const int *A, Item *d, int *istat);                                   \
  void blas_##X##usget_matrix_nnz_(const int *A, int *nnz, int *istat);                            \
  void blas_##X##usget_rows_nnz_(const int *A, const int *fr, const int *lr, int *nnz,             \
                                 int *istat);                                                      \
  void blas_##X##usget_rows_sparse_(const int *A, Item *va, int *ia, int *ja, int *nnz,            \
                                    const int *fr, const int *lr, int *istat);                     \
  void blas_##X##usget_infinity_norm_(const int *A, Item *norm, const int *trans, int *istat);     \
  void blas_##X##usrows_scale_(const int *A, const Item *d, const int *trans, int *istat);
// NOLINTEND(bugprone-macro-parentheses)

QS_DECLARE_BLAS(s, float)
QS_DECLARE_BLAS(d, double)
QS_DECLARE_BLAS(c, void)
QS_DECLARE_BLAS(z, void)
#undef QS_DECLARE_BLAS

void blas_uscr_end_(const int *A, int *istat);
void blas_usds_(const int *A, int *istat);
void blas_ussp_(const int *A, const int *pname, int *istat);
void blas_usgp_(const int *A, const int *pname, int *value);

/* For the Fortran 95 module, which knows the shapes of its arrays. Each gives 0 if they fit, and
 * else -1 with a message: two extents that must be equal; op(A) with vectors of these lengths; and
 * an array for block (i, j). */
int qs_blas_check_extents(int one, int other);
int qs_blas_check_lengths(int A, int trans, int x_length, int y_length);
int qs_blas_check_block(int A, int i, int j, int rows, int columns);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
#endif
