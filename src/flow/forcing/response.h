/* A forcing that depends on the velocity or the scalars. Where it opposes its own component it is a
 * drag, which is implicit as a porous zone's is: F(u) = F(u0) - drag (u - u0). The rest is
 * explicit, and limits the step as buoyancy does. */
#pragma once

#include "flow/grid/field_program.h"
#include "flow/momentum/equation.h"
#include "flow/time/step_control.h"

typedef struct {
  FieldProgram formulas[2]; /* one that uses nothing is left out */
  SampledFormula base[2];   /* the forcing that it adds to */
  bool adds_drag;           /* to the zones' */
} FieldForcing;

QS_INLINE FieldPoint node_point(const Fields *f, const FieldProgram *formula, int c, int i, int j,
                                int age, bool irregular) {
  const Mesh *mesh = &f->mesh;
  const Node n = node_of(mesh, c, i, j);
  const double share = face_share(&mesh->axis[c], n.along),
               *other = velocity_at(f, 1 - c, age) + n.at;
  FieldPoint point = {{node_position(mesh, c, 0, i, j), node_position(mesh, c, 1, i, j)}, {0}};
  const CutNode *node = cut_node(mesh, c, i, j, irregular);
  const double own = velocity_at(f, c, age)[n.at];
  point.inputs[c] = node && node->open > 0 ? (own - node->solid_flow) / node->open : own;
  point.inputs[1 - c] = 0.5 * ((1 - share) * (other[-n.ahead] + other[n.above - n.ahead]) +
                               share * (other[0] + other[n.above]));
  if (formula->uses & USES_W) {
    const Velocity level = time_level(f, 0);
    point.inputs[INPUT_W] =
        c == 1 ? swirl_between(&level, n.at, n.at)
               : (1 - share) * swirl_between(&level, n.at - 1, n.at - 1 + n.above) +
                     share * swirl_between(&level, n.at, n.at + n.above);
  }
  for (int k = 0; k < formula->scalar_count; k++) {
    const double *values = formula->scalars[k] + n.at;
    point.inputs[INPUT_SCALARS + k] = values[-n.ahead] + share * (values[0] - values[-n.ahead]);
  }
  return point;
}

/* By a central difference, so that a mirror image gets the same. Zero where it is not finite. */
QS_INLINE double velocity_slope(const Fields *f, const FieldProgram *formula, FieldPoint point,
                                int c) {
  if (!(formula->uses & USES_U << c)) {
    return 0;
  }
  const double speed =
      fabs(point.inputs[0]) + fabs(point.inputs[1]) + 1e-3 * f->integrator->speed_scale;
  const double step = speed > 0 ? 1e-4 * speed : 1e-8;
  point.inputs[c] += step;
  const double high = value_at_point(formula, &point, f->integrator->time);
  point.inputs[c] -= 2 * step;
  const double slope = (high - value_at_point(formula, &point, f->integrator->time)) / (2 * step);
  return isfinite(slope) ? slope : 0;
}

/* The rate is that of waves and growth, where the drag does not outweigh them. */
typedef struct {
  double acceleration, rate, fault; /* the largest */
} ForcingExtremes;

QS_INLINE double buoyancy_frequency(const Fields *f, const FieldProgram *formula, FieldPoint point,
                                    int c, Node n, double force) {
  const Axis *along = &f->mesh.axis[c];
  const int side = along->width[n.along] > 0 ? 0 : -1;
  for (int k = 0; k < formula->scalar_count; k++) {
    point.inputs[INPUT_SCALARS + k] = formula->scalars[k][n.at + side * n.ahead];
  }
  return formula->scalar_count > 0
             ? sqrt(2 * fabs(value_at_point(formula, &point, f->integrator->time) - force) *
                    along->per_width[n.along + side])
             : 0;
}

/* Where the drag outweighs inertia, extrapolation is unstable, and u0 moves back to the last
 * velocity. */
QS_INLINE void respond_along(const Fields *f, const MomentumTerms *terms, const FieldForcing *a,
                             int c, int i, int j, bool irregular, ForcingExtremes *found) {
  const FieldProgram *formula = &a->formulas[c];
  const Integrator *integrator = f->integrator;
  const Node n = node_of(&f->mesh, c, i, j);
  if (!formula->uses || (irregular && n.across == f->mesh.axis[1 - c].cells)) {
    return;
  }
  FieldPoint point = node_point(f, formula, c, i, j, steps_taken(integrator) > 0, irregular);
  const FieldPoint newest = node_point(f, formula, c, i, j, 0, irregular);
  const double slope = velocity_slope(f, formula, point, c), drag = qs_max(-slope, 0);
  const double across = fabs(velocity_slope(f, formula, point, 1 - c));
  const double stiffness = integrator->gamma > 0 ? 4 * drag / integrator->gamma : 0,
               trust = 1 / (1 + stiffness * stiffness);
  for (int d = 0; d < 2; d++) {
    point.inputs[d] += trust * (newest.inputs[d] - point.inputs[d]);
  }
  const bool open = open_share_at(&f->mesh, c, i, j, irregular) > 0;
  const double force = value_at_point(formula, &point, integrator->time),
               frequency = buoyancy_frequency(f, formula, point, c, n, force);
  double added = force + drag * point.inputs[c];
  if (!(formula->uses & USES_SCALARS)) { /* the base has its value at rest */
    point.inputs[0] = point.inputs[1] = point.inputs[INPUT_W] = 0;
    added -= value_at_point(formula, &point, integrator->time);
  }
  const bool faulty = open && !isfinite(added);
  added = open && !faulty ? added : 0;
  terms->forcing[c].values[n.at] = sampled_value(&a->base[c], i, j) + added;
  if (terms->drag[c]) {
    terms->drag[c][n.at] =
        drag + (a->adds_drag && is_distinct(&f->mesh, c, n) ? terms->drag[c][n.at] : 0);
  }
  if (open && is_unknown(&f->mesh, c, n, irregular)) {
    found->acceleration = qs_max(fabs(added), found->acceleration);
    found->rate = qs_max(qs_max(qs_max(across - drag, slope) * (BUOYANT_COURANT / TURNING_COURANT),
                                frequency * frequency / (frequency + drag + 1e-300)),
                         found->rate);
  }
  found->fault = faulty ? 2 * fault_mark(&f->mesh, i, j, true) + c : found->fault;
}

QS_INLINE ForcingExtremes respond_to_fields(const Fields *f, const MomentumTerms *terms,
                                            const FieldForcing *a, int i, int j, bool irregular) {
  ForcingExtremes found = {0, 0, 0};
  respond_along(f, terms, a, 0, i, j, irregular, &found);
  respond_along(f, terms, a, 1, i, j, irregular, &found);
  return found;
}

QS_INLINE void respond_to_fields_done(const Fields *f, UNUSED const MomentumTerms *terms,
                                      const FieldForcing *a, ForcingExtremes found) {
  f->integrator->forcing_acceleration = found.acceleration;
  f->integrator->forcing_rate = found.rate / BUOYANT_COURANT;
  if (found.fault > 0) {
    const double mark = floor(found.fault / 2);
    const int c = found.fault > 2 * mark;
    const FieldProgram *formula = c == 0 ? &a->formulas[0] : &a->formulas[1];
    const FieldPoint point = node_point(f, formula, c, marked_index(&f->mesh, mark, 0),
                                        marked_index(&f->mesh, mark, 1), 0, true);
    note_fault(f->integrator, formula, &point,
               value_at_point(formula, &point, f->integrator->time));
  }
}
