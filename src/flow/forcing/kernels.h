/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/forcing/response.h"

#define FORCING_KERNELS(KERNEL)                                                                    \
  KERNEL(GRID_REDUCE(ForcingExtremes, 0), respond_to_fields, (Fields, MomentumTerms, FieldForcing))

FORCING_KERNELS(DECLARE_KERNEL)
