/* A formula of the fields, reduced over the fluid or along a wall; and the walls' means in time. */
#pragma once

#include "case/reduction.h"
#include "flow/diagnostics/exports.h"
#include "flow/diagnostics/wall_shear.h"
#include "flow/grid/field_program.h"

/* A formula, with its scalars' places in the case. */
typedef struct {
  FieldProgram program;
  int scalars[MAX_NAMED_SCALARS];
} Sampled;

typedef struct {
  Sampled of;
  int reduction, column;
  int first; /* of a wall's points */
} MonitorPlan;

/* A loop's maxima start from zero, so a negative one is found as that of -1 / value. */
typedef struct {
  double integral, measure; /* summed */
  double positive, inverse; /* the largest */
} MonitorTotals;

QS_INLINE MonitorTotals monitor_term(const MonitorPlan *plan, const FieldPoint *point, double time,
                                     double measure) {
  const double value = value_at_point(&plan->of.program, point, time),
               ranked = plan->reduction == REDUCE_MIN ? -value : value;
  return (MonitorTotals){value * measure, measure, qs_max(ranked, 0),
                         ranked < 0 ? -1 / ranked : INFINITY};
}

QS_INLINE void record_monitor(const HistoryRows *history, const MonitorPlan *plan,
                              MonitorTotals totals) {
  const double extreme = totals.inverse < INFINITY ? -1 / totals.inverse : totals.positive;
  history_row(history)[plan->column] = plan->reduction == REDUCE_INTEGRAL ? totals.integral
                                       : plan->reduction == REDUCE_MEAN
                                           ? totals.integral / totals.measure
                                       : isnan(totals.integral) || totals.measure == 0 ? NAN
                                       : plan->reduction == REDUCE_MIN                 ? 0 - extreme
                                                                                       : extreme;
}

QS_INLINE MonitorTotals monitor_fluid(const Solution *solution, UNUSED const HistoryRows *history,
                                      const MonitorPlan *plan, int i, int j, bool irregular) {
  const Fields *f = &solution->fields;
  const double volume = fluid_volume(&f->mesh, i, j, irregular),
               share = volume / cell_volume(&f->mesh, i, j);
  if (volume == 0) {
    return (MonitorTotals){0, 0, 0, 0};
  }
  const Velocity velocity = time_level(f, 0);
  FieldPoint point;
  find_cell_point(&f->mesh, &plan->of.program, &velocity, i, j, irregular, &point);
  point.inputs[INPUT_P] =
      plan->of.program.uses & USES_P ? cell_pressure(solution, i, j, irregular) : 0;
  for (int c = 0; c < 2 && irregular && share < 1 && plan->of.program.uses & USES_VELOCITY;
       c++) { /* the fluid's own */
    const double low = open_share_at(&f->mesh, c, i, j, true),
                 high = open_share_at(&f->mesh, c, i + 1 - c, j + c, true);
    point.inputs[c] = low + high > 0 ? (low * open_velocity(f, c, i, j, true) +
                                        high * open_velocity(f, c, i + 1 - c, j + c, true)) /
                                           (low + high)
                                     : point.inputs[c];
  }
  return monitor_term(plan, &point, f->integrator->time, volume);
}

QS_INLINE void monitor_fluid_done(UNUSED const Solution *solution, const HistoryRows *history,
                                  const MonitorPlan *plan, MonitorTotals totals) {
  record_monitor(history, plan, totals);
}

/* The integrals over the averaging time, while the point was wet, by the trapezoidal rule. */
typedef struct {
  double time, pressure, shear, shear_magnitude;
  double last_pressure, last_shear;
} WallSums;

/* A side or a body. */
typedef struct {
  const WallPoint *points;
  int count, side, body; /* one of the last two is -1 */
  WallSums *sums;        /* or NULL */
} Wall;

typedef struct {
  FieldPoint point;
  double wetted; /* length */
  double slope;  /* of the velocity along the wall, towards the fluid */
} WallState;

SHARED_CALL bool lies_in_body(const Solution *solution, const SamplePoint *sample) {
  const QsWarp alone = {0, 1};
  return solution->fields.mesh.cuts.present &&
         body_holding(&solution->fields.mesh, &solution->bodies, sample->side, alone) != NO_BODY;
}

