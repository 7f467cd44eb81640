/* CG in fewer passes, for multigrid on a matrix of diagonal leaves: each product also does the
 * vector work before and after it.
 *
 * The cycle's z is in floats, so the direction is kept in floats too, in units of the residual's
 * norm. x and r both advance along that rounded direction, so the residual stays true to a double's
 * precision. The memory of d holds two such directions, which take turns. */
#ifndef QUADSPARSE_KERNELS_CG_FUSED_H
#define QUADSPARSE_KERNELS_CG_FUSED_H

#include "formulas.h"

typedef struct {
  QsPlan plan;
  QsCgVectors vectors;
} QsCgProduct;

/* What the matrix multiplies. It is a constant in each loop. */
typedef enum { QS_GUESS, QS_FIRST_DIRECTION, QS_LATER_DIRECTION } QsOperand;

/* d = z + carry before */
typedef struct {
  float *d;
  const float *before;
  float carry;
  double scale;
} QsTurn;

QS_INLINE float *narrow_direction(const QsCgVectors *v, int iteration) {
  return (float *)v->d + (ptrdiff_t)(iteration & 1) * v->rows;
}

QS_INLINE QsTurn present_turn(const QsCgVectors *v) {
  const QsCgState *s = v->state;
  const QsTurn turn = {narrow_direction(v, s->iterations), narrow_direction(v, s->iterations + 1),
                       (float)(s->beta * (s->last_scale * s->per_scale)), s->scale};
  return turn;
}

QS_INLINE float turned(const QsCgVectors *v, const QsTurn *turn, QsOperand operand, int k) {
  return operand == QS_FIRST_DIRECTION
             ? v->cycle_result[k]
             : qs_multiply_add(turn->carry, turn->before[k], v->cycle_result[k]);
}

QS_INLINE double operand_at(const QsCgVectors *v, const QsTurn *turn, QsOperand operand, int k) {
  return operand == QS_GUESS ? ((const double *)v->x)[k] : (double)turned(v, turn, operand, k);
}

/* For a row inside a term of stride 1. */
QS_INLINE double dense_cg_term(const QsCgProduct *a, const QsTurn *turn, QsOperand operand,
                               const QsTerm *term, int row) {
  return ((const double *)a->plan.values)[term->place - term->first + row] *
         operand_at(&a->vectors, turn, operand, row + term->shift);
}

/* For any row, and a term of any kind. */
QS_INLINE double any_cg_term(const QsCgProduct *a, const QsTurn *turn, QsOperand operand,
                             const QsTerm *term, int row) {
  const QsSpan span = term_span(&a->plan, term, row);
  double sum = 0;
  QS_ROLLED for (int entry = span.begin; entry < span.end; entry++) {
    const QsSlot slot = term_slot(&a->plan, term, row, entry);
    sum += ((const double *)a->plan.values)[slot.place] *
           operand_at(&a->vectors, turn, operand, slot.column);
  }
  return sum;
}

/* What a row needs beside its product: b, or the new direction. */
QS_INLINE double row_companion(const QsCgVectors *v, const QsTurn *turn, QsOperand operand,
                               int row) {
  return operand == QS_GUESS ? ((const double *)v->b)[row] : (double)turned(v, turn, operand, row);
}

/* r = b - A x, which moves 48 bytes a row in all; or d, q = A d and d . q, which move 44. */
QS_INLINE QsTotals finish_row(const QsCgVectors *v, const QsTurn *turn, QsOperand operand, int row,
                              double companion, double product) {
  if (operand == QS_GUESS) {
    return d_keep_residual(v, row, companion - product);
  }
  QsTotals totals = qs_no_totals();
  totals.sum[0] = companion * product;
  turn->d[row] = (float)companion;
  ((double *)v->q)[row] = turn->scale * product;
  return totals;
}

QS_INLINE void finish_direction(QsCgState *s, const QsTotals *totals) {
  cg_set_step_length(s, s->scale * s->scale * totals->sum[0]);
}

/* Moves 44 bytes a row. */
QS_INLINE QsTotals fused_advance(const QsCgVectors *v, int k) {
  return d_advance_along(v, k,
                         v->state->scale * (double)narrow_direction(v, v->state->iterations)[k]);
}

QS_INLINE void fused_advance_done(const QsCgVectors *v, const QsTotals *totals) {
  cg_end_iteration(v, totals);
}

#endif
