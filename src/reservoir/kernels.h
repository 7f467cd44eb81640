/* The reservoir's kernels; see base/kernel.h. */
#pragma once

#include "reservoir/adjoint_terms.h"
#include "reservoir/exports.h"
#include "reservoir/tangent_terms.h"

#define RESERVOIR_KERNELS(KERNEL)                                                                  \
  KERNEL(GRID, set_transmissibility, (Mesh, Flood))                                                \
  KERNEL(GRID, set_mobility, (Mesh, Flood))                                                        \
  KERNEL(EACH, set_side_pressure, (Flood))                                                         \
  KERNEL(GRID, assemble_darcy, (Mesh, Flood, LatticeRows))                                         \
  KERNEL(GRID_REDUCE(double, 1), pose_darcy, (Mesh, Flood, LatticeRows))                           \
  KERNEL(GRID_REDUCE(double, 1), find_level, (Mesh, Flood, LatticeRows))                           \
  KERNEL(GRID, take_pressure, (Mesh, Flood, LatticeRows))                                          \
  KERNEL(GRID, find_fluxes, (Mesh, Flood))                                                         \
  KERNEL(REDUCE(double, 1), read_connection, (Flood))                                              \
  KERNEL(GRID_REDUCE(FloodMeasures, 3), measure_flood, (Mesh, Flood))                              \
  KERNEL(GRID, begin_transport, (Mesh, Flood, Transport, Substep))                                 \
  KERNEL(GRID, sweep_saturation, (Mesh, Flood, Transport))                                         \
  KERNEL(GRID_REDUCE(SweepOutcome, 0), check_saturation, (Mesh, Flood, Transport))                 \
  KERNEL(REDUCE(VolumeRates, 3), count_volumes, (Flood, Transport, Substep))                       \
  KERNEL(GRID, sweep_triangle, (Mesh, Flood, Triangle))                                            \
  KERNEL(GRID_REDUCE(SweepOutcome, 0), check_triangle, (Mesh, Flood, Triangle, Transport))         \
  KERNEL(GRID, pose_adjoint_substep, (Mesh, Flood, Substep, Triangle, Adjoint))                    \
  KERNEL(GRID, undo_substep, (Mesh, Flood, Substep, Triangle, Adjoint))                            \
  KERNEL(GRID, blame_fluxes, (Mesh, Flood, Triangle, Adjoint))                                     \
  KERNEL(GRID_REDUCE(double, 1), pose_adjoint_darcy, (Mesh, Flood, LatticeRows, Adjoint))          \
  KERNEL(GRID, undo_darcy, (Mesh, Flood, Adjoint))                                                 \
  KERNEL(GRID, vary_mobility, (Mesh, Flood, Tangent))                                              \
  KERNEL(GRID, vary_conductances, (Mesh, Flood, Tangent))                                          \
  KERNEL(GRID_REDUCE(double, 1), pose_tangent_darcy, (Mesh, Flood, LatticeRows, Tangent))          \
  KERNEL(GRID, vary_fluxes, (Mesh, Flood, Tangent))                                                \
  KERNEL(EACH, vary_readings, (Flood, Tangent))                                                    \
  KERNEL(GRID, set_shares, (Mesh, Flood, Substep, Triangle))                                       \
  KERNEL(GRID, pose_tangent_substep, (Mesh, Flood, Substep, Triangle, Tangent))                    \
  KERNEL(GRID, vary_saturation, (Mesh, Flood, Substep, Triangle, Tangent))                         \
  KERNEL(GRID, export_reservoir, (Mesh, Flood, Scales, FieldCopy))                                 \
  KERNEL(EACH, sample_reservoir, (Mesh, Flood, Scales, PointSamples))                              \
  KERNEL(GRID, note_proportions, (Mesh, Flood, Scales))                                            \
  KERNEL(GRID, import_permeability, (Mesh, Flood, Scales, Strided))                                \
  KERNEL(GRID, import_saturation, (Mesh, Flood, Scales, Strided))

RESERVOIR_KERNELS(DECLARE_KERNEL)
