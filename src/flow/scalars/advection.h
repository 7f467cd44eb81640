/* Advects a scalar along one axis at a time, by limited third-order upwind fluxes (Leonard's
 * QUICKEST of 1979, with a TVD limiter).
 *
 * The first pass of a substep squeezes each cell's volume and the second restores it, so a uniform
 * scalar stays uniform whatever the divergence, and no value leaves the range of its neighbours. */
#pragma once

#include "flow/scalars/scalar.h"

/* The mean over a face of the fluid's own velocity, between the last one and its extrapolation. */
QS_INLINE double face_velocity(const Fields *f, int c, int i, int j, double phase, bool irregular) {
  const int at = place(&f->mesh, i, j);
  const double last = velocity_at(f, c, 1)[at];
  const double mean = last + phase * (velocity_at(f, c, 0)[at] - last);
  const CutNode *node = cut_node(&f->mesh, c, i, j, irregular);
  return open_share_at(&f->mesh, c, i, j, irregular) == 0 ? 0
         : node                                           ? mean - node->sharp_solid_flow
                                                          : mean;
}

/* Stores the cut cells' throughput. Returns the Courant rate of the others, in their pores. */
QS_INLINE double find_throughput(const ScalarPass *a, int i, int j, bool irregular) {
  const Fields *f = &a->fields;
  const Mesh *mesh = &f->mesh;
  if (!is_boundary_cell(mesh, i, j, irregular)) {
    return 0;
  }
  double most = 0;
  for (int phase = 0; phase < 2; phase++) {
    double through = 0, squeeze = 0;
    for (int c = 0; c < 2; c++) {
      const double in =
          face_area(mesh, c, node_of(mesh, c, i, j)) * face_velocity(f, c, i, j, phase, irregular);
      const double out = face_area(mesh, c, node_of(mesh, c, i + 1 - c, j + c)) *
                         face_velocity(f, c, i + 1 - c, j + c, phase, irregular);
      through = qs_max(qs_max(fabs(in), fabs(out)), through);
      squeeze = qs_max(fabs(out - in), squeeze);
    }
    most = qs_max(through + squeeze, most);
  }
  if (is_cut(mesh, place(mesh, i, j), irregular)) {
    a->work.throughput[place(mesh, i, j)] = most;
    return 0;
  }
  return mesh->porosity ? most / pore_volume(mesh, i, j, irregular) : 0;
}

QS_INLINE void find_throughput_done(const ScalarPass *a, double courant_rate) {
  a->fields.integrator->split_rate = qs_max(courant_rate, a->fields.integrator->split_rate);
}

QS_INLINE void enter_substep(const Integrator *integrator, Substeps *s) {
  const double share =
      s->done < s->count[0] ? s->share / s->count[0] : (1 - s->share) / s->count[1];
  s->length = share * integrator->dt[0];
  s->phase = steps_taken(integrator) == 0 ? 1 : s->elapsed + 0.5 * share;
}

QS_INLINE void plan_substeps(const Integrator *integrator, Substeps *s, double share) {
  const double dt = integrator->dt[0];
  const double courant =
      dt * qs_max(integrator->split_rate, integrator->drive.courant_rate) / PASS_COURANT;
  s->count[0] = (int)clamped(ceil(share * courant), 1, 1e6);
  s->count[1] = (int)clamped(ceil((1 - share) * courant), 1, 1e6);
  s->longest = dt * qs_max(share / s->count[0], (1 - share) / s->count[1]);
  s->share = share;
  s->elapsed = 0;
  s->done = 0;
  enter_substep(integrator, s);
}

QS_INLINE void count_substep(const ScalarPass *a) {
  Substeps *s = a->work.substeps;
  s->elapsed += s->length / a->fields.integrator->dt[0];
  s->done++;
  s->running = s->done != s->count[0] && s->done != s->count[0] + s->count[1];
  enter_substep(a->fields.integrator, s);
}

/* What the flow through a face carries beyond its upwind cell's value, from the differences to the
 * next cell downwind and from the one before. The reaches are the cell's width over their gaps. */
QS_INLINE double upwind_increment(double courant, double down, double up, double down_reach,
                                  double up_reach) {
  const double rest = qs_max(1 - courant, 0);
  const double third_order =
      ((1 + rest) * down * down_reach + (2 - rest) * up * up_reach) * (1.0 / 6);
  return rest * clamped(third_order, qs_min(qs_max(down, up), 0), qs_max(qs_min(down, up), 0));
}

/* The five cells of a pass round its own, which is the middle one, and the four gaps between. */
typedef struct {
  double value[5], per_gap[4];
  double width[3], per_depth[3]; /* of the inner cells; a depth is the width that holds scalar */
} Stencil;

QS_INLINE Stencil plain_stencil(const ScalarPass *a, int d, Node n) {
  const Axis *axis = &a->fields.mesh.axis[d];
  const double *s = a->from + n.at, *per_gap = axis->per_gap + n.along;
  const double *width = axis->width + n.along, *per_width = axis->per_width + n.along;
  const ptrdiff_t step = n.ahead;
  return (Stencil){{s[-2 * step], s[-step], s[0], s[step], s[2 * step]},
                   {per_gap[-1], per_gap[0], per_gap[1], per_gap[2]},
                   {width[-1], width[0], width[1]},
                   {per_width[-1], per_width[0], per_width[1]}};
}

