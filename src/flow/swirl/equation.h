/* The swirl w of an axisymmetric flow, with y for the radius:
 *
 *   dw/dt + div(u w) + v w / y = div(nu y^2 grad(w / y)) / y - drag w
 *
 * It lies where v does, and shares its control volumes and conductances. So it is zero on the axis,
 * and the term v w / y and the centrifugal force w^2 / y trade energy exactly. A cut face holds the
 * value of its open part, and a closed one that of its body. */
#pragma once

#include "flow/bodies/wall_motion.h"
#include "flow/momentum/sweeps.h"
#include "flow/pressure/projection.h"
#include "flow/rheology/full_stress.h"

typedef struct {
  Fields flow;
  /* With w for v. It is solved for on a slip side, and given on one that gives the pressure. */
  Fields own;
  ViscousSolve viscous;
  double viscosity;
  ViscosityField actual, implicit; /* where that varies */
  const double *drag;              /* or NULL */
  Damping damping;
} SwirlEquation;

QS_INLINE double radius_of(const Mesh *mesh, int j) {
  return mesh->axis[1].face[j];
}

QS_INLINE double wall_swirl(const Mesh *mesh, const EmbeddedBoundary *bodies, int i, int j) {
  const CutNode *node = cut_node(mesh, 1, i, j, true);
  double rate = node ? 0 : swirl_rate(bodies, face_cut(mesh, 1, i, j).low_body);
  for (int k = 0; node && k < node->shares.count; k++) {
    rate += node->shares.share[k] * swirl_rate(bodies, node->shares.body[k]);
  }
  return rate * radius_of(mesh, j);
}

/* Each times its viscosity. What a rigid turning adds to the neighbours' values costs no friction.
 */
typedef struct {
  Faces to;
  double wall, hoop;
} SwirlConductances;

QS_INLINE SwirlConductances swirl_conductances(const SwirlEquation *a, const ViscosityField *field,
                                               int i, int j, bool irregular) {
  const Mesh *mesh = &a->own.mesh;
  const CutNode *node = cut_node(mesh, 1, i, j, irregular);
  const Faces even = {a->viscosity, a->viscosity, a->viscosity, a->viscosity};
  const Faces nu = field ? viscosities_round(mesh, field, 1, i, j, irregular) : even;
  const Faces to = faces_times(
      node ? node->conductances : plain_conductances(mesh, 1, node_of(mesh, 1, i, j), irregular),
      nu);
  const double *width = mesh->axis[1].width + j;
  return (SwirlConductances){to, node ? node->wall * 0.5 * (nu.behind + nu.ahead) : 0,
                             (to.ahead * width[0] - to.behind * width[-1]) *
                                 mesh->girths.curvature[1][j]};
}

QS_INLINE double swirl_volume(const Mesh *mesh, int i, int j, bool irregular) {
  return open_share_at(mesh, 1, i, j, irregular) * node_volume(mesh, 1, node_of(mesh, 1, i, j));
}

/* Fluid that leaves through the bottom or the top has not taken on the swirl that is given there,
 * as in tangent_advected. */
QS_INLINE double unmet_outflow(const SwirlEquation *a, Node n, Faces flows) {
  const Mesh *mesh = &a->own.mesh;
  const double *w = velocity_at(&a->own, 1, 0) + n.at;
  double sum = 0;
  for (int end = 0; end < 2; end++) {
    if (n.along == (end ? mesh->axis[1].cells - 1 : 1) &&
        mesh->sides[BOTTOM + end].type[n.across] == INFLOW) {
      const double out = end ? flows.ahead : -flows.behind;
      sum += out * upwind_share(mesh, a->viscosity, BOTTOM + end, out / face_area(mesh, 1, n)) *
             0.5 * (w[0] - w[end ? n.ahead : -n.ahead]);
    }
  }
  return sum;
}

/* As damping_rate, by the speeds of the flow. */
QS_INLINE double swirl_damping(const SwirlEquation *a, int i, int j, bool irregular) {
  double rate = 0;
  for (int d = 0; d < 2; d++) {
    for (int steps = -1; steps <= 1; steps++) {
      rate += (steps == 0 ? 2 : -1) *
              damping_flux(&a->flow, &a->damping, 1, d, i, j, steps, irregular).weight *
              damping_flux(&a->own, &a->damping, 1, d, i, j, steps, irregular).curvature *
              (d == 1 ? a->own.mesh.axis[1].per_gap[j] : a->own.mesh.axis[0].per_width[i]);
    }
  }
  return rate;
}

