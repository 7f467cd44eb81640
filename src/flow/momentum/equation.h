/* The momentum equation at a velocity node, integrated over the node's control volume. */
#pragma once

#include "flow/grid/sampled_formula.h"
#include "flow/grid/sides.h"
#include "flow/momentum/damping.h"
#include "flow/momentum/stress.h"

/* Per unit mass, a node feels forcing + drag_offset - drag u. scalars/ adds buoyancy to the
 * forcing, and porous/ supplies the drag, which is padded, or NULL. */
typedef struct {
  double viscosity;
  SampledFormula forcing[2];
  double *drag[2], *drag_offset[2];
  Damping damping;
  ViscosityField viscosities; /* where it varies; the one above is then a typical value */
} MomentumTerms;

QS_INLINE double forcing_at(const MomentumTerms *terms, int c, int i, int j) {
  return sampled_value(&terms->forcing[c], i, j);
}

QS_INLINE double drag_at(const MomentumTerms *terms, int c, int at, bool irregular) {
  return irregular && terms->drag[c] ? terms->drag[c][at] : 0;
}

/* The share of a push that the drag leaves to move a node. */
QS_INLINE double mobility(const Fields *f, const double *drag, int c, int i, int j,
                          bool irregular) {
  if (!irregular || !drag || f->integrator->drag_gamma == 0) {
    return 1;
  }
  const double gamma = f->integrator->drag_gamma;
  return gamma / (gamma + drag[home_place(&f->mesh, c, i, j)]);
}

QS_INLINE double porous_force(const Fields *f, const MomentumTerms *terms, int c, int i, int j,
                              bool irregular) {
  if (!irregular || !terms->drag[c]) {
    return 0;
  }
  const int at = place(&f->mesh, i, j);
  return (terms->drag_offset[c] ? terms->drag_offset[c][at] : 0) -
         terms->drag[c][at] * open_velocity(f, c, i, j, irregular);
}

/* Area over distance to each neighbour. */
QS_INLINE Faces plain_conductances(const Mesh *mesh, int c, Node n, bool irregular) {
  const Axis *along = &mesh->axis[c], *across = &mesh->axis[1 - c];
  const double height = across->width[n.across], length = along->gap[n.along];
  const Faces conductances = {
      height * along->per_width[n.along - 1], height * along->per_width[n.along],
      is_stress_free(mesh, c, n, 0, irregular) ? 0 : length * across->per_gap[n.across],
      is_stress_free(mesh, c, n, 1, irregular) ? 0 : length * across->per_gap[n.across + 1]};
  return faces_times(conductances, girths_round(mesh, c, n));
}

QS_INLINE double friction(Faces conductances, const double *q, Node n) {
  return conductances.behind * (q[-n.ahead] - q[0]) + conductances.ahead * (q[n.ahead] - q[0]) +
         conductances.below * (q[-n.above] - q[0]) + conductances.above * (q[n.above] - q[0]);
}

QS_INLINE double conductance_sum(Faces conductances) {
  return conductances.behind + conductances.ahead + conductances.below + conductances.above;
}

/* How far convection across a side takes the value half a cell inside, in place of the side's own.
 * With the viscous flux, that is the hybrid scheme of Spalding (1972): central up to a cell
 * Reynolds number of 2, and upwind beyond. */
QS_INLINE double upwind_share(const Mesh *mesh, double viscosity, int side, double speed) {
  const double viscous_speed =
      viscosity * mesh->axis[side / 2].per_gap[side & 1 ? mesh->axis[side / 2].cells : 0];
  return speed > viscous_speed ? 1 - viscous_speed / speed : 0;
}

/* The velocity across a side that the flow through its face k carries, from that on the face and at
 * the next node. What comes back in through an outflow brings half its momentum: then it brings no
 * net energy, and vortices can leave without feeding a jet. At a side of given pressure, the face's
 * own value would make convection a downwind difference. */
