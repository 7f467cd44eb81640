/* The pressure equation, by two-point fluxes (Aziz and Settari 1979, Petroleum reservoir
 * simulation):
 *
 *   flux = T m (p_low - p_high)     T by the harmonic mean, m the total mobility upstream
 *   rate = W m (p_well - p)         Peaceman (1983), SPE J. 23, 531; m is the cell's own
 *
 * and each cell's net outflow equals its well's rate. */
#pragma once

#include "flow/grid/lattice_rows.h"
#include "reservoir/flood.h"

/* From a cell's centre to either of its faces on an axis. Zero for a ghost, which has no width. */
QS_INLINE double half_resistance(const Mesh *mesh, const Flood *flood, int axis, int i, int j) {
  const double along = mesh->axis[axis].width[axis == 0 ? i : j];
  const double across = mesh->axis[1 - axis].width[axis == 0 ? j : i];
  return along > 0 ? along / (2 * across * flood->conductivity[axis][place(mesh, i, j)]) : 0;
}

QS_INLINE void set_transmissibility(const Mesh *mesh, const Flood *flood, int i, int j,
                                    bool irregular) {
  for (int axis = 0; axis < 2; axis++) {
    const int along = axis == 0 ? i : j, across = axis == 0 ? j : i;
    if (has_face(mesh, axis, i, j, irregular)) {
      const bool open = !irregular || (along > 0 && along < mesh->axis[axis].cells) ||
                        gives_pressure(mesh->sides[2 * axis + (along > 0)].type[across]);
      const double resistance = half_resistance(mesh, flood, axis, i, j) +
                                half_resistance(mesh, flood, axis, i - (axis == 0), j - axis);
      flood->transmissibility[axis][place(mesh, i, j)] = open ? 1 / resistance : 0;
    }
  }
}

QS_INLINE void set_mobility(const Mesh *mesh, const Flood *flood, int i, int j,
                            UNUSED bool irregular) {
  const int at = place(mesh, i, j);
  flood->mobility[at] = mobility_at(&flood->fluids, flood->saturation[at]).total;
}

/* Over the sides' connections. */
QS_INLINE void set_side_pressure(const Flood *flood, int k) {
  flood->pressure[flood->connections[flood->wells + k].ghost] = flood->given[flood->wells + k];
}

/* The weight of the lower cell in a face's mobility. A side's face takes its own cell's. */
QS_INLINE double low_weight(const Flood *flood, int low, int high, bool irregular) {
  const double drop = flood->earlier_pressure[low] - flood->earlier_pressure[high];
  const double weight = (drop > 0 ? 1 : 0.5) - (drop < 0 ? 0.5 : 0);
  return irregular && flood->mobility[low] == 0    ? 0
         : irregular && flood->mobility[high] == 0 ? 1
                                                   : weight;
}

QS_INLINE double upstream_value(const Flood *flood, const double *values, int low, int high,
                                bool irregular) {
  const double weight = low_weight(flood, low, high, irregular);
  return weight * values[low] + (1 - weight) * values[high];
}

QS_INLINE double conductance(const Mesh *mesh, const Flood *flood, int axis, int at,
                             bool irregular) {
  return flood->transmissibility[axis][at] *
         upstream_value(flood, flood->mobility, at - stride_of(mesh, axis), at, irregular);
}

QS_INLINE double well_conductance(const Flood *flood, int well) {
  return flood->well_index[well] * flood->mobility[flood->connections[well].cell];
}

QS_INLINE void assemble_darcy(const Mesh *mesh, const Flood *flood, const LatticeRows *rows, int i,
                              int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  const double west = conductance(mesh, flood, 0, at, irregular),
               south = conductance(mesh, flood, 1, at, irregular);
  const double diagonal =
      west + south + conductance(mesh, flood, 0, at + 1, irregular) +
      conductance(mesh, flood, 1, at + mesh->pitch, irregular) +
      (well >= 0 && !flood->connections[well].by_rate ? well_conductance(flood, well) : 0);
  store_row(rows, i, j, irregular, diagonal, west, south);
}

/* What the given rates and pressures drive into a cell whose pressure is zero. */
QS_INLINE double given_inflow(const Mesh *mesh, const Flood *flood, int i, int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  double sum = well < 0
                   ? 0
                   : flood->given[well] *
                         (flood->connections[well].by_rate ? 1 : well_conductance(flood, well));
  for (int side = 0; irregular && side < SIDES; side++) {
    const int axis = side / 2, end = side % 2, step = stride_of(mesh, axis);
    if ((axis == 0 ? i : j) == (end ? mesh->axis[axis].cells - 1 : 0)) {
      sum += conductance(mesh, flood, axis, at + end * step, true) *
             flood->pressure[at + (2 * end - 1) * step];
    }
  }
  return sum;
}