/* What the extrapolation leaves unbalanced, per unit mass. */
QS_INLINE double swirl_residual(const SwirlEquation *a, const EmbeddedBoundary *bodies,
                                SwirlConductances viscous, int i, int j, bool irregular) {
  const Mesh *mesh = &a->own.mesh;
  const Node n = node_of(mesh, 1, i, j);
  const double *w = velocity_at(&a->own, 1, 0) + n.at;
  const Faces flows = volume_flows(&a->flow, 1, n);
  const double per_volume =
      mesh->axis[1].per_gap[j] * mesh->axis[0].per_width[i] * per_girth(mesh, 1, j);
  double outflow = convection(&a->own, a->viscosity, 1, n, irregular, flows);
  double force = friction(viscous.to, w, n) - viscous.hoop * w[0];
  if (irregular) {
    outflow += unmet_outflow(a, n, flows);
    force += viscous.wall != 0 ? viscous.wall * (wall_swirl(mesh, bodies, i, j) - w[0]) : 0;
    force /= open_share_at(mesh, 1, i, j, true);
  }
  const double slowing =
      open_velocity(&a->flow, 1, i, j, irregular) * mesh->girths.curvature[1][j] +
      (irregular && a->drag ? a->drag[n.at] : 0);
  return (force - outflow) * per_volume - slowing * w[0] - extrapolated_rate(&a->own, 1, n.at) +
         swirl_damping(a, i, j, irregular);
}

/* As first_sweep. */
QS_INLINE void begin_swirl_sweeps(const SwirlEquation *a, const EmbeddedBoundary *bodies, int i,
                                  int j, bool irregular) {
  const Mesh *mesh = &a->own.mesh;
  const SweepSystem *swept = &a->viscous.swept[1];
  const Node n = node_of(mesh, 1, i, j);
  const bool stored = is_boundary_cell(mesh, i, j, irregular);
  SweepStencil stencil = {{0, 0, 0, 0}, 0};
  double residual = 0;
  if (is_unknown(mesh, 1, n, irregular)) {
    const SwirlConductances viscous = swirl_conductances(a, NULL, i, j, irregular);
    residual = swirl_residual(a, bodies, viscous, i, j, irregular);
    if (stored) { /* the sweeps' own number has the viscosity */
      const double drag = a->drag ? a->drag[n.at] / a->own.integrator->gamma : 0;
      stencil =
          stencil_from(mesh, &a->viscous, 1, &viscous.to, viscous.wall + viscous.hoop,
                       swirl_volume(mesh, i, j, true) * qs_max(a->viscosity, 1e-100), 1 + drag);
    } else {
      stencil.per_diagonal = inner_per_diagonal(swept, i, j);
    }
  }
  if (stored) {
    swept->boundary_stencils[stencil_place(mesh, i, j)] = stencil.coefficients;
  }
  swept->rhs[n.at] = (float)(residual * a->viscous.sweeps->per_unit) * stencil.per_diagonal;
}

/* As assemble_stress_component. */
QS_INLINE void assemble_swirl(const SwirlEquation *a, const EmbeddedBoundary *bodies, int i, int j,
                              bool irregular) {
  const Mesh *mesh = &a->own.mesh;
  const Site site = site_of(&a->viscous, 1, i, j, irregular);
  const LatticeRows *rows = &a->viscous.helmholtz[1].rows;
  const Node n = node_of(mesh, 1, i, j);
  if (!site.present) {
    return;
  }
  rows->solution[site.row] = rows->rhs[site.row] = 0;
  if (!is_unknown(mesh, 1, n, irregular)) {
    store_row(rows, site.i, site.j, true, 1, 0, 0);
    return;
  }
  const bool varies = a->actual.cells;
  const SwirlConductances nu = swirl_conductances(a, varies ? &a->actual : NULL, i, j, irregular),
                          slope =
                              swirl_conductances(a, varies ? &a->implicit : NULL, i, j, irregular);
  const Faces excess = {slope.to.behind - nu.to.behind, slope.to.ahead - nu.to.ahead,
                        slope.to.below - nu.to.below, slope.to.above - nu.to.above};
  const Velocity lagged = lagged_velocity(&a->own);
  const double mass = swirl_volume(mesh, i, j, irregular), per_typical = 1 / a->viscosity;
  const double diagonal = (a->own.integrator->gamma + (a->drag ? a->drag[n.at] : 0)) * mass +
                          conductance_sum(slope.to) + slope.wall + slope.hoop;
  store_row(rows, site.i, site.j, true, per_typical * diagonal,
            off_diagonal(mesh, 1, i - 1, j, true, per_typical * slope.to.below),
            off_diagonal(mesh, 1, i, j - 1, true, per_typical * slope.to.behind));
  rows->rhs[site.row] =
      per_typical * (mass * swirl_residual(a, bodies, nu, i, j, irregular) +
                     friction_of_lead(&a->own, &lagged, 1, n, excess,
                                      (slope.wall - nu.wall) + (slope.hoop - nu.hoop)));
}

QS_INLINE void apply_swirl(const SwirlEquation *a, int i, int j, bool irregular) {
  velocity_at(&a->own, 1, 0)[place(&a->own.mesh, i, j)] +=
      viscous_solution(&a->viscous, 1, i, j, irregular);
  if (irregular && i + j == 0) {
    note_solve(a->own.integrator, a->viscous.helmholtz[1].rows.cg, VISCOSITY_UNSOLVED);
  }
}

/* The given swirl may have raised the speed scale since the step began. */
QS_INLINE void plan_swirl_solve(const SwirlEquation *a, const StepControl *control,
                                const Projection *projection) {
  set_pressure_goal(control, projection);
  plan_viscous_solve(&a->own.mesh, control, &a->viscous);
}
