/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/rheology/full_stress.h"

#define RHEOLOGY_KERNELS(KERNEL)                                                                   \
  KERNEL(GRID_REDUCE(ViscosityExtremes, 0), set_cell_viscosity, (Fields, ViscosityLaw),            \
         RESIDENT(3))                                                                              \
  KERNEL(GRID_REDUCE(double, 0), set_corner_viscosity, (Fields, ViscosityLaw), RESIDENT(3))        \
  KERNEL(GRID, assemble_full_stress, (Fields, MomentumTerms, ViscousSolve, ViscosityLaw),          \
         RESIDENT(2))                                                                              \
  KERNEL(GRID, begin_stress_sweeps, (Fields, MomentumTerms, ViscousSolve, ViscosityLaw),           \
         MOVES(112) RESIDENT(2))                                                                   \
  KERNEL(GRID, rotate_pressure, (Fields, ViscosityLaw), MOVES(40))

RHEOLOGY_KERNELS(DECLARE_KERNEL)
