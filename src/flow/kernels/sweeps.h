/* Implicit viscosity by Chebyshev-accelerated Jacobi sweeps, for steps that diffuse over a few
 * cells. They solve (1 - viscosity / gamma laplacian) delta = residual / gamma.
 *
 * The residual comes from doubles. The correction is small and need not be exact, so it is found
 * in floats, in units of the speed scale. It is zero at given nodes and beyond the sides.
 *
 * A step that leans adds LEAN / gamma u* . grad to that operator. It only acts on the correction,
 * so a rough u* will do: the cells' drifts, in 16 bits.
 *
 * The sweeps are planned a few at a time. As for a scalar, the CPU makes them in place, and the GPU
 * on tiles, from one page of arrays to the other. */
#ifndef RSBFLOW_FLOW_KERNELS_SWEEPS_H
#define RSBFLOW_FLOW_KERNELS_SWEEPS_H

#include "flow/kernels/clock.h"
#include "flow/kernels/momentum.h"

typedef struct {
  float west, east, south, north;
} Compass;

/* A sweep gives a node its first value plus these shares of its neighbours' values. */
typedef struct {
  Compass links;
  float per_diagonal; /* all are zero at a node that is not an unknown */
} SweepStencil;

QS_INLINE int16_t rough(const Fields *f, double sum_of_two) {
  const double drift = 0.5 * f->clock->sweeps.per_drift * sum_of_two;
  return (int16_t)qs_min(qs_max(drift, -INT16_MAX), INT16_MAX);
}

QS_INLINE Drift find_drift(const Fields *f, int i, int j) {
  const Drift drift = {rough(f, newest_velocity(f, 0, i, j) + newest_velocity(f, 0, i + 1, j)),
                       rough(f, newest_velocity(f, 1, i, j) + newest_velocity(f, 1, i, j + 1))};
  return drift;
}

/* What the lean adds to a node's west and south links, and takes from the others. */
typedef struct {
  float x, y;
} Lean;

/* Where the drifts come from. */
typedef enum { NO_DRIFT, FOUND_DRIFT, STORED_DRIFT } DriftSource;

QS_INLINE Drift drift_at(const Fields *f, DriftSource source, int i, int j, bool rim) {
  i = rim ? home_cell(&f->mesh.axis[0], i) : i;
  j = rim ? home_cell(&f->mesh.axis[1], j) : j;
  return source == STORED_DRIFT ? f->drift[place(&f->mesh, i, j)] : find_drift(f, i, j);
}

QS_INLINE Lean lean_at(const Fields *f, DriftSource source, int c, int i, int j, bool rim) {
  Lean lean = {0, 0};
  if (source != NO_DRIFT) {
    const Axis *x = &f->mesh.axis[0], *y = &f->mesh.axis[1];
    const Drift ahead = drift_at(f, source, i, j, rim),
                behind = drift_at(f, source, i - 1 + c, j - c, rim);
    const double scale = f->clock->sweeps.lean;
    lean.x = (float)(scale * (c == 0 ? x->per_gap : x->per_width)[i]) * (float)(ahead.u + behind.u);
    lean.y = (float)(scale * (c == 0 ? y->per_width : y->per_gap)[j]) * (float)(ahead.v + behind.v);
  }
  return lean;
}

/* Flow across a side damps the nodes whose volumes touch it. */
QS_INLINE float side_damping(const Fields *f, Lean lean, int c, int i, int j) {
  const Axis *x = &f->mesh.axis[0], *y = &f->mesh.axis[1];
  return (!x->periodic && (i == 0 || i == x->cells - c) ? fabsf(lean.x) : 0) +
         (!y->periodic && (j == 0 || j == y->cells - 1 + c) ? fabsf(lean.y) : 0);
}

QS_INLINE SweepStencil cut_stencil(const Fields *f, const CutNode *node, Node n, double inertia) {
  const int c = node->component;
  const double h = f->rules.smallest_width;
  const double scale =
      (double)f->clock->sweeps.diffusion * h * h / (node->open * node_volume(&f->mesh, c, n));
  const Faces *links = &node->links;
  const double per_diagonal = 1 / (inertia + scale * (link_sum(*links) + node->wall));
  const double share = scale * per_diagonal;
  const float behind = (float)(share * links->behind), ahead = (float)(share * links->ahead),
              below = (float)(share * links->below), above = (float)(share * links->above);
  const SweepStencil u = {{behind, ahead, below, above}, (float)per_diagonal},
                     v = {{below, above, behind, ahead}, (float)per_diagonal};
  return c == 0 ? u : v;
}