SHARED_CALL double sample_alone(const Solution *solution, int c, const SamplePoint *sample) {
  const QsWarp alone = {0, 1};
  return c < FIRST_SCALAR ? sample_at(solution, c, sample, alone)
                          : sample_scalar(solution, c - FIRST_SCALAR, sample, alone);
}

QS_INLINE void take_side_gradients(const Fields *f, int side, int k, const WallPoint *point,
                                   WallState *state) {
  const Mesh *mesh = &f->mesh;
  const Velocity velocity = time_level(f, 0);
  const int d = side / 2, end = side & 1 ? mesh->axis[d].cells : 0, i = d == 0 ? end : k,
            j = d == 0 ? k : end;
  double gradients[2];
  for (int n = 0; n < 2; n++) {
    gradients[n] = 0.5 * (corner_gradients(mesh, &velocity, i, j, 1 - 2 * n) +
                          corner_gradients(mesh, &velocity, i + d, j + 1 - d, 1 - 2 * n));
  }
  const int cell_i = home_cell(&mesh->axis[0], i), cell_j = home_cell(&mesh->axis[1], j);
  const bool open = mesh->sides[side].type[k] != WALL;
  const double gain = mesh->axisymmetric ? twist_gain(point, mesh->axis[1].width[cell_j]) : 1;
  state->slope = inward(side) * gradients[0];
  state->point.inputs[INPUT_VORTICITY] = -gradients[1];
  state->point.inputs[INPUT_SHEAR_RATE] =
      sqrt(gradients[0] * gradients[0] +
           (open ? squared_stretching(mesh, &velocity, cell_i, cell_j)
                 : gain * gain * squared_twist(mesh, &velocity, cell_i, cell_j)));
  state->wetted *= mesh->cuts.present ? open_share(sharp_cut(mesh, d, i, j)) : 1;
}

QS_INLINE void take_body_gradients(const Solution *solution, const Pose *pose, double rate,
                                   const WallPoint *point, WallState *state) {
  const Mesh *mesh = &solution->fields.mesh;
  const double h = cell_depth(mesh, point), turning = rigid_turning(pose, point);
  const SamplePoint near = sample_beside(mesh, point, NEAR), far = sample_beside(mesh, point, FAR);
  const QsWarp alone = {0, 1};
  const bool roomy = !lies_in_body(solution, &near) && !lies_in_body(solution, &far);
  double slip[DEPTHS] = {0}, twist[DEPTHS] = {0};
  for (int depth = roomy ? NEAR : CLOSE; depth <= (roomy ? FAR : CLOSE); depth++) {
    const SamplePoint sample = sample_beside(mesh, point, depth);
    slip[depth] = -turning * depth_of(depth) * h;
    for (int c = 0; c < 2; c++) {
      slip[depth] +=
          (sample_alone(solution, c, &sample) - state->point.inputs[c]) * point->tangent[c];
    }
    twist[depth] = swirl_slip(point, h, depth, sample_swirl(solution, &sample, alone), rate);
  }
  state->slope = wall_slope(slip, roomy) / h;
  state->point.inputs[INPUT_SHEAR_RATE] = hypot(state->slope, wall_slope(twist, roomy) / h);
  state->point.inputs[INPUT_VORTICITY] =
      2 * pose->velocity[2] +
      state->slope * (point->normal[0] * point->tangent[1] - point->normal[1] * point->tangent[0]);
}

