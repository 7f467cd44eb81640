/* A viscosity that varies, from its law, at the cells and at their corners.
 *
 * The law sees a linear extrapolation of the velocity: with a quadratic one, a stiff step would be
 * unstable. Where the stress rises faster than the shear rate, the implicit operator takes that
 * slope in place of the viscosity. */
#pragma once

#include "flow/momentum/stress.h"

typedef struct {
  FieldProgram law;
  double per_density;
  ViscosityField actual, implicit; /* the same arrays, unless it thickens or has a margin */
  double margin;                   /* the share by which the implicit one is larger in any case */
  bool thickens;                   /* it may rise with the shear rate */
  bool stiff;                      /* the viscous solve goes by multigrid */
  bool bodies_move;
} ViscosityLaw;

/* A stiff step hands most of an error in the extrapolation on to the next. A linear one triples
 * what changes its sign in each step, and stepping back by half of the quadratic term undoes that.
 * It also lets a plug or a stiff lump ring, so it stops a little short. */
QS_INLINE Velocity lagged_velocity(const Fields *f, bool stiff) {
  Velocity velocity = steps_taken(f->integrator) == 0
                          ? time_level(f, 0)
                          : blended_levels(f, 1, 2, -f->integrator->extrapolate_slope);
  if (stiff && steps_taken(f->integrator) >= 3) {
    const double reach = 0.85;
    velocity.weights[0] = 1.5 * reach * velocity.weights[0] + (1 - reach);
    velocity.weights[1] *= 1.5 * reach;
    velocity.weights[2] = -0.5 * reach;
  }
  return velocity;
}

typedef struct {
  double per_least, most, fault; /* the largest */
} ViscosityExtremes;

QS_INLINE ViscosityExtremes apply_law(const Mesh *mesh, const ViscosityLaw *a, FieldPoint *point,
                                      double *actual, double *implicit, int i, int j) {
  const double nudge = 0.01, nu = a->per_density * value_at_point(&a->law, point, 0);
  const bool faulty = !(nu >= 0 && nu < INFINITY);
  double slope = (1 + a->margin) * nu;
  if (a->thickens) {
    point->inputs[INPUT_SHEAR_RATE] *= 1 + nudge; /* NOLINT(clang-analyzer-core.*): it uses that */
    slope += qs_min(qs_max((a->per_density * value_at_point(&a->law, point, 0) - nu) / nudge, 0),
                    10 * nu);
  }
  if (a->thickens || a->margin > 0) {
    implicit[place(mesh, i, j)] = faulty ? 0 : slope;
  }
  actual[place(mesh, i, j)] = faulty ? 0 : nu;
  return (ViscosityExtremes){faulty ? 0 : 1 / nu, faulty ? 0 : slope,
                             fault_mark(mesh, i, j, faulty)};
}

QS_INLINE ViscosityExtremes set_cell_viscosity(const Fields *f, const ViscosityLaw *a, int i, int j,
                                               bool irregular) {
  if (!is_live(&f->mesh, i, j, irregular)) {
    a->actual.cells[place(&f->mesh, i, j)] = a->implicit.cells[place(&f->mesh, i, j)] = 0;
    return (ViscosityExtremes){0, 0, 0};
  }
  const Velocity velocity = lagged_velocity(f, a->stiff);
  FieldPoint point;
  find_cell_point(&f->mesh, &a->law, &velocity, i, j, irregular, &point);
  return apply_law(&f->mesh, a, &point, a->actual.cells, a->implicit.cells, i, j);
}

QS_INLINE void set_cell_viscosity_done(const Fields *f, const ViscosityLaw *a,
                                       ViscosityExtremes found) {
  f->integrator->viscosity_range[0] = found.per_least > 0 ? 1 / found.per_least : 0;
  f->integrator->viscosity_range[1] = found.most;
  if (found.fault > 0) {
    const Velocity velocity = lagged_velocity(f, a->stiff);
    FieldPoint point = {{0}, {0}};
    find_cell_point(&f->mesh, &a->law, &velocity, marked_index(&f->mesh, found.fault, 0),
                    marked_index(&f->mesh, found.fault, 1), true, &point);
    note_fault(f->integrator, &a->law, &point, value_at_point(&a->law, &point, 0));
  }
}

