C     The Fortran 77 subroutines, for librsb and quadsparse alike. It
C     leaves out what blas_program.c says that librsb gets wrong.
      PROGRAM F77
      IMPLICIT NONE
      INCLUDE 'blas_namedconstants.h'
      INTEGER A, S, K, N, IX(3), JX(3), IA(9), JA(9)
      DOUBLE PRECISION V(6), X(8), Y(8), R
      REAL SX(2), SY(2)
      COMPLEX CX(2), CY(2)
      COMPLEX*16 ZX(2), ZY(2)
      DATA IX /3, 1, 4/, JX /1, 2, 4/, V /2, -1, 4, 1, 3, -2/
      DATA X /1, 2, 3, 4, 5, 6, 7, 8/, Y /8, 7, 6, 5, 4, 3, 2, 1/
      DATA SX /1, 2/, SY /0, 0/, CX /(1, 2), (3, 4)/, CY /2*(0, 0)/
      DATA ZX /(1, 2), (3, 4)/, ZY /2*(0, 0)/

      CALL BLAS_DUSDOT(BLAS_NO_CONJ, 3, V, IX, Y, 2, R, BLAS_ONE_BASE,
     $                 S)
      PRINT *, 'usdot', S, R
      CALL BLAS_DUSGA(3, Y(8), -2, X, IX, BLAS_ONE_BASE, S)
      PRINT *, 'usga', S, X
      CALL BLAS_DUSGZ(2, Y, 1, X, JX, BLAS_ONE_BASE, S)
      PRINT *, 'usgz', S, X, Y
      CALL BLAS_DUSSC(3, V, Y, 1, IX, BLAS_ZERO_BASE, S)
      PRINT *, 'ussc', S, Y

      CALL BLAS_DUSCR_BEGIN(4, 4, A, S)
      CALL BLAS_DUSCR_INSERT_ENTRY(A, 5D0, 2, 3, S)
      CALL BLAS_DUSCR_INSERT_ENTRIES(A, 3, V, IX, JX, S)
      CALL BLAS_DUSCR_INSERT_ROW(A, 2, 2, V, JX, S)
      CALL BLAS_DUSCR_INSERT_COL(A, 3, 2, V(3), IX, S)
      CALL BLAS_DUSCR_END(A, S)
      CALL BLAS_USGP(A, BLAS_NUM_NONZEROS, N)
      PRINT *, 'points', S, N
      CALL BLAS_DUSMV(BLAS_TRANS, 2D0, A, X, 2, Y, 1, S)
      PRINT *, 'usmv', S, Y
      CALL BLAS_DUSMM(BLAS_COLMAJOR, BLAS_NO_TRANS, 2, 1D0, A, X, 4,
     $                Y, 4, S)
      PRINT *, 'usmm', S, Y
      CALL BLAS_DUSROWS_SCALE(A, V, BLAS_NO_TRANS, S)
      CALL BLAS_DUSGET_ELEMENT(A, 2, 3, R, S)
      PRINT *, 'element', S, R
      CALL BLAS_DUSGET_INFINITY_NORM(A, R, BLAS_NO_TRANS, S)
      CALL BLAS_DUSGET_DIAG(A, Y, S)
      CALL BLAS_DUSGET_MATRIX_NNZ(A, N, S)
      PRINT *, 'norm, diagonal', S, R, Y, N
      CALL BLAS_DUSGET_ROWS_NNZ(A, 2, 3, K, S)
      CALL BLAS_DUSGET_ROWS_SPARSE(A, Y, IA, JA, N, 2, 3, S)
      PRINT *, 'rows', S, K, N
      PRINT *, (IA(K), JA(K), Y(K), K = 1, N)
      CALL BLAS_USDS(A, S)

      CALL BLAS_DUSCR_BEGIN(2, 2, A, S)
      CALL BLAS_USSP(A, BLAS_LOWER_TRIANGULAR, S)
      CALL BLAS_DUSCR_INSERT_CLIQUE(A, 1, 2, V(2), 2, 1, JX(2), JX, S)
      CALL BLAS_DUSCR_INSERT_ENTRY(A, 2D0, 1, 1, S)
      CALL BLAS_USCR_END(A, S)
      CALL BLAS_DUSSV(BLAS_NO_TRANS, 2D0, A, X, 3, S)
      CALL BLAS_DUSSM(BLAS_COLMAJOR, BLAS_TRANS, 2, 1D0, A, X(5), 2, S)
      PRINT *, 'solves', S, X
      CALL BLAS_USDS(A, S)

      CALL BLAS_SUSCR_BEGIN(2, 2, A, S)
      CALL BLAS_SUSCR_INSERT_ENTRY(A, 3.0, 1, 2, S)
      CALL BLAS_SUSCR_END(A, S)
      CALL BLAS_SUSMV(BLAS_NO_TRANS, 2.0, A, SX, 1, SY, 1, S)
      PRINT *, 'real', S, SY
      CALL BLAS_USDS(A, S)
      CALL BLAS_CUSCR_BEGIN(2, 2, A, S)
      CALL BLAS_CUSCR_INSERT_ENTRY(A, CX(2), 1, 2, S)
      CALL BLAS_CUSCR_END(A, S)
      CALL BLAS_CUSMV(BLAS_CONJ_TRANS, CX(1), A, CX, 1, CY, 1, S)
      PRINT *, 'complex', S, CY
      CALL BLAS_USDS(A, S)
      CALL BLAS_ZUSCR_BEGIN(2, 2, A, S)
      CALL BLAS_USSP(A, BLAS_UPPER_HERMITIAN, S)
      CALL BLAS_ZUSCR_INSERT_ENTRY(A, ZX(2), 1, 2, S)
      CALL BLAS_ZUSCR_END(A, S)
      CALL BLAS_ZUSMV(BLAS_NO_TRANS, ZX(1), A, ZX, 1, ZY, 1, S)
      PRINT *, 'double complex', S, ZY
      CALL BLAS_USDS(A, S)
      CALL BLAS_USDS(A, S)
      PRINT *, 'freed twice', S .NE. 0
      END
