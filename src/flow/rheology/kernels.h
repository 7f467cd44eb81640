/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/rheology/full_stress.h"

#define RHEOLOGY_KERNELS(KERNEL)                                                                   \
  KERNEL(GRID_REDUCE(ViscosityExtremes, 0), set_cell_viscosity, (Fields, ViscosityLaw))            \
  KERNEL(GRID_REDUCE(double, 0), set_corner_viscosity, (Fields, ViscosityLaw))                     \
  KERNEL(GRID, assemble_full_stress, (Fields, MomentumTerms, ViscousSolve, ViscosityLaw))          \
  KERNEL(GRID, rotate_pressure, (Fields, ViscosityLaw))

RHEOLOGY_KERNELS(DECLARE_KERNEL)