QS_INLINE double normal_advected(const Fields *f, double viscosity, int side, int k, double inflow,
                                 double own, double next) {
  const int type = f->mesh.sides[side].type[k];
  if (inflow <= 0 || !gives_pressure(type)) {
    return own;
  }
  const double speed = inflow / side_area(&f->mesh, (BoundaryFace){side, k});
  return type == OUTFLOW || f->integrator->runaway_time > 0
             ? 0.5 * own
             : own + upwind_share(&f->mesh, viscosity, side, speed) * (next - own);
}

/* The same for the velocity along a side, at its node k. Fluid that leaves has not taken on a given
 * velocity, unless the grid resolves the layer in which it does. */
QS_INLINE double tangent_advected(const Mesh *mesh, double viscosity, int side, int k,
                                  double inflow, double ghost, double inside) {
  const Axis *along = axis_along(mesh, side);
  const SideTypes *types = &mesh->sides[side];
  const int before = types->type[home_cell(along, k - 1)], after = types->type[home_cell(along, k)];
  if (!types->dirichlet[k]) {
    return inflow > 0 && (before == OUTFLOW || after == OUTFLOW) ? 0.5 * ghost : ghost;
  }
  const int row = side < BOTTOM ? k : side & 1 ? mesh->axis[1].cells : 0;
  const double speed =
      is_open(before) || is_open(after) ? -inflow * along->per_gap[k] * per_girth(mesh, 1, row) : 0;
  return ghost + upwind_share(mesh, viscosity, side, speed) * (inside - ghost);
}

/* Means of the cells' own flows. */
QS_INLINE Faces volume_flows(const Fields *f, int c, Node n) {
  const Axis *along = &f->mesh.axis[c];
  const double *q = velocity_at(f, c, 0) + n.at, *other = velocity_at(f, 1 - c, 0) + n.at;
  const double half = 0.5 * f->mesh.axis[1 - c].width[n.across];
  const double back = 0.5 * along->width[n.along - 1], front = 0.5 * along->width[n.along];
  const int j = row_of(c, n);
  if (c == 0) {
    const Faces flow = {half * (q[0] + q[-n.ahead]), half * (q[0] + q[n.ahead]),
                        back * other[-n.ahead] + front * other[0],
                        back * other[n.above - n.ahead] + front * other[n.above]};
    return faces_times(flow, girths_round(&f->mesh, c, n));
  }
  const double own = girth(&f->mesh, 1, j) * q[0], inner = back * girth(&f->mesh, 0, j - 1),
               outer = front * girth(&f->mesh, 0, j);
  const Faces flow = {half * (own + girth(&f->mesh, 1, j - 1) * q[-n.ahead]),
                      half * (own + girth(&f->mesh, 1, j + 1) * q[n.ahead]),
                      inner * other[-n.ahead] + outer * other[0],
                      inner * other[n.above - n.ahead] + outer * other[n.above]};
  return flow;
}

/* The net outflow of momentum. The flows carry plain means of the velocity: this form conserves
 * kinetic energy on any grid (Verstappen and Veldman 2003). */
QS_INLINE double convection(const Fields *f, double viscosity, int c, Node n, bool irregular,
                            Faces flow) {
  const Mesh *mesh = &f->mesh;
  const Axis *along = &mesh->axis[c];
  const double *q = velocity_at(f, c, 0) + n.at;
  Faces advected = {0.5 * (q[0] + q[-n.ahead]), 0.5 * (q[0] + q[n.ahead]),
                    0.5 * (q[0] + q[-n.above]), 0.5 * (q[0] + q[n.above])};
  if (irregular && n.along == 0) {
    advected.behind =
        normal_advected(f, viscosity, 2 * c, n.across, flow.behind, advected.behind, q[n.ahead]);
  }
  if (irregular && n.along == along->cells) {
    advected.ahead = normal_advected(f, viscosity, 2 * c + 1, n.across, -flow.ahead, advected.ahead,
                                     q[-n.ahead]);
  }
  if (touches_side(mesh, c, n, 0, irregular)) {
    advected.below =
        tangent_advected(mesh, viscosity, 2 * (1 - c), n.along, flow.below, q[-n.above], q[0]);
  }
  if (touches_side(mesh, c, n, 1, irregular)) {
    advected.above =
        tangent_advected(mesh, viscosity, 2 * (1 - c) + 1, n.along, -flow.above, q[n.above], q[0]);
  }
  return flow.ahead * advected.ahead - flow.behind * advected.behind + flow.above * advected.above -
         flow.below * advected.below;
}

