/* Looks for the signs of a grid that is too coarse for its flow. */
#pragma once

#include "flow/momentum/equation.h"

/* A zigzag is five open nodes in a row whose four differences alternate in sign, each by more than
 * this share of the largest speed. */
#define ZIGZAG_HEIGHT 0.002

typedef struct {
  double nodes, zigzags;   /* summed, as are ... */
  double damped, resolved; /* ... the rates at which the damping, and friction, take out energy */
  double slip[SIDES];      /* the largest speed along each side's walls, two cells from them */
} Resolution;

typedef struct {
  Resolution *found;
} ResolutionResult;

/* 1 or 0. Written without a branch for a regular node, so that the loop vectorises. */
QS_INLINE double zigzag_along(const Fields *f, int c, int d, int i, int j, bool irregular) {
  const Mesh *mesh = &f->mesh;
  for (int steps = -2; irregular && steps <= 2; steps++) {
    if (!is_plain_node(mesh, c, node_along(mesh, c, d, i, j, steps, true))) {
      return 0;
    }
  }
  const double *q = velocity_at(f, c, 0), own = q[place(mesh, i, j)];
  const double back = q[node_along(mesh, c, d, i, j, -1, irregular).at],
               front = q[node_along(mesh, c, d, i, j, 1, irregular).at];
  const double a = q[node_along(mesh, c, d, i, j, -2, irregular).at] - back, b = own - back;
  const double e = q[node_along(mesh, c, d, i, j, 2, irregular).at] - front, g = own - front;
  const double height =
      qs_max(qs_min(qs_min(a, b), qs_min(e, g)), -qs_max(qs_max(a, b), qs_max(e, g)));
  const int k = d == 0 ? i : j, ends = !mesh->axis[d].periodic;
  const bool inside = (k >= 2 * ends) & (k + 2 * ends < mesh->axis[d].cells + (c == d));
  return ((irregular | inside) & (height > ZIGZAG_HEIGHT * f->integrator->fluid_speed)) ? 1 : 0;
}

/* Each conductance to another unknown is shared with that node. */
QS_INLINE double friction_loss(const Fields *f, const MomentumTerms *terms, int c, int i, int j,
                               bool irregular) {
  const Node n = node_of(&f->mesh, c, i, j);
  const CutNode *node = cut_node(&f->mesh, c, i, j, irregular);
  const double q = open_velocity(f, c, i, j, irregular);
  const Faces to = node ? node->conductances : plain_conductances(&f->mesh, c, n, irregular);
  const double behind = open_velocity(f, c, i - 1 + c, j - c, irregular) - q,
               ahead = open_velocity(f, c, i + 1 - c, j + c, irregular) - q,
               below = open_velocity(f, c, i - c, j - 1 + c, irregular) - q,
               above = open_velocity(f, c, i + c, j + 1 - c, irregular) - q;
  const double slip = node && node->wall > 0 ? q - node->wall_rhs / node->wall : 0;
  return terms->viscosity *
             (0.5 * (to.behind * behind * behind + to.ahead * ahead * ahead) +
              (touches_side(&f->mesh, c, n, 0, irregular) ? 1 : 0.5) * to.below * below * below +
              (touches_side(&f->mesh, c, n, 1, irregular) ? 1 : 0.5) * to.above * above * above +
              (node ? node->wall * slip * slip : 0)) +
         drag_at(terms, c, n.at, irregular) * q * q * node_volume(&f->mesh, c, n);
}

/* The node beside a side's wall reports that of the next one. */
QS_INLINE double wall_slip(const Fields *f, int c, Node n, int end, bool irregular) {
  const Mesh *mesh = &f->mesh;
  const int side = 2 * (1 - c) + end, way = inward(side);
  if (!touches_side(mesh, c, n, end, irregular) || n.along == 0 || n.along >= mesh->axis[c].cells ||
      mesh->sides[side].type[n.along - 1] != WALL || mesh->sides[side].type[n.along] != WALL) {
    return 0;
  }
  const Node next = {n.along, n.across + way, n.at + way * n.above, n.ahead, n.above};
  const double *q = velocity_at(f, c, 0);
  return is_plain_node(mesh, c, next) && is_unknown(mesh, c, next, true)
             ? fabs(q[next.at] - q[n.at - way * n.above])
             : 0;
}

QS_INLINE double damping_loss(const Fields *f, const MomentumTerms *terms, int c, int d, int i,
                              int j, bool irregular) {
  const Node n = node_of(&f->mesh, c, i, j);
  const DampingFlux flux = damping_flux(f, &terms->damping, c, d, i, j, 0, irregular);
  const double area = c == d ? f->mesh.axis[1 - c].width[n.across] : f->mesh.axis[c].gap[n.along];
  return area * girth(&f->mesh, c, j) * flux.weight * flux.curvature * flux.curvature;
}

QS_INLINE void judge_node(const Fields *f, const MomentumTerms *terms, int c, int i, int j,
                          bool irregular, Resolution *totals) {
  const Node n = node_of(&f->mesh, c, i, j);
  totals->slip[2 - 2 * c] = wall_slip(f, c, n, 0, irregular);
  totals->slip[3 - 2 * c] = wall_slip(f, c, n, 1, irregular);
  if (is_unknown(&f->mesh, c, n, irregular)) {
    totals->nodes += 1;
    totals->zigzags +=
        qs_max(zigzag_along(f, c, 0, i, j, irregular), zigzag_along(f, c, 1, i, j, irregular));
    totals->resolved += friction_loss(f, terms, c, i, j, irregular);
    totals->damped += damping_loss(f, terms, c, 0, i, j, irregular) +
                      damping_loss(f, terms, c, 1, i, j, irregular);
  }
}

QS_INLINE Resolution judge_resolution(const Fields *f, const MomentumTerms *terms,
                                      UNUSED const ResolutionResult *result, int i, int j,
                                      bool irregular) {
  Resolution totals = {0};
  judge_node(f, terms, 0, i, j, irregular, &totals);
  judge_node(f, terms, 1, i, j, irregular, &totals);
  return totals;
}

QS_INLINE void judge_resolution_done(UNUSED const Fields *f, UNUSED const MomentumTerms *terms,
                                     const ResolutionResult *result, Resolution totals) {
  *result->found = totals;
}
