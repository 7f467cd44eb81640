/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/grid/exchange.h"
#include "flow/grid/sampled_formula.h"

#define GRID_KERNELS(KERNEL)                                                                       \
  KERNEL(GRID, sample_forcing, (Fields, Sampling))                                                 \
  KERNEL(GRID_REDUCE(SourceExtremes, 0), find_source_range, (Strided, RangeResult))                \
  KERNEL(GRID, import_values, (Mesh, Strided, Target))                                             \
  KERNEL(EACH, deliver_values, (Delivery))

GRID_KERNELS(DECLARE_KERNEL)