/* A ghost or a cut cell gets no width, and so no slope. A closed face mirrors the cell inside. */
QS_INLINE Stencil irregular_stencil(const ScalarPass *a, int d, Node n) {
  const Mesh *mesh = &a->fields.mesh;
  const Axis *axis = &mesh->axis[d];
  Stencil stencil;
  stencil.value[2] = a->from[n.at];
  for (int way = -1; way <= 1; way += 2) {
    bool reached = true;
    for (int far = 1; far <= 2; far++) {
      const int cell = n.along + way * far, face = wrapped(axis, cell + (way < 0));
      const int home = axis->periodic ? qs_wrap(cell, axis->cells) : cell;
      reached =
          reached && home >= -1 && home <= axis->cells &&
          open_share_at(mesh, d, d == 0 ? face : n.across, d == 0 ? n.across : face, true) > 0;
      stencil.value[2 + way * far] =
          reached ? a->from[n.at + (home - n.along) * n.ahead] : stencil.value[2 + way * (far - 1)];
      stencil.per_gap[2 + way * far - (way > 0)] = axis->per_gap[face];
    }
  }
  for (int k = 0; k < 3; k++) {
    const int cell = home_cell(axis, n.along + k - 1), at = n.at + (cell - n.along) * n.ahead;
    stencil.width[k] = is_cut(mesh, at, true) ? 0 : axis->width[n.along + k - 1];
    stencil.per_depth[k] = axis->per_width[cell] / (mesh->porosity ? mesh->porosity[at] : 1);
  }
  return stencil;
}

/* What crosses the lower (end 0) or upper face, less the middle cell's value. `shift` is the
 * velocity times the substep. */
QS_INLINE double advected_excess(const Stencil *s, int end, double shift) {
  const bool forward = shift > 0;
  const double lower = s->value[1 + end], upper = s->value[2 + end];
  const double width = forward ? s->width[end] : s->width[1 + end];
  const double increment = upwind_increment(
      fabs(shift) * (forward ? s->per_depth[end] : s->per_depth[1 + end]),
      forward ? upper - lower : lower - upper,
      forward ? lower - s->value[end] : upper - s->value[3 + end], width * s->per_gap[1 + end],
      width * (forward ? s->per_gap[end] : s->per_gap[2 + end]));
  return (forward ? lower : upper) - s->value[2] + increment;
}

/* The same at any face. Fluid that enters by a side brings the value given there, or else the
 * cell's own. */
QS_INLINE double face_excess(const ScalarPass *a, int d, Node n, const Stencil *s, int end,
                             double shift, bool irregular) {
  const Axis *axis = &a->fields.mesh.axis[d];
  const int side = 2 * d + end;
  const bool entering = irregular && !axis->periodic && n.along == (end ? axis->cells - 1 : 0) &&
                        inward(side) * shift > 0;
  return entering && !a->scalar.conditions[a->fields.mesh.sides[side].part[n.across]].fixed
             ? 0
             : advected_excess(s, end, shift);
}

/* Returns how much it clipped. */
QS_INLINE double advect_along(const ScalarPass *a, int d, int i, int j, bool irregular) {
  const Fields *f = &a->fields;
  const Node n = node_of(&f->mesh, d, i, j);
  if (!is_live(&f->mesh, i, j, irregular)) {
    a->to[n.at] = a->from[n.at];
    return 0;
  }
  const double time = a->work.substeps->length, phase = a->work.substeps->phase;
  const double in = time * face_velocity(f, d, i, j, phase, irregular);
  const double out = time * face_velocity(f, d, i + 1 - d, j + d, phase, irregular);
  const Stencil s = irregular ? irregular_stencil(a, d, n) : plain_stencil(a, d, n);
  const double own = s.value[2];
  const double brought = face_excess(a, d, n, &s, 0, in, irregular),
               taken = face_excess(a, d, n, &s, 1, out, irregular);
  const double per_round = per_girth(&f->mesh, 0, j);
  const double depth =
      irregular ? capacity(a, i, j, irregular) * f->mesh.axis[1 - d].per_width[n.across] * per_round
                : s.width[1];
  const double inflow = d == 0 ? in : in * (girth(&f->mesh, 1, j) * per_round),
               outflow = d == 0 ? out : out * (girth(&f->mesh, 1, j + 1) * per_round);
  const double squeezed = qs_max(depth + (a->last ? 0 : inflow - outflow), 0.02 * depth);
  const double value = own + (inflow * brought - outflow * taken) / squeezed;
  const double bounded = clamped(value, qs_min(qs_min(s.value[1], s.value[3]), own),
                                 qs_max(qs_max(s.value[1], s.value[3]), own));
  a->to[n.at] = bounded;
  return fabs(value - bounded) * squeezed * f->mesh.axis[1 - d].width[n.across] *
         girth(&f->mesh, 0, j);
}

QS_INLINE double advect_along_x(const ScalarPass *a, int i, int j, bool irregular) {
  return advect_along(a, 0, i, j, irregular);
}

QS_INLINE void advect_along_x_done(const ScalarPass *a, double clipped) {
  note_clipping(a, clipped);
}

QS_INLINE double advect_along_y(const ScalarPass *a, int i, int j, bool irregular) {
  return advect_along(a, 1, i, j, irregular);
}

QS_INLINE void advect_along_y_done(const ScalarPass *a, double clipped) {
  note_clipping(a, clipped);
}
