/* The discrete adjoint of darcy.h and transport.h, for the misfit J. Each array holds the
 * derivative of J by what it is named after. See Jansen (2011), Computers and Fluids 46, 40. */
#pragma once

#include "reservoir/darcy.h"
#include "reservoir/linearised.h"

typedef struct {
  double *saturation, *flux[2];
  double *squared_fluxes; /* by half of them; zero in the ghosts */
  Reading *readings;      /* of the wells */
  double *log_permeability;
} Adjoint;

QS_INLINE void pose_adjoint_substep(const Mesh *mesh, const Flood *flood, const Substep *substep,
                                    const Triangle *triangle, const Adjoint *adjoint, int i, int j,
                                    bool irregular) {
  const int at = place(mesh, i, j);
  const Linearisation cell = linearise(mesh, flood, substep, at, irregular);
  triangle->share[at] = cell.share;
  pose_triangle(flood, triangle, &cell, adjoint->saturation[at] / cell.diagonal, at, irregular);
}

/* The triangle's solution is the multiplier of each cell's equation. */
QS_INLINE void undo_substep(const Mesh *mesh, const Flood *flood, const Substep *substep,
                            const Triangle *triangle, const Adjoint *adjoint, int i, int j,
                            bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  const Linearisation cell = linearise(mesh, flood, substep, at, irregular);
  const double multiplier = triangle->from[at];
  const double by_share =
      gather_upstream(mesh, flood, triangle->from, -1, at) - multiplier * cell.inflow;
  adjoint->saturation[at] =
      multiplier * cell.storage + by_share * cell.w.value * cell.before.share_slope;
  adjoint->squared_fluxes[at] = by_share * (cell.before.share - cell.after.share) * cell.w.slope;
  if (well >= 0 && flood->readings[well].rate > 0) {
    adjoint->readings[well].rate += multiplier * (1 - cell.share);
  }
}

QS_INLINE void blame_fluxes(const Mesh *mesh, const Flood *flood, const Triangle *triangle,
                            const Adjoint *adjoint, int i, int j, bool irregular) {
  const int high = place(mesh, i, j);
  for (int axis = 0; axis < 2; axis++) {
    if (has_face(mesh, axis, i, j, irregular)) {
      const int low = high - stride_of(mesh, axis);
      const double flux = flood->flux[axis][high], below = triangle->from[low],
                   above = triangle->from[high];
      adjoint->flux[axis][high] +=
          (flux > 0 ? above : below) * (triangle->share[low] - triangle->share[high]) +
          flux * (adjoint->squared_fluxes[low] + adjoint->squared_fluxes[high]);
    }
  }
}

/* The matrix is symmetric, so the pressure's own serves. This flood's `pressure` is the multiplier
 * of each cell's balance. */
QS_INLINE double pose_adjoint_darcy(const Mesh *mesh, const Flood *flood, const LatticeRows *rows,
                                    const Adjoint *adjoint, int i, int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  double rhs = well < 0 ? 0
               : flood->connections[well].by_rate
                   ? adjoint->readings[well].pressure
                   : -adjoint->readings[well].rate * well_conductance(flood, well);
  for (int axis = 0; axis < 2; axis++) {
    const int next = at + stride_of(mesh, axis);
    rhs += conductance(mesh, flood, axis, next, irregular) * adjoint->flux[axis][next] -
           conductance(mesh, flood, axis, at, irregular) * adjoint->flux[axis][at];
  }
  return pose_row(mesh, flood, rows, i, j, rhs);
}

QS_INLINE void pose_adjoint_darcy_done(const Mesh *mesh, const Flood *flood,
                                       const LatticeRows *rows, UNUSED const Adjoint *adjoint,
                                       double sum) {
  pose_darcy_done(mesh, flood, rows, sum);
}

/* Each conductance is a product, so the derivative by its logarithm passes to those of the
 * permeability and of the mobility alike. The flood is as above. */
QS_INLINE void undo_darcy(const Mesh *mesh, const Flood *flood, const Adjoint *adjoint, int i,
                          int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  const Mobility m = mobility_at(&flood->fluids, flood->saturation[at]);
  double by_permeability = 0, by_mobility = 0, by_cut = 0;
  for (int side = 0; side < SIDES; side++) {
    const int axis = side / 2, high = at + side % 2 * stride_of(mesh, axis),
              low = high - stride_of(mesh, axis);
    const double by_log =
        flood->flux[axis][high] *
        (adjoint->flux[axis][high] - (flood->pressure[low] - flood->pressure[high]));
    const double weight = low_weight(flood, low, high, irregular);
    by_permeability +=
        by_log * flood->transmissibility[axis][high] * half_resistance(mesh, flood, axis, i, j);
    by_mobility += by_log * (low == at ? weight : 1 - weight) /
                   upstream_value(flood, flood->mobility, low, high, irregular);
  }
  if (well >= 0) {
    const Reading by = adjoint->readings[well];
    const double rate = flood->readings[well].rate;
    const double by_log = flood->connections[well].by_rate
                              ? -by.pressure * rate / well_conductance(flood, well)
                              : (by.rate + flood->pressure[at]) * rate;
    by_permeability += by_log;
    by_mobility += by_log / m.total;
    by_cut = rate > 0 ? 0 : by.water_cut;
  }
  adjoint->log_permeability[at] += by_permeability;
  adjoint->saturation[at] += by_mobility * m.total_slope + by_cut * m.share_slope;
}
