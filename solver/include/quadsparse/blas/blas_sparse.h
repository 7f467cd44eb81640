/* The Sparse BLAS: the C interface of chapter 3 of the BLAS Technical Forum standard.
 *
 * A routine returns 0, or -1 on failure; one that makes a handle then returns -1 too. Indices count
 * from zero unless a base is given. quadsparse/blas_settings.h has the cause of a failure, and the
 * choice of back end. */
#ifndef QUADSPARSE_BLAS_SPARSE_H
#define QUADSPARSE_BLAS_SPARSE_H

/* The dense BLAS of the same standard defines these too, under this guard. */
#ifndef BLAS_ENUM_H
#define BLAS_ENUM_H
enum blas_order_type { blas_rowmajor = 101, blas_colmajor };
enum blas_trans_type { blas_no_trans = 111, blas_trans, blas_conj_trans };
enum blas_uplo_type { blas_upper = 121, blas_lower };
enum blas_diag_type { blas_non_unit_diag = 131, blas_unit_diag };
enum blas_side_type { blas_left_side = 141, blas_right_side };
enum blas_cmach_type {
  blas_base = 151,
  blas_t,
  blas_rnd,
  blas_ieee,
  blas_emin,
  blas_emax,
  blas_eps,
  blas_prec,
  blas_underflow,
  blas_overflow,
  blas_sfmin
};
enum blas_norm_type {
  blas_one_norm = 171,
  blas_real_one_norm,
  blas_two_norm,
  blas_frobenius_norm,
  blas_inf_norm,
  blas_real_inf_norm,
  blas_max_norm,
  blas_real_max_norm
};
enum blas_sort_type { blas_increasing_order = 181, blas_decreasing_order };
enum blas_conj_type { blas_conj = 191, blas_no_conj };
enum blas_jrot_type { blas_jrot_inner = 201, blas_jrot_outer, blas_jrot_sorted };
enum blas_prec_type {
  blas_prec_single = 211,
  blas_prec_double,
  blas_prec_indigenous,
  blas_prec_extra
};
enum blas_base_type { blas_zero_base = 221, blas_one_base };
enum blas_symmetry_type {
  blas_general = 231,
  blas_symmetric,
  blas_hermitian,
  blas_triangular,
  blas_lower_triangular,
  blas_upper_triangular,
  blas_lower_symmetric,
  blas_upper_symmetric,
  blas_lower_hermitian,
  blas_upper_hermitian
};
enum blas_field_type {
  blas_complex = 241,
  blas_real,
  blas_double_precision,
  blas_single_precision
};
enum blas_size_type { blas_num_rows = 251, blas_num_cols, blas_num_nonzeros };
enum blas_handle_type {
  blas_invalid_handle = 261,
  blas_new_handle,
  blas_open_handle,
  blas_valid_handle
};
enum blas_sparsity_optimization_type {
  blas_regular = 271,
  blas_irregular,
  blas_block,
  blas_unassembled
};
#endif

