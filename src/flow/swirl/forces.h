/* What the swirl does to the rest: the centrifugal force, and the torque on each body. */
#pragma once

#include "flow/swirl/equation.h"
#include "flow/time/history.h"

typedef struct {
  SampledFormula base; /* the forcing that it adds to */
  double *total;       /* padded */
} Centrifugal;

/* The squared frequency is Rayleigh's discriminant, 2 w / y^2 d(y w)/dy. */
QS_INLINE SwirlMeasures press_outwards(const Fields *own, const Centrifugal *a, int i, int j,
                                       bool irregular) {
  const Mesh *mesh = &own->mesh;
  if (irregular && i == mesh->axis[0].cells) {
    return (SwirlMeasures){0, 0, 0};
  }
  const Axis *y = &mesh->axis[1];
  const double *w = velocity_at(own, 1, 0) + place(mesh, i, j),
               turning = w[0] * mesh->girths.curvature[1][j];
  const double slope = 0.5 * ((w[mesh->pitch] - w[0]) * y->per_width[j] +
                              (w[0] - w[-mesh->pitch]) * y->per_width[j - 1]);
  const double volume = swirl_volume(mesh, i, j, irregular);
  a->total[place(mesh, i, j)] = sampled_value(&a->base, i, j) + turning * w[0];
  return (SwirlMeasures){0.5 * w[0] * w[0] * volume, volume > 0 ? fabs(w[0]) : 0,
                         volume > 0 ? fabs(2 * turning * (turning + slope)) : 0};
}

QS_INLINE void press_outwards_done(const Fields *own, UNUSED const Centrifugal *a,
                                   SwirlMeasures found) {
  own->integrator->swirl = (SwirlMeasures){found.energy, found.speed, sqrt(found.frequency)};
}

/* Leaves each node's torque in its `couple`, for sums in fixed point as the forces' are. */
QS_INLINE double find_node_torque(const SwirlEquation *a, const EmbeddedBoundary *bodies, int k) {
  const Mesh *mesh = &a->own.mesh;
  CutNode *node = &mesh->cuts.nodes[k];
  if (k >= bodies->tally->node_count) {
    return 0;
  }
  const int i = node->i, j = node->j;
  node->couple = 0;
  if (node->component == 1 && is_unknown(mesh, 1, node_of(mesh, 1, i, j), true)) {
    node->couple = swirl_conductances(a, a->actual.cells ? &a->actual : NULL, i, j, true).wall *
                   (newest_velocity(&a->own, 1, i, j) - wall_swirl(mesh, bodies, i, j)) *
                   radius_of(mesh, j);
  }
  return fabs(node->couple);
}

QS_INLINE void find_node_torque_done(UNUSED const SwirlEquation *a, const EmbeddedBoundary *bodies,
                                     double largest) {
  bodies->tally->force_unit = qs_max(largest * bodies->tally->node_count * 0x1p-62, 1e-300);
}

QS_INLINE void sum_torques(const Mesh *mesh, const EmbeddedBoundary *bodies, int k) {
  const CutNode *node = &mesh->cuts.nodes[k];
  for (int s = 0; k < bodies->tally->node_count && s < node->shares.count; s++) {
    qs_atomic_add(&bodies->forces[BODY_SUMS * node->shares.body[s] + 2],
                  llrint(node->shares.share[s] * node->couple / bodies->tally->force_unit));
  }
}

/* In the columns that report_forces has left at zero. */
QS_INLINE void report_torque(const Projection *projection, const EmbeddedBoundary *bodies,
                             const HistoryRows *history, int body) {
  const BodyModel *model = &bodies->models[body];
  int64_t *sum = &bodies->forces[BODY_SUMS * body + 2];
  const double torque = (double)*sum * bodies->tally->force_unit;
  double *row = history_row(history) + model->column;
  row[2] = projection->density * torque;
  if (model->length > 0) {
    row[FORCE_PARTS + 2] = 2 * torque / (model->speed * model->speed * model->area * model->length);
  }
  *sum = 0;
}
