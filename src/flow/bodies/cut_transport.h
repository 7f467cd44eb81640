/* Time derivative and convection at the nodes near a wall.
 *
 * They act on the face's mean velocity, which stays smooth as a wall sweeps over it. The body's own
 * motion carries all of that mean; the flow relative to the body carries only the open share, so a
 * tiny opening neither limits the step nor leaks. Within a smooth wall it carries less still, by
 * the cube of that wall's open share. */
#pragma once

#include "flow/bodies/embedded_boundary.h"
#include "flow/momentum/equation.h"

#define SHEDDING_REYNOLDS 40

/* What a node's mean velocity has beyond that of a fluid that moves with the wall. */
QS_INLINE double slip_at(const Fields *f, int c, int i, int j) {
  const CutNode *node = cut_node(&f->mesh, c, i, j, true);
  return node ? newest_velocity(f, c, node->i, node->j) - node->with_wall : 0;
}

/* Across a smooth wall the slip is far from linear, so the body carries less than its plain mean.
 */
QS_INLINE double lagging_outflow(const Fields *f, const CutNode *node) {
  const int c = node->component, i = node->i, j = node->j;
  const double own = slip_at(f, c, i, j);
  return 0.5 * ((node->lag.behind * (own + slip_at(f, c, i - 1 + c, j - c)) +
                 node->lag.ahead * (own + slip_at(f, c, i + 1 - c, j + c))) +
                (node->lag.below * (own + slip_at(f, c, i - c, j - 1 + c)) +
                 node->lag.above * (own + slip_at(f, c, i + c, j + 1 - c))));
}

/* Far beyond a cell Reynolds number that resolves anything, viscosity no longer damps the waves
 * that grow within a smooth wall. A drag on the slip takes its place. */
QS_INLINE double shed_slip(const Fields *f, const CutNode *node, double viscosity, Node n) {
  const int c = node->component;
  const double height = f->mesh.axis[1 - c].width[n.across], length = f->mesh.axis[c].gap[n.along];
  const double flow = hypot(height * node->carrier[c], length * node->carrier[1 - c]);
  const double closed = node->fixed_open - node->open;
  return 0.5 * closed * closed * qs_max(flow - SHEDDING_REYNOLDS * viscosity, 0) *
         slip_at(f, c, node->i, node->j) * girth(&f->mesh, c, node->j);
}

QS_INLINE void advect_cut_node(const Fields *f, const MomentumTerms *terms,
                               const EmbeddedBoundary *bodies, int k) {
  const Mesh *mesh = &f->mesh;
  if (k >= bodies->tally->node_count) {
    return;
  }
  CutNode *node = &mesh->cuts.nodes[k];
  const int c = node->component;
  const Node n = node_of(mesh, c, node->i, node->j);
  const double along = mesh->axis[1 - c].width[n.across] * node->carrier[c];
  const double across = mesh->axis[c].gap[n.along] * node->carrier[1 - c];
  const Faces flows = volume_flows(f, c, n), in_plane = {along, along, across, across};
  const Faces body_flows = faces_times(in_plane, girths_round(mesh, c, n));
  const double volume = node_volume(mesh, c, n), own = velocity_at(f, c, 0)[n.at];
  /* A wall that has moved leaves some net outflow of volume, which must carry nothing. */
  const double outflow = convection(f, terms->viscosity, c, n, true, flows) -
                         own * (flows.ahead - flows.behind + flows.above - flows.below);
  const double body_share = volume * node->acceleration;
  const double smooth = node->open > 0 ? node->open / node->fixed_open : 0;
  const Integrator *integrator = f->integrator;
  const double unforeseen =
      isnan(node->foreseen) ? 0
                            : (integrator->gamma - integrator->trend[0]) * (own - node->foreseen);
  node->extrapolated = own;
  node->transport = volume * (extrapolated_rate(f, c, n.at) + unforeseen) + outflow -
                    (1 - node->open) * body_share;
  node->cut_correction =
      (1 - node->open * smooth * smooth * smooth) *
          (outflow - convection(f, terms->viscosity, c, n, true, body_flows)) +
      (bodies->fixed_faces[0] ? lagging_outflow(f, node) - shed_slip(f, node, terms->viscosity, n)
                              : 0);
}

/* The guess for the viscous solve. Where a face is barely open, the extrapolated mean says little
 * about the open part, so the guess tends to the wall's velocity. */
QS_INLINE void guess_cut_node(const Fields *f, const EmbeddedBoundary *bodies, int k) {
  const double narrow = 0.25;
  const CutNode *node = &f->mesh.cuts.nodes[k];
  if (k < bodies->tally->node_count && node->open < narrow * node->fixed_open) {
    const Node n = node_of(&f->mesh, node->component, node->i, node->j);
    if (is_unknown(&f->mesh, node->component, n, true)) {
      velocity_at(f, node->component, 0)[n.at] =
          node->with_wall +
          node->open / (narrow * node->fixed_open) * (node->extrapolated - node->with_wall);
    }
  }
}

/* An opening that shrinks to a sliver would keep its flow, at a huge speed, where there is too
 * little viscosity to stop it. The body takes that momentum. */
QS_INLINE void stabilise_small_face(const Fields *f, const EmbeddedBoundary *bodies, int k) {
  const CutNode *node = &f->mesh.cuts.nodes[k];
  if (k < bodies->tally->node_count && node->open < 0.5 * node->fixed_open) {
    const Node n = node_of(&f->mesh, node->component, node->i, node->j);
    const double most = 2 * node->open * f->integrator->speed_scale;
    double *q = velocity_at(f, node->component, 0) + n.at;
    if (is_unknown(&f->mesh, node->component, n, true) && fabs(*q - node->with_wall) > most) {
      *q = node->with_wall + copysign(most, *q - node->with_wall);
    }
  }
}

/* The initial velocity is that of the open part, or from a snapshot on this grid the face's mean.
 * That may have had other bodies, so no narrow opening gets more than it can carry. */
QS_INLINE void start_cut_node(const Fields *f, const EmbeddedBoundary *bodies, int k) {
  const CutNode *node = &f->mesh.cuts.nodes[k];
  if (k < bodies->tally->node_count) {
    double *q = velocity_at(f, node->component, 0) + place(&f->mesh, node->i, node->j);
    const double most = node->open * bodies->max_start_speed;
    *q = node->solid_flow + (bodies->max_start_speed > 0
                                 ? qs_min(qs_max(*q - node->solid_flow, -most), most)
                                 : node->open * *q);
  }
}
