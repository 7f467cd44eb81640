/* The vectors of conjugate gradients, and the scalar decisions between its passes over them. */
#ifndef QUADSPARSE_KERNELS_CG_H
#define QUADSPARSE_KERNELS_CG_H

#include "quadsparse/cg.h"
#include "quadsparse/loops.h"

typedef struct {
  QsCgState *state;
  int rows;
  bool singular;
  const void *b;
  void *x, *r, *d, *q; /* solution, residual, direction, and A d */
  void *z;             /* Cholesky's preconditioned residual; otherwise r */
  const float *weights;
  const void *inverse_diagonal; /* Jacobi, or NULL */
  const float *cycle_result;    /* multigrid's z / scale, or NULL */
} QsCgVectors;

QS_INLINE QsTotals residual_size(const QsCgVectors *a, int k, double r) {
  QsTotals size = qs_no_totals();
  size.sum[0] = r * r;
  size.sum[1] = r;
  size.peak[0] = a->weights ? fabs(r) * (double)a->weights[k] : fabs(r);
  return size;
}

QS_INLINE void cg_judge(const QsCgVectors *a, const QsTotals *size) {
  QsCgState *s = a->state;
  /* Below this, the products of two residuals underflow. */
  const double negligible = 1e-140;
  /* A small peak can hide a smooth error that adds up over many rows. One iteration removes most
   * of it, so a first guess passes only if it is far inside the goal. */
  const double peak_goal = s->iterations > 0 ? s->goal.peak : 1e-6 * s->goal.peak;
  s->norm = sqrt(size->sum[0]);
  s->peak = size->peak[0];
  s->last_scale = s->scale;
  s->scale = qs_max(s->norm, 1e-300);
  s->per_scale = 1 / s->scale;
  s->mean = a->singular ? size->sum[1] / a->rows : 0;
  s->running = 0;
  if (!isfinite(s->norm)) {
    s->outcome = QS_NOT_FINITE;
  } else if (s->norm <= qs_max(s->goal.reduction * s->first_norm, negligible) ||
             s->peak <= peak_goal) {
    s->outcome = QS_CONVERGED;
  } else if (s->outcome != QS_NOT_POSITIVE) {
    s->outcome = QS_ITERATION_LIMIT;
    s->running = s->iterations < s->goal.max_iterations;
  }
}

QS_INLINE void cg_judge_first(const QsCgVectors *a, const QsTotals *size) {
  a->state->iterations = 0;
  a->state->outcome = QS_CONVERGED;
  a->state->first_norm = sqrt(size->sum[0]);
  cg_judge(a, size);
}

/* Multigrid leaves out the residual's mean as it reads, and the first iteration then removes it. A
 * mean that would distort the norm, or mislead another preconditioner, gets a pass of its own. */
QS_INLINE void cg_begin(const QsCgVectors *a, const QsTotals *size) {
  QsCgState *s = a->state;
  cg_judge_first(a, size);
  s->first_mean = s->mean;
  s->recentring = s->mean * size->sum[1] > (a->cycle_result ? 0.01 * size->sum[0] : 0);
}

QS_INLINE void cg_end_iteration(const QsCgVectors *a, const QsTotals *size) {
  if (a->state->recentring) {
    a->state->recentring = false;
    cg_judge_first(a, size);
  } else {
    a->state->iterations++;
    cg_judge(a, size);
  }
}

/* beta = (r . z) / (r . z before) */
QS_INLINE void cg_set_alignment(QsCgState *s, double rz) {
  s->beta = s->iterations > 0 ? rz / s->rz : 0;
  s->rz = rz;
}

/* alpha = (r . z) / (d . A d) */
QS_INLINE void cg_set_step_length(QsCgState *s, double curvature) {
  s->alpha = curvature > 0 && !s->recentring ? s->rz / curvature : 0;
  if (!(curvature > 0)) {
    s->outcome = QS_NOT_POSITIVE;
  }
}

#endif