QS_INLINE SweepStencil sweep_stencil(const Fields *f, DriftSource source, int c, int i, int j,
                                     bool rim) {
  const Node n = node_of(&f->mesh, c, i, j);
  if (!is_unknown(f, c, n, rim)) {
    const SweepStencil none = {{0, 0, 0, 0}, 0};
    return none;
  }
  const double inertia = rim && f->rules.porous ? 1 + f->porous.drag[c][n.at] / f->clock->gamma : 1;
  const CutNode *node = cut_node(f, c, i, j, rim);
  if (node) {
    return cut_stencil(f, node, n, inertia);
  }
  const Axis *axis = f->mesh.axis;
  const Pulls *x = c == 0 ? &axis[0].at_face : &axis[0].at_centre,
              *y = c == 0 ? &axis[1].at_centre : &axis[1].at_face;
  const bool free_below = is_stress_free(f, c, n, 0, rim),
             free_above = is_stress_free(f, c, n, 1, rim);
  const Compass pull = {c == 1 && free_below ? 0 : x->low[i], c == 1 && free_above ? 0 : x->high[i],
                        c == 0 && free_below ? 0 : y->low[j],
                        c == 0 && free_above ? 0 : y->high[j]};
  const Lean lean = lean_at(f, source, c, i, j, rim);
  const float diffusion = f->clock->sweeps.diffusion;
  const float own = rim ? (float)inertia + side_damping(f, lean, c, i, j) : 1;
  const float per_diagonal = qs_quick_divide(
      1, qs_multiply_add(diffusion, (pull.west + pull.east) + (pull.south + pull.north), own));
  const SweepStencil s = {{per_diagonal * qs_multiply_add(diffusion, pull.west, lean.x),
                           per_diagonal * qs_multiply_add(diffusion, pull.east, -lean.x),
                           per_diagonal * qs_multiply_add(diffusion, pull.south, lean.y),
                           per_diagonal * qs_multiply_add(diffusion, pull.north, -lean.y)},
                          per_diagonal};
  return s;
}

/* Whether a wall or a drag alters the stencil of a node that is not near a side. */
QS_INLINE bool is_obstructed(const Fields *f, int c, int at) {
  const int slot = f->walls.body_count > 0 ? f->walls.slots[c][at] : 0;
  const float closed = f->walls.body_count > 0 ? f->walls.faces[c][at].low : 0;
  const double drag = drag_at(f, c, at, true);
  return (slot != 0) | (closed == 1) | (drag != 0);
}

QS_INLINE bool leans(const Fields *f) {
  return f->clock->sweeps.lean != 0;
}

QS_INLINE float first_sweep(const Fields *f, int c, int i, int j, bool rim) {
  if (!is_unknown(f, c, node_of(&f->mesh, c, i, j), rim)) {
    return 0;
  }
  return (float)(momentum_residual(f, c, i, j, rim) * f->clock->sweeps.per_unit) *
         sweep_stencil(f, rim && leans(f) ? FOUND_DRIFT : NO_DRIFT, c, i, j, rim).per_diagonal;
}

/* The first sweep, from zero, is also the right-hand side of the others. Moves 64 bytes a cell, and
 * 4 for the drift. */
QS_INLINE void begin_sweeps(const Fields *f, int i, int j, bool rim) {
  const int at = place(&f->mesh, i, j);
  const float u = first_sweep(f, 0, i, j, rim), v = first_sweep(f, 1, i, j, rim);
  if (leans(f)) {
    f->drift[at] = find_drift(f, i, j);
  }
  f->sweep_rhs[0][at] = u;
  f->sweep_rhs[1][at] = v;
}

QS_INLINE float swept_velocity(Compass links, float rhs, Compass x, float before, float weight) {
  float sum = qs_multiply_add(links.west, x.west, qs_multiply_add(links.east, x.east, rhs));
  sum = qs_multiply_add(links.north, x.north, qs_multiply_add(links.south, x.south, sum));
  return qs_multiply_add(weight, sum - before, before);
}

/* What a correction adds to the velocity at a node. */
QS_INLINE double viscous_change(const Fields *f, int c, int i, int j, bool rim, float correction) {
  return f->clock->sweeps.unit * open_share_at(f, c, i, j, rim) * (double)correction;
}

QS_INLINE void plan_more_sweeps(const Fields *f, int once) {
  (void)once;
  Sweeps *sweeps = &f->clock->sweeps;
  sweeps->page = 1 - sweeps->page;
  count_planned_sweeps(sweeps);
  plan_viscous_sweeps(sweeps);
}

#endif