QS_INLINE double extrapolated_rate(const Fields *f, int c, int at) {
  const double *trend = f->integrator->trend, last = velocity_at(f, c, 1)[at];
  return trend[0] * (velocity_at(f, c, 0)[at] - last) -
         trend[1] * (last - velocity_at(f, c, 2)[at]);
}

/* The rate of change and the outflow of the fluid's momentum at a node near a wall. */
QS_INLINE double cut_inertia(const Fields *f, const CutNode *node, Node n) {
  const int c = node->component;
  return node->transport + f->integrator->gamma * node_volume(&f->mesh, c, n) *
                               (velocity_at(f, c, 0)[n.at] - node->extrapolated);
}

/* At the start no wall has its boundary layer yet, and the first pressure is found without. */
QS_INLINE double cut_friction(const Fields *f, const CutNode *node) {
  const int c = node->component, i = node->i, j = node->j;
  const double own = open_velocity(f, c, i, j, true);
  const Faces *conductances = &node->conductances;
  return steps_taken(f->integrator) == 0
             ? 0
             : node->wall_rhs - node->wall * own +
                   conductances->behind * (open_velocity(f, c, i - 1 + c, j - c, true) - own) +
                   conductances->ahead * (open_velocity(f, c, i + 1 - c, j + c, true) - own) +
                   conductances->below * (open_velocity(f, c, i - c, j - 1 + c, true) - own) +
                   conductances->above * (open_velocity(f, c, i + c, j + 1 - c, true) - own);
}

/* What the newest velocity leaves unbalanced, per unit mass of fluid. */
QS_INLINE double momentum_residual(const Fields *f, const MomentumTerms *terms, int c, int i, int j,
                                   bool irregular) {
  const Node n = node_of(&f->mesh, c, i, j);
  const CutNode *node = cut_node(&f->mesh, c, i, j, irregular);
  const double per_length = f->mesh.axis[c].per_gap[n.along];
  const double per_volume =
      per_length * f->mesh.axis[1 - c].per_width[n.across] * per_girth(&f->mesh, c, j);
  const double hoop = c == 1 && !ONLY_PLANAR ? terms->viscosity * hoop_rate(&f->mesh, c, j) *
                                                   open_velocity(f, c, i, j, irregular)
                                             : 0;
  const double push = forcing_at(terms, c, i, j) + porous_force(f, terms, c, i, j, irregular) -
                      hoop - (f->pressure[n.at] - f->pressure[n.at - n.ahead]) * per_length;
  if (node) {
    return push + (terms->viscosity * cut_friction(f, node) - cut_inertia(f, node, n) +
                   node->cut_correction) *
                      per_volume / node->open;
  }
  const double viscous =
      friction(plain_conductances(&f->mesh, c, n, irregular), velocity_at(f, c, 0) + n.at, n);
  return push - extrapolated_rate(f, c, n.at) +
         (terms->viscosity * viscous -
          convection(f, terms->viscosity, c, n, irregular, volume_flows(f, c, n))) *
             per_volume;
}

/* The newest velocity after an explicit step of 1 / gamma, into the next level. A closed face may
 * open in that step, so it is copied. */
QS_INLINE void trial_step(const Fields *f, const MomentumTerms *terms, int i, int j,
                          bool irregular) {
  for (int c = 0; c < 2; c++) {
    const Node n = node_of(&f->mesh, c, i, j);
    if (is_unknown(&f->mesh, c, n, irregular)) {
      velocity_at(f, c, 1)[n.at] =
          velocity_at(f, c, 0)[n.at] + open_share_at(&f->mesh, c, i, j, irregular) *
                                           mobility(f, terms->drag[c], c, i, j, irregular) *
                                           momentum_residual(f, terms, c, i, j, irregular) /
                                           f->integrator->gamma;
    } else if (is_distinct(&f->mesh, c, n)) {
      velocity_at(f, c, 1)[n.at] = velocity_at(f, c, 0)[n.at];
    }
  }
}
