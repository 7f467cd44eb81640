/* The vector work of conjugate gradients, for one real type. Sums are doubles for both. */
#define WIDE(vector, k) ((double)((const Real *)(vector))[k])

QS_INLINE void TYPED(invert_diagonal)(const QsRowValues *a, int row) {
  const Real diagonal = TYPED(diagonal_entry)(&a->plan, row);
  ((Real *)a->values)[row] = diagonal != 0 ? 1 / diagonal : 0;
}

/* z = inverse(M) r */
QS_INLINE double TYPED(preconditioned)(const QsCgVectors *a, int k) {
  if (a->cycle_result) {
    return a->state->scale * (double)a->cycle_result[k];
  }
  return a->inverse_diagonal ? WIDE(a->inverse_diagonal, k) * WIDE(a->r, k) : WIDE(a->z, k);
}

QS_INLINE QsTotals TYPED(keep_residual)(const QsCgVectors *a, int k, double r) {
  const QsTotals size = residual_size(a, k, r);
  ((Real *)a->r)[k] = (Real)r;
  return size;
}

/* r = b - A x, with A x in q */
QS_INLINE QsTotals TYPED(cg_first_residual)(const QsCgVectors *a, int k) {
  return TYPED(keep_residual)(a, k, WIDE(a->b, k) - WIDE(a->q, k));
}

QS_INLINE void TYPED(cg_first_residual_done)(const QsCgVectors *a, const QsTotals *totals) {
  cg_begin(a, totals);
}

QS_INLINE QsTotals TYPED(cg_align)(const QsCgVectors *a, int k) {
  QsTotals totals = qs_no_totals();
  totals.sum[0] = WIDE(a->r, k) * TYPED(preconditioned)(a, k);
  return totals;
}

QS_INLINE void TYPED(cg_align_done)(const QsCgVectors *a, const QsTotals *totals) {
  cg_set_alignment(a->state, totals->sum[0]);
}

/* d = z + beta d */
QS_INLINE void TYPED(cg_turn)(const QsCgVectors *a, int k) {
  const double z = TYPED(preconditioned)(a, k);
  ((Real *)a->d)[k] = (Real)(a->state->iterations > 0 ? z + a->state->beta * WIDE(a->d, k) : z);
}

QS_INLINE QsTotals TYPED(cg_curvature)(const QsCgVectors *a, int k) {
  QsTotals totals = qs_no_totals();
  totals.sum[0] = WIDE(a->d, k) * WIDE(a->q, k);
  return totals;
}

QS_INLINE void TYPED(cg_curvature_done)(const QsCgVectors *a, const QsTotals *totals) {
  cg_set_step_length(a->state, totals->sum[0]);
}

/* x += alpha d and r -= alpha A d. Rounding gives a singular system's residual a mean that no
 * direction could remove, so that goes too. */
QS_INLINE QsTotals TYPED(advance_along)(const QsCgVectors *a, int k, double d) {
  const double alpha = a->state->alpha;
  const double x = WIDE(a->x, k) + alpha * d,
               r = WIDE(a->r, k) - alpha * WIDE(a->q, k) - a->state->mean;
  const QsTotals size = TYPED(keep_residual)(a, k, r);
  ((Real *)a->x)[k] = (Real)x;
  return size;
}

QS_INLINE QsTotals TYPED(cg_advance)(const QsCgVectors *a, int k) {
  return TYPED(advance_along)(a, k, WIDE(a->d, k));
}

QS_INLINE void TYPED(cg_advance_done)(const QsCgVectors *a, const QsTotals *totals) {
  cg_end_iteration(a, totals);
}

#undef WIDE