/* The last pressure is the guess. */
QS_INLINE double pose_row(const Mesh *mesh, const Flood *flood, const LatticeRows *rows, int i,
                          int j, double rhs) {
  rows->rhs[j * rows->nx + i] = rhs;
  rows->solution[j * rows->nx + i] = flood->pressure[place(mesh, i, j)];
  return fabs(rhs);
}

QS_INLINE double pose_darcy(const Mesh *mesh, const Flood *flood, const LatticeRows *rows, int i,
                            int j, bool irregular) {
  return pose_row(mesh, flood, rows, i, j, given_inflow(mesh, flood, i, j, irregular));
}

QS_INLINE void pose_darcy_done(UNUSED const Mesh *mesh, const Flood *flood,
                               UNUSED const LatticeRows *rows, double sum) {
  flood->tally->drive = sum;
}

QS_INLINE double find_level(const Mesh *mesh, UNUSED const Flood *flood, const LatticeRows *rows,
                            int i, int j, UNUSED bool irregular) {
  return rows->solution[j * rows->nx + i] * cell_volume(mesh, i, j);
}

QS_INLINE void find_level_done(const Mesh *mesh, const Flood *flood, UNUSED const LatticeRows *rows,
                               double sum) {
  flood->tally->mean = sum / mesh->area;
}

QS_INLINE void take_pressure(const Mesh *mesh, const Flood *flood, const LatticeRows *rows, int i,
                             int j, UNUSED bool irregular) {
  flood->pressure[place(mesh, i, j)] = rows->solution[j * rows->nx + i] - flood->tally->mean;
}

QS_INLINE double darcy_flux(const Mesh *mesh, const Flood *flood, int axis, int at,
                            bool irregular) {
  return conductance(mesh, flood, axis, at, irregular) *
         (flood->pressure[at - stride_of(mesh, axis)] - flood->pressure[at]);
}

QS_INLINE void find_fluxes(const Mesh *mesh, const Flood *flood, int i, int j, bool irregular) {
  const int at = place(mesh, i, j);
  for (int axis = 0; axis < 2; axis++) {
    if (has_face(mesh, axis, i, j, irregular)) {
      flood->flux[axis][at] = darcy_flux(mesh, flood, axis, at, irregular);
    }
  }
}

QS_INLINE Reading read_well(const Flood *flood, int well) {
  const Connection *connection = &flood->connections[well];
  const double given = flood->given[well], p = flood->pressure[connection->cell],
               c = well_conductance(flood, well);
  return (Reading){connection->by_rate ? p + given / c : given,
                   connection->by_rate ? given : c * (given - p), 0};
}

QS_INLINE double read_connection(const Flood *flood, int k) {
  const Connection *connection = &flood->connections[k];
  Reading reading = {flood->given[k], 0, 0};
  if (k < flood->wells) {
    reading = read_well(flood, k);
  } else {
    const double *flux = flood->flux[connection->axis];
    reading.rate =
        connection->ghost < connection->cell ? flux[connection->cell] : -flux[connection->ghost];
  }
  reading.water_cut =
      reading.rate > 0 ? 1 : mobility_at(&flood->fluids, flood->saturation[connection->cell]).share;
  flood->readings[k] = reading;
  return fabs(reading.rate) / 2;
}

QS_INLINE void read_connection_done(const Flood *flood, double sum) {
  flood->tally->exchange = sum;
}

typedef struct {
  double throughput, flushing, water, imbalance;
} FloodMeasures;

QS_INLINE FloodMeasures measure_flood(const Mesh *mesh, const Flood *flood, int i, int j,
                                      bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  const double inflow = inflow_of(mesh, flood, at, irregular);
  return (FloodMeasures){
      inflow, inflow / flood->volume[at] * inflow, flood->volume[at] * flood->saturation[at],
      fabs(net_flux(mesh, flood->flux, at) - (well >= 0 ? flood->readings[well].rate : 0))};
}

QS_INLINE void measure_flood_done(UNUSED const Mesh *mesh, const Flood *flood,
                                  FloodMeasures found) {
  flood->tally->throughput = found.throughput;
  flood->tally->flushing = found.flushing;
  flood->tally->water = found.water;
  flood->tally->imbalance = found.imbalance;
}
