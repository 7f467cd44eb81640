/* What a Sparse BLAS program for librsb takes from that library's own header: start-up, type codes
 * and error texts. This library needs no start-up. */
#ifndef QUADSPARSE_BLAS_RSB_H
#define QUADSPARSE_BLAS_RSB_H

/* Such a program may rely on getting these from here. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <complex>
#else
#include <complex.h>
#endif

typedef int rsb_err_t, rsb_int_t, rsb_coo_idx_t, rsb_nnz_idx_t;
typedef char rsb_type_t, rsb_char_t;
typedef double rsb_real_t;
struct rsb_initopts;

/* Programs test for these, and leave out their work in a type that is not defined. */
#define RSB_NUMERICAL_TYPE_FLOAT 'S'
#define RSB_NUMERICAL_TYPE_DOUBLE 'D'
#define RSB_NUMERICAL_TYPE_FLOAT_COMPLEX 'C'
#define RSB_NUMERICAL_TYPE_DOUBLE_COMPLEX 'Z'
#define RSB_HAVE_TYPE_FLOAT 1
#define RSB_HAVE_TYPE_DOUBLE 1
#define RSB_HAVE_TYPE_FLOAT_COMPLEX 1
#define RSB_HAVE_TYPE_DOUBLE_COMPLEX 1
#define RSB_HAVE_ANY_COMPLEX_TYPE 1
#define RSB_NUMERICAL_TYPE_DEFAULT RSB_NUMERICAL_TYPE_DOUBLE
#define RSB_DEFAULT_TYPE double

#define RSB_ERR_NO_ERROR 0
#define RSB_ERR_GENERIC_ERROR (-0x1)
#define RSB_ERR_UNSUPPORTED_OPERATION (-0x2)
#define RSB_ERR_UNSUPPORTED_TYPE (-0x4)
#define RSB_ERR_UNSUPPORTED_FORMAT (-0x8)
#define RSB_ERR_INTERNAL_ERROR (-0x10)
#define RSB_ERR_BADARGS (-0x20)
#define RSB_ERR_ENOMEM (-0x40)
#define RSB_ERR_UNIMPLEMENTED_YET (-0x100)
#define RSB_ERR_LIMITS (-0x200)
#define RSB_ERR_UNSUPPORTED_FEATURE (-0x400)
#define RSB_ERR_CORRUPT_INPUT_DATA (-0x1000)
#define RSB_ERR_INVALID_NUMERICAL_DATA (-0x10000)
#define RSB_ERR_ELEMENT_NOT_FOUND (-0x40000000)

#define RSB_NULL_INIT_OPTIONS NULL
#define RSB_NULL_EXIT_OPTIONS NULL

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* A code's text, cut to fit. That of RSB_ERR_GENERIC_ERROR, which is what a Sparse BLAS routine
 * returns, is the cause of this thread's last failure. */
rsb_err_t rsb_strerror_r(rsb_err_t code, rsb_char_t *text, size_t size);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

/* Prints an error's text to a FILE, or to stderr for NULL. It is here since the library itself
 * never prints. As in librsb, the result is not the code that it was given. */
static inline rsb_err_t rsb_perror(void *stream, rsb_err_t code) {
  char text[256];
  if (code != RSB_ERR_NO_ERROR && rsb_strerror_r(code, text, sizeof text) == RSB_ERR_NO_ERROR) {
    fprintf(stream ? (FILE *)stream : stderr, "quadsparse: %s\n", text);
  }
  return RSB_ERR_NO_ERROR;
}

static inline rsb_err_t rsb_lib_init(struct rsb_initopts *options) {
  return options ? -1 : RSB_ERR_NO_ERROR;
}

static inline rsb_err_t rsb_lib_exit(struct rsb_initopts *options) {
  return rsb_lib_init(options);
}

/* librsb's other functions are not offered. C would otherwise take a call to one on trust. */
#pragma GCC poison rsb_blas_get_mtx rsb_coo_cleanup rsb_coo_sort rsb_psblas_trans_to_rsb_trans
#pragma GCC poison rsb_file_mtx_get_dims rsb_file_mtx_load rsb_file_mtx_rndr rsb_file_mtx_save
#pragma GCC poison rsb_file_vec_load rsb_file_vec_save rsb_time rsb_tune_spmm rsb_tune_spsm
#pragma GCC poison rsb_lib_get_opt rsb_lib_reinit rsb_lib_set_opt rsb_lib_set_opt_str
#pragma GCC poison rsb_mtx_alloc_from_coo_begin rsb_mtx_alloc_from_coo_const
#pragma GCC poison rsb_mtx_alloc_from_coo_end rsb_mtx_alloc_from_coo_inplace
#pragma GCC poison rsb_mtx_alloc_from_csc_const rsb_mtx_alloc_from_csr_const
#pragma GCC poison rsb_mtx_alloc_from_csr_inplace rsb_mtx_add_to_dense rsb_mtx_clone rsb_mtx_free
#pragma GCC poison rsb_mtx_get_coo rsb_mtx_get_coo_block rsb_mtx_get_csr rsb_mtx_get_info
#pragma GCC poison rsb_mtx_get_info_str rsb_mtx_get_nrm rsb_mtx_get_prec rsb_mtx_get_rows_sparse
#pragma GCC poison rsb_mtx_get_vals rsb_mtx_get_vec rsb_mtx_rndr rsb_mtx_set_vals rsb_mtx_upd_vals
#pragma GCC poison rsb_mtx_switch_to_coo rsb_mtx_switch_to_csr
#pragma GCC poison rsb_spmm rsb_spmsp rsb_spmsp_to_dense rsb_spmv rsb_sppsp rsb_spsm rsb_spsv

#endif
