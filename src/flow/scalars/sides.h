/* Fills a scalar's ghosts, and adds up what the flow advects across the sides. */
#pragma once

#include "flow/scalars/advection.h"
#include "flow/scalars/conditions.h"
#include "flow/time/history.h"

QS_INLINE int side_place(const Mesh *mesh, BoundaryFace face, int index) {
  return face.side < BOTTOM ? place(mesh, index, face.k) : place(mesh, face.k, index);
}

QS_INLINE double value_on_side(const ScalarPass *a, BoundaryFace face, double t) {
  const Mesh *mesh = &a->fields.mesh;
  const Axis *normal = &mesh->axis[face.side / 2];
  const double inside = a->from[side_place(mesh, face, inside_of(normal, face.side & 1).nearest)];
  const double diffusivity = a->scalar.diffusivity;
  if (normal->periodic) {
    return inside;
  }
  const Robin robin = robin_at_side(a, face, t, 1);
  if (side_condition(a, face)->fixed) {
    return diffusivity > 0 || is_open(mesh->sides[face.side].type[face.k]) ? robin.value : inside;
  }
  const double flux = robin.flux + robin.conductance * (robin.value - inside);
  return inside + (diffusivity > 0 ? flux * half_gap(mesh, face.side) / diffusivity : 0);
}

/* Only interpolation reads a corner. A given value counts most there, a periodic image least. */
QS_INLINE void fill_scalar_corner(const ScalarPass *a, int x_end, int y_end, double t) {
  const Mesh *mesh = &a->fields.mesh;
  const Inside x = inside_of(&mesh->axis[0], x_end), y = inside_of(&mesh->axis[1], y_end);
  const BoundaryFace faces[2] = {{LEFT + x_end, y.nearest}, {BOTTOM + y_end, x.nearest}};
  int rank[2];
  for (int d = 0; d < 2; d++) {
    rank[d] = mesh->axis[d].periodic ? 0 : 1 + side_condition(a, faces[d])->fixed;
  }
  const double upright = value_on_side(a, faces[0], t), level = value_on_side(a, faces[1], t);
  a->from[place(mesh, x.ghost, y.ghost)] = rank[0] == rank[1]  ? 0.5 * (upright + level)
                                           : rank[0] > rank[1] ? upright
                                                               : level;
}

typedef struct {
  double scalar, volume; /* summed */
  Reach reach;
} SideTransport;

/* Before a pass, sums the scalar and the volume that enter through the two sides it crosses. */
QS_INLINE SideTransport fill_scalar_ghosts(const ScalarPass *a, int index) {
  const Fields *f = &a->fields;
  const Mesh *mesh = &f->mesh;
  Integrator *integrator = f->integrator;
  const BoundaryFace face = boundary_face(mesh, index);
  const int d = face.side / 2, end = face.side & 1;
  const Axis *axis = &mesh->axis[d];
  const double phase = a->axis < 0 ? 1 : a->work.substeps->phase;
  const double t = integrator->time - (1 - phase) * integrator->dt[0];
  SideTransport totals = {0};
  if (!is_face(mesh, face)) {
    fill_scalar_corner(a, end, d, t);
    return totals;
  }
  const Inside inside = inside_of(axis, end);
  a->from[side_place(mesh, face, inside.ghost)] = value_on_side(a, face, t);

  const Substeps *substeps = a->work.substeps;
  if (d == a->axis && is_open(mesh->sides[face.side].type[face.k])) {
    const int on = end ? axis->cells : 0;
    const double speed =
        face_velocity(f, d, d == 0 ? on : face.k, d == 0 ? face.k : on, phase, true);
    const Node n =
        node_of(mesh, d, d == 0 ? inside.nearest : face.k, d == 0 ? face.k : inside.nearest);
    const Stencil stencil = irregular_stencil(a, d, n);
    const double value =
        a->from[n.at] + face_excess(a, d, n, &stencil, end, speed * substeps->length, true);
    totals.volume = inward(face.side) * speed * side_area(mesh, face);
    totals.scalar = totals.volume * value;
    double *mean = &a->scalar.advected[index];
    const double earlier = substeps->elapsed * integrator->dt[0];
    *mean = earlier > 0
                ? *mean + (totals.scalar - *mean) * substeps->length / (earlier + substeps->length)
                : totals.scalar;
    if (speed != 0) {
      note_reach(a->scalar.state, value, &totals.reach);
    }
  }
  return totals;
}

QS_INLINE void fill_scalar_ghosts_done(const ScalarPass *a, SideTransport totals) {
  const double time = a->work.substeps->length;
  add_to_budget(a, totals.scalar, time);
  a->scalar.state->volume += totals.volume * time;
  widen_bounds(a->scalar.state, totals.reach);
}

/* The faces first <= k < last of a side, and the columns of a scalar's fluxes there, or -1. */
typedef struct {
  int side, first, last, scalar, diffusive_column, advective_column;
} FluxMonitor;

typedef struct {
  double diffusive, advective; /* summed */
} Fluxes;

QS_INLINE Fluxes monitor_flux(const ScalarPass *a, const FluxMonitor *monitor,
                              UNUSED const HistoryRows *history, int k) {
  const BoundaryFace face = {monitor->side, monitor->first + k};
  const int index = boundary_face_index(&a->fields.mesh, face);
  return (Fluxes){a->scalar.diffused[index], a->scalar.advected[index]};
}

QS_INLINE void monitor_flux_done(const ScalarPass *a, const FluxMonitor *monitor,
                                 const HistoryRows *history, Fluxes totals) {
  double *row = history_row(history);
  row[monitor->diffusive_column] = a->scalar.capacity * totals.diffusive;
  if (monitor->advective_column >= 0) {
    row[monitor->advective_column] = a->scalar.capacity * totals.advective;
  }
}

QS_INLINE void report_body_flux(const ScalarPass *a, const HistoryRows *history, int body) {
  int64_t *sum = &a->scalar.body_fluxes[body];
  history_row(history)[a->scalar.first_body_column + body] =
      (double)*sum * a->scalar.state->flux_unit * a->scalar.capacity;
  *sum = 0;
}
