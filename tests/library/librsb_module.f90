! The module with the argument lists of librsb's, for librsb and quadsparse alike.
program librsb_module
  use blas_sparse
  implicit none
  integer, parameter :: dp = kind(1d0)
  integer(rsb_blas_ist_kind) :: s
  integer :: a, k, n
  real(dp) :: v(4) = [2, -1, 4, 1], b(4, 2) = reshape([(k, k = 1, 8)], [4, 2]), c(4, 2) = 0
  complex :: x(2) = [(1, 2), (3, 4)], y(2) = 0

  call duscr_begin(4, 4, a, s)
  call ussp(a, blas_lower_triangular, s)
  call uscr_insert_entries(a, 4, v, [1, 2, 3, 4], [1, 2, 3, 4], s)
  call uscr_insert_entry(a, 3.0_dp, 2, 1, s)
  call uscr_insert_col(a, 1, 2, v, [3, 4], s)
  call duscr_insert_row(a, 3, 1, v, [2], s)
  call uscr_insert_clique(a, 1, 2, v, 2, 1, [4], [2, 3], s)
  call uscr_end(a, s)
  call usgp(a, blas_num_nonzeros, n)
  print *, "built", s, n
  call usmv(blas_trans, 2.0_dp, a, b(:, 2), 1, c(:, 1), 1, s)
  print *, "usmv", s, c
  call usmm(blas_colmajor, blas_no_trans, 2, -1.0_dp, a, b, 4, c, 4, s)
  print *, "usmm", s, c
  call dussv(blas_no_trans, 1.0_dp, a, c(:, 2), 1, s)
  call ussm(blas_colmajor, blas_trans, 2, 2.0_dp, a, c, 4, s)
  print *, "solves", s, c
  call usds(a, s)

  call cuscr_begin(2, 2, a, s)
  call ussp(a, blas_lower_hermitian, s)
  call uscr_insert_entry(a, x(1), 2, 1, s)
  call cuscr_end(a, s)
  call usmv(blas_no_trans, x(2), a, x, 1, y, 1, s)
  print *, "complex", s, y
  call usds(a, s)
  print *, blas_sfmin, blas_real_max_norm, blas_jrot_sorted, blas_prec_extra, blas_unassembled
end program
