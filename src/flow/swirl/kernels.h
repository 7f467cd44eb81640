/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/swirl/forces.h"
#include "flow/swirl/values.h"

#define SWIRL_KERNELS(KERNEL)                                                                      \
  KERNEL(GRID_REDUCE(double, 1), extrapolate_swirl_node, (Fields), MOVES(32))                      \
  KERNEL(GRID_REDUCE(double, 0), turn_closed_faces, (Fields, EmbeddedBoundary))                    \
  KERNEL(REDUCE(double, 0), fill_swirl_ghosts, (Fields, BoundaryValues))                           \
  KERNEL(ONCE, plan_swirl_solve, (SwirlEquation, StepControl, Projection))                         \
  KERNEL(GRID, begin_swirl_sweeps, (SwirlEquation, EmbeddedBoundary), MOVES(44) RESIDENT(3))       \
  KERNEL(GRID, assemble_swirl, (SwirlEquation, EmbeddedBoundary), RESIDENT(2))                     \
  KERNEL(GRID, apply_swirl, (SwirlEquation))                                                       \
  KERNEL(GRID_REDUCE(SwirlMeasures, 1), press_outwards, (Fields, Centrifugal), MOVES(16))          \
  KERNEL(REDUCE(double, 0), find_node_torque, (SwirlEquation, EmbeddedBoundary))                   \
  KERNEL(EACH, sum_torques, (Mesh, EmbeddedBoundary))                                              \
  KERNEL(EACH, report_torque, (Projection, EmbeddedBoundary, HistoryRows))

SWIRL_KERNELS(DECLARE_KERNEL)
