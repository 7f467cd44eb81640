/* What the tangent and the adjoint of a substep share. Both solve a triangular system
 *
 *   x = source + gain (sum over neighbours of q x),
 *
 * the tangent over the neighbours upstream and the adjoint over those downstream. */
#pragma once

#include "reservoir/transport.h"

/* A cell in a substep that has been solved; see transport.h. */
typedef struct {
  double storage, inflow;
  Explicitness w;
  Mobility before, after;
  double share;    /* G */
  double slope;    /* its derivative by s */
  double diagonal; /* the equation's derivative by s */
} Linearisation;

QS_INLINE Linearisation linearise(const Mesh *mesh, const Flood *flood, const Substep *substep,
                                  int at, bool irregular) {
  Linearisation cell;
  cell.storage = flood->volume[at] / substep->dt;
  cell.inflow = inflow_of(mesh, flood, at, irregular);
  cell.w = explicitness(mesh, flood, cell.storage, at, irregular);
  cell.before = mobility_at(&flood->fluids, substep->before[at]);
  cell.after = mobility_at(&flood->fluids, substep->after[at]);
  cell.share = cell.after.share + cell.w.value * (cell.before.share - cell.after.share);
  cell.slope = (1 - cell.w.value) * cell.after.share_slope;
  cell.diagonal = cell.storage + cell.slope * cell.inflow;
  return cell;
}

typedef struct {
  double *source, *gain;
  double *from, *to; /* x, on either side of a sweep; zero in the ghosts */
  double *share;     /* G; 1 in the ghosts */
  double sense;      /* 1 to gather upstream, -1 downstream */
} Triangle;

QS_INLINE void pose_triangle(const Flood *flood, const Triangle *triangle,
                             const Linearisation *cell, double source, int at, bool irregular) {
  triangle->source[at] = triangle->from[at] = source;
  triangle->gain[at] = cell->slope / cell->diagonal;
  if (irregular && at == 0) {
    begin_sweeping(flood->tally);
  }
}

QS_INLINE SweepOutcome check_triangle(const Mesh *mesh, const Flood *flood,
                                      const Triangle *triangle, UNUSED const Transport *transport,
                                      int i, int j, bool irregular) {
  if (!is_swept(mesh, i, j, irregular)) {
    return (SweepOutcome){0, 0};
  }
  const int at = place(mesh, i - 1, j - 1);
  const double x =
      triangle->source[at] +
      triangle->gain[at] * gather_upstream(mesh, flood, triangle->from, triangle->sense, at);
  triangle->to[at] = x;
  return (SweepOutcome){fabs(x - triangle->from[at]), fabs(x)};
}

QS_INLINE void sweep_triangle(const Mesh *mesh, const Flood *flood, const Triangle *triangle, int i,
                              int j, bool irregular) {
  check_triangle(mesh, flood, triangle, NULL, i, j, irregular);
}

QS_INLINE void check_triangle_done(UNUSED const Mesh *mesh, const Flood *flood,
                                   UNUSED const Triangle *triangle, const Transport *transport,
                                   SweepOutcome found) {
  end_sweeps(flood, transport, found.error <= transport->tolerance * found.size);
}
