/* Keeps a scalar's total equal to what the sides, the bodies and the sources have put in.
 *
 * Small cut cells, moving walls and inexact solves lose or gain a little. This conservation fix
 * hands it back where the scalar varies, within its bounds. */
#pragma once

#include "flow/scalars/scalar.h"

/* The largest difference to a neighbour. */
QS_INLINE double variation_at(const ScalarPass *a, int i, int j, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  const double *s = a->from + place(mesh, i, j);
  if (!irregular) {
    return qs_max(qs_max(fabs(s[-1] - s[0]), fabs(s[1] - s[0])),
                  qs_max(fabs(s[-mesh->pitch] - s[0]), fabs(s[mesh->pitch] - s[0])));
  }
  double most = 0;
  for (int face = 0; face < 4; face++) {
    if (is_face_open(mesh, i, j, face, irregular)) {
      most = qs_max(fabs(a->from[place_beyond(mesh, i, j, face)] - s[0]), most);
    }
  }
  return most;
}

/* The last two are how much the cells can take and give within the bounds. */
typedef struct {
  double total, volume, can_take, can_give; /* summed */
} ScalarIntegrals;

QS_INLINE ScalarIntegrals integrate_scalar(const ScalarPass *a, int i, int j, bool irregular) {
  const ScalarState *state = a->scalar.state;
  const double own = a->from[place(&a->fields.mesh, i, j)],
               variation = variation_at(a, i, j, irregular);
  const double volume = pore_volume(&a->fields.mesh, i, j, irregular);
  return (ScalarIntegrals){volume * own, volume, volume * clamped(state->high - own, 0, variation),
                           volume * clamped(own - state->low, 0, variation)};
}

/* Volume that the grid gains or loses as a wall moves holds the mean value. */
QS_INLINE void integrate_scalar_done(const ScalarPass *a, ScalarIntegrals totals) {
  ScalarState *state = a->scalar.state;
  const double total = totals.total, volume = totals.volume;
  const double owed =
      steps_taken(a->fields.integrator) == 0 ? 0 : state->total * (volume / state->volume) - total;
  const double room = owed > 0 ? totals.can_take : totals.can_give;
  state->fix = room > 0 ? clamped(owed / room, -1, 1) : 0;
  state->total = total + state->fix * room;
  state->volume = volume;
  state->corrections.clipped += (double)state->clipping * state->clipping_unit;
  state->corrections.fixed += fabs(state->fix * room);
  if (!isfinite(total)) {
    note_failure(a->fields.integrator, BLOW_UP);
  }
}

/* How far the values lie from their bounds. */
typedef struct {
  double above_low, below_high; /* the largest */
} ScalarExtent;

QS_INLINE ScalarExtent fix_conservation(const ScalarPass *a, int i, int j, bool irregular) {
  const ScalarState *state = a->scalar.state;
  const int at = place(&a->fields.mesh, i, j);
  const double own = a->from[at], room = state->fix > 0 ? state->high - own : own - state->low;
  const double value = own + state->fix * clamped(room, 0, variation_at(a, i, j, irregular));
  const bool live = is_live(&a->fields.mesh, i, j, irregular);
  const ScalarExtent extent = {live ? value - state->low : 0, live ? state->high - value : 0};
  a->to[at] = value;
  return extent;
}

QS_INLINE void fix_conservation_done(const ScalarPass *a, ScalarExtent totals) {
  ScalarState *state = a->scalar.state;
  const double high = qs_min(state->low + totals.above_low, state->high);
  state->low = clamped(state->high - totals.below_high, state->low, high);
  state->high = high;
  state->max_range = qs_max(state->high - state->low, state->max_range);
}

typedef struct {
  double total; /* summed */
  Reach reach;
} Holding;

QS_INLINE Holding renew_budget(const ScalarPass *a, int i, int j, bool irregular) {
  const double own = a->from[place(&a->fields.mesh, i, j)];
  Holding holding = {pore_volume(&a->fields.mesh, i, j, irregular) * own, {0, 0}};
  if (is_live(&a->fields.mesh, i, j, irregular)) {
    note_reach(a->scalar.state, own, &holding.reach);
  }
  return holding;
}

QS_INLINE void renew_budget_done(const ScalarPass *a, Holding holding) {
  a->scalar.state->total = holding.total;
  widen_bounds(a->scalar.state, holding.reach);
}

QS_INLINE Change compare_scalar(const ScalarPass *a, int i, int j, UNUSED bool irregular) {
  const int at = place(&a->fields.mesh, i, j);
  Change change = {0};
  note_change(&change, a->from[at], &a->scalar.earlier[at]);
  return change;
}

QS_INLINE void compare_scalar_done(const ScalarPass *a, Change change) {
  a->scalar.state->change = change;
}
