/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/freezing/watch.h"

#define FREEZING_KERNELS(KERNEL)                                                                   \
  KERNEL(GRID_REDUCE(Change, 1), find_last_change, (Fields, FreezeWatch))                          \
  KERNEL(REDUCE(double, 1), watch_time_factor, (StepControl, FreezeWatch))

FREEZING_KERNELS(DECLARE_KERNEL)
