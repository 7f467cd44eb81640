/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/reactions/kinetics.h"

#define REACTIONS_KERNELS(KERNEL)                                                                  \
  KERNEL(GRID_REDUCE(ReactionExtremes, 0), react, (Fields, Kinetics))

REACTIONS_KERNELS(DECLARE_KERNEL)
