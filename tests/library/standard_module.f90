! The module with the standard's argument lists, which librsb lacks, against Fortran's dense algebra.
program standard_module
  use blas_sparse
  implicit none
  integer, parameter :: dp = kind(1d0)
  integer :: s, k

  call level_1()
  call products()
  call solves()
  call blocks()
  print "(a)", "all as expected"

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (.not. holds .or. s /= 0) then
      print *, what, " is wrong; the last failure: ", trim(qs_blas_message())
      error stop
    end if
  end subroutine

  subroutine expect_refusal(cause)
    character(*), intent(in) :: cause
    s = s + 1
    call expect(cause, index(qs_blas_message(), cause) > 0)
  end subroutine

  subroutine level_1()
    complex :: x(2) = [(1, 2), (0, 1)], y(3) = [(1, 0), (5, 5), (0, 2)]
    real(dp) :: dense(4) = [1, 2, 3, 4], packed(2)
    s = 0
    call expect("usdot", usdot(x, [3, 1], y) == (-4, 3))
    call expect("conjugated usdot", usdot(x, [3, 1], y, blas_conj) == (4, 1))
    call usga(dense(4:1:-1), packed, [1, 3])
    call expect("usga", all(packed == [4, 2]))
    call usaxpy(packed, [1, 2], dense, 10.0_dp)
    call usaxpy(packed, [3, 4], dense)
    call usgz(dense, packed, [2, 3])
    call expect("usaxpy and usgz", all(packed == [22, 7]) .and. all(dense == [41, 0, 0, 6]))
    call ussc(packed, dense, [3, 1])
    call expect("ussc", all(dense == [7, 0, 22, 6]))
  end subroutine

  subroutine products()
    complex(dp), parameter :: i = (0, 1), one = 1
    complex(dp) :: dense(3, 4), b(4, 2), c(3, 2), wide(8)
    integer :: a
    dense = reshape([(k + i * mod(k, 3), k = 1, 12)], [3, 4])
    b = reshape([(i * k - 2, k = 1, 8)], [4, 2])
    call zuscr_begin(3, 4, a, s)
    call uscr_insert_row(a, 1, dense(1, :), [1, 2, 3, 4], s)
    call uscr_insert_col(a, 1, dense(2:, 1), [2, 3], s)
    call uscr_insert_clique(a, dense(3:2:-1, 3:), [3, 2], [3, 4], s)
    call uscr_insert_entries(a, [dense(2, 2), dense(3, 2) - 1], [2, 3], [2, 2], s)
    call uscr_insert_entry(a, one, 3, 2, s)
    call uscr_insert_row(a, 1, dense(1, :), [1, 2], s)
    call expect_refusal("extents 4 and 2")
    call uscr_end(a, s)
    c = 1
    call usmm(a, b, c, s, alpha=i)
    call expect("usmm", all(c == 1 + i * matmul(dense, b)))
    wide = 0
    call usmv(a, c(:, 2), wide(::2), s, blas_conj_trans)
    call expect("usmv", all(wide(::2) == matmul(c(:, 2), conjg(dense))) .and. all(wide(2::2) == 0))
    call usmv(a, c(:, 2), wide(::2), s)
    call expect_refusal("a 3 by 4 operator cannot take vectors of length 3")
    call usmm(a, b, c(:, :1), s)
    call expect_refusal("extents 2 and 1")
    call usds(a, s)
    call usmm(a, b, c, s)
    call expect_refusal("not the handle")
  end subroutine

  subroutine solves()
    real :: dense(2, 2) = reshape([2, 0, 3, 4], [2, 2]), b(2, 3), x(2, 3)
    integer :: t
    x = reshape([(k, k = 1, 6)], [2, 3])
    call suscr_begin(2, 2, t, s)
    call ussp(t, blas_upper_triangular, s)
    call uscr_insert_clique(t, dense, [1, 2], [1, 2], s)
    call uscr_end(t, s)
    b = matmul(dense, x)
    call ussm(t, b, s)
    call expect("ussm", all(b == x))
    b = matmul(transpose(dense), x)
    call ussv(t, b(:, 2), s, transt=blas_trans, alpha=2.0)
    call expect("ussv", all(b(:, 2) == 2 * x(:, 2)))
    call ussv(t, b(1, :), s)
    call expect_refusal("length 3")
    call usds(t, s)
  end subroutine

  subroutine blocks()
    real(dp) :: block(2, 3), y(4)
    integer :: a, made
    block = reshape([(k, k = 1, 6)], [2, 3])
    do made = 1, 2
      if (made == 1) call duscr_block_begin(2, 1, 2, 3, a, s)
      if (made == 2) call duscr_variable_block_begin(2, 1, [2, 2], [3], a, s)
      call uscr_insert_block(a, transpose(block), 2, 1, s)
      call expect_refusal("block (2, 1) is 2 by 3, not 3 by 2")
      call uscr_insert_block(a, block, 2, 1, s)
      call uscr_end(a, s)
      y = 0
      call usmv(a, [1d0, 1d1, 1d2], y, s)
      call expect("a block", all(y == [0, 0, 531, 642]))
      call usds(a, s)
    end do
    call duscr_begin(-1, 2, a, s)
    call expect_refusal("rows")
  end subroutine
end program