/* A scalar's ghosts hold its values on the sides, but none lies beyond two sides. */
QS_INLINE void find_corner_point(const Fields *f, const ViscosityLaw *a, int i, int j,
                                 bool irregular, FieldPoint *point) {
  const Mesh *mesh = &f->mesh;
  const FieldProgram *law = &a->law;
  const Axis *x = &mesh->axis[0], *y = &mesh->axis[1];
  const Velocity velocity = lagged_velocity(f, a->stiff);
  point->at[0] = x->face[i];
  point->at[1] = y->face[j];
  double stretching = 0, area = 0, weights[4];
  int places[4];
  QS_UNROLL_8 for (int k = 0; k < 4; k++) {
    const int ci = i - 1 + k % 2, cj = j - 1 + k / 2, own_i = irregular ? home_cell(x, ci) : ci,
              own_j = irregular ? home_cell(y, cj) : cj;
    weights[k] = (k % 2 ? face_share(x, i) : 1 - face_share(x, i)) *
                 (k / 2 ? face_share(y, j) : 1 - face_share(y, j));
    places[k] = place(mesh, x->periodic ? own_i : ci, y->periodic ? own_j : cj);
    stretching += weights[k] * squared_stretching(mesh, &velocity, own_i, own_j);
    area += weights[k] * cell_area(mesh, own_i, own_j);
  }
  for (int s = 0; s < law->scalar_count; s++) {
    const double *values = law->scalars[s];
    point->inputs[INPUT_SCALARS + s] =
        weights[0] * values[places[0]] + weights[1] * values[places[1]] +
        weights[2] * values[places[2]] + weights[3] * values[places[3]];
  }
  if (law->uses & USES_CELL_SIZE) {
    point->inputs[INPUT_CELL_SIZE] = sqrt(area);
  }
  if (law->uses & USES_SHEAR_RATE) {
    const double shear = corner_gradients(mesh, &velocity, i, j, 1);
    point->inputs[INPUT_SHEAR_RATE] = sqrt(stretching + shear * shear);
  }
}

QS_INLINE bool is_end(const Axis *axis, int k) {
  return !axis->periodic && (k == 0 || k == axis->cells);
}

/* By a body, and in the domain's own corners, it is the mean of the cells that hold fluid. */
QS_INLINE double set_corner_viscosity(const Fields *f, const ViscosityLaw *a, int i, int j,
                                      bool irregular) {
  const Mesh *mesh = &f->mesh;
  if (!irregular || (is_clear(mesh, i - 1, j - 1, 1, true) &&
                     !(is_end(&mesh->axis[0], i) && is_end(&mesh->axis[1], j)))) {
    FieldPoint point;
    find_corner_point(f, a, irregular ? wrapped(&mesh->axis[0], i) : i,
                      irregular ? wrapped(&mesh->axis[1], j) : j, irregular, &point);
    return apply_law(mesh, a, &point, a->actual.corners, a->implicit.corners, i, j).fault;
  }
  double actual = 0, implicit = 0, count = 1e-300;
  for (int k = 0; k < 4; k++) {
    const int at = cell_place(mesh, i - 1 + k % 2, j - 1 + k / 2);
    actual += a->actual.cells[at];
    implicit += a->implicit.cells[at];
    count += !mesh->cuts.present || mesh->cuts.solid[at] < 1;
  }
  a->actual.corners[place(mesh, i, j)] = actual / count;
  a->implicit.corners[place(mesh, i, j)] = implicit / count;
  return 0;
}

QS_INLINE void set_corner_viscosity_done(const Fields *f, const ViscosityLaw *a, double fault) {
  if (fault > 0) {
    const Mesh *mesh = &f->mesh;
    FieldPoint point = {{0}, {0}};
    find_corner_point(f, a, wrapped(&mesh->axis[0], marked_index(mesh, fault, 0)),
                      wrapped(&mesh->axis[1], marked_index(mesh, fault, 1)), true, &point);
    note_fault(f->integrator, &a->law, &point, value_at_point(&a->law, &point, 0));
  }
}
