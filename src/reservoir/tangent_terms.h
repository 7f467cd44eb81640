/* Forward sensitivities: the derivatives of darcy.h and transport.h by one parameter. Each array
 * holds the derivative of what it is named after. */
#pragma once

#include "reservoir/darcy.h"
#include "reservoir/linearised.h"

typedef struct {
  FluidsSlope fluids;
  double *log_conductivity[2], *log_volume, *log_well_index;
  double *saturation, *mobility, *flux[2];
  Reading *readings; /* of the wells */
} Tangent;

QS_INLINE void vary_mobility(const Mesh *mesh, const Flood *flood, const Tangent *tangent, int i,
                             int j, UNUSED bool irregular) {
  const int at = place(mesh, i, j);
  const double s = flood->saturation[at];
  tangent->mobility[at] = mobility_at(&flood->fluids, s).total_slope * tangent->saturation[at] +
                          mobility_change(&flood->fluids, &tangent->fluids, s).total_slope;
}

/* The change of the fluxes at the pressure as it is. */
QS_INLINE void vary_conductances(const Mesh *mesh, const Flood *flood, const Tangent *tangent,
                                 int i, int j, bool irregular) {
  const int high = place(mesh, i, j);
  for (int axis = 0; axis < 2; axis++) {
    if (has_face(mesh, axis, i, j, irregular)) {
      const int low = high - stride_of(mesh, axis);
      const double rock =
          half_resistance(mesh, flood, axis, i, j) * tangent->log_conductivity[axis][high] +
          half_resistance(mesh, flood, axis, i - (axis == 0), j - axis) *
              tangent->log_conductivity[axis][low];
      const double fluid = upstream_value(flood, tangent->mobility, low, high, irregular) /
                           upstream_value(flood, flood->mobility, low, high, irregular);
      tangent->flux[axis][high] =
          flood->flux[axis][high] * (flood->transmissibility[axis][high] * rock + fluid);
    }
  }
}

/* Likewise of the rate that a well's pressure would drive. */
QS_INLINE double varied_well_rate(const Flood *flood, const Tangent *tangent, int well) {
  const int at = flood->connections[well].cell;
  return flood->readings[well].rate *
         (tangent->log_well_index[well] + tangent->mobility[at] / flood->mobility[at]);
}

/* In this kernel's flood and in those of the next two, `pressure` and `given` are derivatives. */
QS_INLINE double pose_tangent_darcy(const Mesh *mesh, const Flood *flood, const LatticeRows *rows,
                                    const Tangent *tangent, int i, int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  const double rhs =
      given_inflow(mesh, flood, i, j, irregular) - net_flux(mesh, tangent->flux, at) +
      (well >= 0 && !flood->connections[well].by_rate ? varied_well_rate(flood, tangent, well) : 0);
  return pose_row(mesh, flood, rows, i, j, rhs);
}

QS_INLINE void pose_tangent_darcy_done(const Mesh *mesh, const Flood *flood,
                                       const LatticeRows *rows, UNUSED const Tangent *tangent,
                                       double sum) {
  pose_darcy_done(mesh, flood, rows, sum);
}

QS_INLINE void vary_fluxes(const Mesh *mesh, const Flood *flood, const Tangent *tangent, int i,
                           int j, bool irregular) {
  const int at = place(mesh, i, j);
  for (int axis = 0; axis < 2; axis++) {
    if (has_face(mesh, axis, i, j, irregular)) {
      tangent->flux[axis][at] += darcy_flux(mesh, flood, axis, at, irregular);
    }
  }
}

QS_INLINE void vary_readings(const Flood *flood, const Tangent *tangent, int well) {
  const int at = flood->connections[well].cell;
  const double s = flood->saturation[at], rate = varied_well_rate(flood, tangent, well);
  Reading change = read_well(flood, well);
  if (flood->connections[well].by_rate) {
    change.pressure -= rate / well_conductance(flood, well);
  } else {
    change.rate += rate;
  }
  change.water_cut = flood->readings[well].rate > 0
                         ? 0
                         : mobility_at(&flood->fluids, s).share_slope * tangent->saturation[at] +
                               mobility_change(&flood->fluids, &tangent->fluids, s).share_slope;
  tangent->readings[well] = change;
}

QS_INLINE void set_shares(const Mesh *mesh, const Flood *flood, const Substep *substep,
                          const Triangle *triangle, int i, int j, bool irregular) {
  const int at = place(mesh, i, j);
  triangle->share[at] = linearise(mesh, flood, substep, at, irregular).share;
}

/* With the cell's new s and the shares upstream held: the change of G, and that of the water which
 * the cell's equation has to place. */
typedef struct {
  double share, supply;
} HeldChange;

QS_INLINE HeldChange held_change(const Mesh *mesh, const Flood *flood, const Substep *substep,
                                 const Triangle *triangle, const Tangent *tangent,
                                 const Linearisation *cell, int at, bool irregular) {
  const int well = well_in(flood, at, irregular);
  const double s = substep->after[at], s0 = substep->before[at], w = cell->w.value;
  double supply = cell->storage * (tangent->saturation[at] - tangent->log_volume[at] * (s - s0));
  double squares =
      squared_fluxes(mesh, flood, at) * (tangent->fluids.log_steepest - tangent->log_volume[at]);
  for (int side = 0; side < SIDES; side++) {
    const int axis = side / 2, step = stride_of(mesh, axis), face = at + side % 2 * step,
              inward = 1 - 2 * (side % 2);
    const double flux = flood->flux[axis][face], change = tangent->flux[axis][face];
    supply += (inward * flux > 0 ? inward * change : 0) *
              (triangle->share[at - inward * step] - cell->share);
    squares += flux * change;
  }
  if (well >= 0 && flood->readings[well].rate > 0) {
    supply += tangent->readings[well].rate * (1 - cell->share);
  }
  const double share = (1 - w) * mobility_change(&flood->fluids, &tangent->fluids, s).share_slope +
                       w * (mobility_change(&flood->fluids, &tangent->fluids, s0).share_slope +
                            cell->before.share_slope * tangent->saturation[at]) +
                       cell->w.slope * squares * (cell->before.share - cell->after.share);
  return (HeldChange){share, supply - cell->inflow * share};
}

/* The triangle's solution is the change of G. */
QS_INLINE void pose_tangent_substep(const Mesh *mesh, const Flood *flood, const Substep *substep,
                                    const Triangle *triangle, const Tangent *tangent, int i, int j,
                                    bool irregular) {
  const int at = place(mesh, i, j);
  const Linearisation cell = linearise(mesh, flood, substep, at, irregular);
  const HeldChange held =
      held_change(mesh, flood, substep, triangle, tangent, &cell, at, irregular);
  pose_triangle(flood, triangle, &cell, held.share + cell.slope / cell.diagonal * held.supply, at,
                irregular);
}

QS_INLINE void vary_saturation(const Mesh *mesh, const Flood *flood, const Substep *substep,
                               const Triangle *triangle, const Tangent *tangent, int i, int j,
                               bool irregular) {
  const int at = place(mesh, i, j);
  const Linearisation cell = linearise(mesh, flood, substep, at, irregular);
  const HeldChange held =
      held_change(mesh, flood, substep, triangle, tangent, &cell, at, irregular);
  tangent->saturation[at] =
      (held.supply + gather_upstream(mesh, flood, triangle->from, 1, at)) / cell.diagonal;
}