/* Of the fields, only those that are `wanted`, and the formula's scalars. */
SHARED_CALL WallState wall_state(const Solution *solution, const Wall *wall, int k,
                                 const Sampled *formula, unsigned wanted) {
  const Mesh *mesh = &solution->fields.mesh;
  const Pose *pose = wall->body >= 0 ? &solution->bodies.poses[wall->body] : NULL;
  WallPoint point = wall->points[k];
  const bool inside = !pose || place_wall_point(mesh, pose, &point);
  const SamplePoint on_wall = sample_beside(mesh, &point, ON_WALL);
  WallState state = {{{point.at[0], point.at[1]}, {0}},
                     inside && !(pose && lies_in_body(solution, &on_wall)) ? point.length : 0,
                     0};
  double *inputs = state.point.inputs;
  if (state.wetted == 0) {
    return state;
  }
  for (int c = 0; c < 2; c++) {
    inputs[c] = pose                   ? rigid_velocity(mesh, pose, c, point.at[1 - c])
                : wanted & USES_U << c ? sample_alone(solution, c, &on_wall)
                                       : 0;
  }
  const double rate =
      pose && solution->fields.velocity[2] ? swirl_rate(&solution->bodies, wall->body) : 0;
  inputs[INPUT_W] = pose              ? rate * point.at[1]
                    : wanted & USES_W ? sample_swirl(solution, &on_wall, (QsWarp){0, 1})
                                      : 0;
  inputs[INPUT_P] = wanted & USES_P ? sample_alone(solution, CELL_CENTRED, &on_wall) : 0;
  inputs[INPUT_CELL_SIZE] = sqrt(cell_area(mesh, cell_holding(&mesh->axis[0], point.at[0]),
                                           cell_holding(&mesh->axis[1], point.at[1])));
  for (int s = 0; s < formula->program.scalar_count; s++) {
    const ScalarField *scalar = &solution->scalars[formula->scalars[s]];
    const Condition *condition = pose ? &scalar->conditions[scalar->part_count + wall->body] : NULL;
    const SamplePoint sample =
        condition && condition->better ? sample_beside(mesh, &point, WITHIN) : on_wall;
    inputs[INPUT_SCALARS + s] =
        condition && condition->fixed
            ? evaluate(&condition->value, point.at[0], point.at[1],
                       solution->fields.integrator->time)
            : sample_alone(solution, FIRST_SCALAR + formula->scalars[s], &sample);
  }
  if (!pose) {
    take_side_gradients(&solution->fields, wall->side, k, &point, &state);
  } else if (wanted & (USES_VORTICITY | USES_SHEAR_RATE)) {
    take_body_gradients(solution, pose, rate, &point, &state);
  }
  return state;
}

QS_INLINE MonitorTotals monitor_wall(const Solution *solution, UNUSED const HistoryRows *history,
                                     const MonitorPlan *plan, const Wall *wall, int k) {
  const WallState state =
      wall_state(solution, wall, plan->first + k, &plan->of, plan->of.program.uses);
  const double round = girth_at(&solution->fields.mesh, state.point.at[1]); /* the axis is a line */
  return state.wetted > 0 ? monitor_term(plan, &state.point, solution->fields.integrator->time,
                                         state.wetted * (round > 0 ? round : 1))
                          : (MonitorTotals){0, 0, 0, 0};
}

QS_INLINE void monitor_wall_done(UNUSED const Solution *solution, const HistoryRows *history,
                                 const MonitorPlan *plan, UNUSED const Wall *wall,
                                 MonitorTotals totals) {
  record_monitor(history, plan, totals);
}

/* The case's own formula, whether or not it varies. */
typedef struct {
  Sampled law;
  double factor; /* to the dynamic viscosity */
} WallViscosity;

QS_INLINE void average_wall(const Solution *solution, const Wall *wall,
                            const WallViscosity *viscosity, int k) {
  const double weight = solution->fields.integrator->average_weight;
  if (weight <= 0) {
    return;
  }
  const WallState state = wall_state(solution, wall, k, &viscosity->law, USES_P | USES_SHEAR_RATE);
  if (state.wetted > 0) {
    const double shear = state.slope != 0
                             ? viscosity->factor *
                                   value_at_point(&viscosity->law.program, &state.point, 0) *
                                   state.slope
                             : 0;
    WallSums *sums = &wall->sums[k];
    const double pressure = state.point.inputs[INPUT_P], before = sums->time > 0 ? 0.5 * weight : 0;
    sums->time += weight;
    sums->pressure += (weight - before) * pressure + before * sums->last_pressure;
    sums->shear += (weight - before) * shear + before * sums->last_shear;
    sums->shear_magnitude += (weight - before) * fabs(shear) + before * fabs(sums->last_shear);
    sums->last_pressure = pressure;
    sums->last_shear = shear;
  }
}