typedef int blas_sparse_matrix;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* The routines of the type with the letter X. A scalar is a Value, and arrays hold Items. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define QS_DECLARE_BLAS(X, Value, Item)                                                            \
  /* Level 1: a sparse x with nz entries at the distinct places indx, and a dense y. Index i is at \
   * y[(i - base) incy], also for a negative increment. */                                         \
  int BLAS_##X##usdot(enum blas_conj_type conjugate, int nz, const Item *x, const int *indx,       \
                      const Item *y, int incy, Item *r, enum blas_base_type index_base);           \
  int BLAS_##X##usaxpy(int nz, Value alpha, const Item *x, const int *indx, Item *y, int incy,     \
                       enum blas_base_type index_base);                                            \
  int BLAS_##X##usga(int nz, const Item *y, int incy, Item *x, const int *indx,                    \
                     enum blas_base_type index_base);                                              \
  int BLAS_##X##usgz(int nz, Item *y, int incy, Item *x, const int *indx,                          \
                     enum blas_base_type index_base);                                              \
  int BLAS_##X##ussc(int nz, const Item *x, Item *y, int incy, const int *indx,                    \
                     enum blas_base_type index_base);                                              \
  /* Levels 2 and 3: y += alpha op(A) x, and x = alpha inverse(op(T)) x. */                        \
  int BLAS_##X##usmv(enum blas_trans_type transa, Value alpha, blas_sparse_matrix A,               \
                     const Item *x, int incx, Item *y, int incy);                                  \
  int BLAS_##X##ussv(enum blas_trans_type transt, Value alpha, blas_sparse_matrix T, Item *x,      \
                     int incx);                                                                    \
  int BLAS_##X##usmm(enum blas_order_type order, enum blas_trans_type transa, int nrhs,            \
                     Value alpha, blas_sparse_matrix A, const Item *b, int ldb, Item *c, int ldc); \
  int BLAS_##X##ussm(enum blas_order_type order, enum blas_trans_type transt, int nrhs,            \
                     Value alpha, blas_sparse_matrix T, Item *b, int ldb);                         \
  /* Construction, from host arrays: begin, set properties, insert, end. */                        \
  blas_sparse_matrix BLAS_##X##uscr_begin(int m, int n);                                           \
  blas_sparse_matrix BLAS_##X##uscr_block_begin(int Mb, int Nb, int k, int l);                     \
  blas_sparse_matrix BLAS_##X##uscr_variable_block_begin(int Mb, int Nb, const int *k,             \
                                                         const int *l);                            \
  int BLAS_##X##uscr_insert_entry(blas_sparse_matrix A, Value val, int i, int j);                  \
  int BLAS_##X##uscr_insert_entries(blas_sparse_matrix A, int nz, const Item *val,                 \
                                    const int *indx, const int *jndx);                             \
  int BLAS_##X##uscr_insert_col(blas_sparse_matrix A, int j, int nz, const Item *val,              \
                                const int *indx);                                                  \
  int BLAS_##X##uscr_insert_row(blas_sparse_matrix A, int i, int nz, const Item *val,              \
                                const int *indx);                                                  \
  int BLAS_##X##uscr_insert_clique(blas_sparse_matrix A, int k, int l, const Item *val,            \
                                   int row_stride, int col_stride, const int *indx,                \
                                   const int *jndx);                                               \
  int BLAS_##X##uscr_insert_block(blas_sparse_matrix A, const Item *val, int row_stride,           \
                                  int col_stride, int i, int j);                                   \
  int BLAS_##X##uscr_end(blas_sparse_matrix A);                                                    \
  /* librsb's extensions, for a matrix that is ended. Rows fr to lr include both. */               \
  int BLAS_##X##usget_element(blas_sparse_matrix A, int i, int j, Item *v);                        \
  int BLAS_##X##usset_element(blas_sparse_matrix A, int i, int j, const Item *v);                  \
  int BLAS_##X##usset_elements(blas_sparse_matrix A, const int *ia, const int *ja, const Item *va, \
                               int nnz);                                                           \
  int BLAS_##X##usget_diag(blas_sparse_matrix A, Item *d);                                         \
  int BLAS_##X##usget_matrix_nnz(blas_sparse_matrix A, int *nnz);                                  \
  int BLAS_##X##usget_rows_nnz(blas_sparse_matrix A, int fr, int lr, int *nnz);                    \
  int BLAS_##X##usget_rows_sparse(blas_sparse_matrix A, Item *va, int *ia, int *ja, int *nnz,      \
                                  int fr, int lr);                                                 \
  int BLAS_##X##usget_infinity_norm(blas_sparse_matrix A, Item *norm, enum blas_trans_type trans); \
  int BLAS_##X##usrows_scale(blas_sparse_matrix A, const Item *d, enum blas_trans_type trans);
// NOLINTEND(bugprone-macro-parentheses)

QS_DECLARE_BLAS(s, float, float)
QS_DECLARE_BLAS(d, double, double)
QS_DECLARE_BLAS(c, const void *, void)
QS_DECLARE_BLAS(z, const void *, void)
#undef QS_DECLARE_BLAS

int BLAS_uscr_end(blas_sparse_matrix A);
int BLAS_usds(blas_sparse_matrix A);

/* Sets a property, before the first insertion. */
int BLAS_ussp(blas_sparse_matrix A, int pname);

/* A size, or 1 if the property holds and 0 if not. */
int BLAS_usgp(blas_sparse_matrix A, int pname);

/* librsb's extension: an ended matrix from a Matrix Market file, in the type 'S', 'D', 'C' or 'Z'.
 * On failure this one returns blas_invalid_handle. */
blas_sparse_matrix rsb_blas_file_mtx_load(const char *filename, char typecode);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
#endif
