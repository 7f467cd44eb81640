/* A program for librsb's Sparse BLAS that calls the standard's routines in every type, and prints
 * the results. Its numbers are small integers and halves, so that no sum is rounded.
 *
 * librsb 1.3.0.2 gives wrong results for usaxpy, for ussm by row, and for usmm with two different
 * leading dimensions; test_blas.c checks those against known values. With a unit diagonal, its usmm
 * writes into the gaps between vectors, so there are none then. It ignores the transposition in
 * usrows_scale and usget_infinity_norm, and the base in usset_element. */
#include <rsb.h>

#include <blas_sparse.h>
#include <stdio.h>

enum { N = 12, WIDE = 15, ROOM = 64 };

static int draw(int limit) {
  static unsigned state = 1;
  state = state * 1103515245 + 12345;
  return (int)(state >> 16) % limit;
}

static void check(int status, int line) {
  if (status != 0) {
    printf("line %d failed\n", line);
    exit(EXIT_FAILURE);
  }
}

#define CHECK(call) check(call, __LINE__)

#define Scalar float
#define BLAS(name) BLAS_s##name
#define OWN(name) s_##name
#define VALUE(scalar) (scalar)
#include "blas_program_typed.h"

#define Scalar double
#define BLAS(name) BLAS_d##name
#define OWN(name) d_##name
#define VALUE(scalar) (scalar)
#include "blas_program_typed.h"

#define Scalar float complex
#define BLAS(name) BLAS_c##name
#define OWN(name) c_##name
#define VALUE(scalar) (&(scalar))
#include "blas_program_typed.h"

#define Scalar double complex
#define BLAS(name) BLAS_z##name
#define OWN(name) z_##name
#define VALUE(scalar) (&(scalar))
#include "blas_program_typed.h"

int main(void) {
  CHECK(rsb_lib_init(RSB_NULL_INIT_OPTIONS) != RSB_ERR_NO_ERROR);
  s_run();
  d_run();
  c_run();
  z_run();
  CHECK(rsb_lib_exit(RSB_NULL_EXIT_OPTIONS) != RSB_ERR_NO_ERROR);
  return EXIT_SUCCESS;
}
