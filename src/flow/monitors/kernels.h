/* The rows of the kernels in this folder; see base/kernel.h. */
#pragma once

#include "flow/monitors/reductions.h"

#define MONITORS_KERNELS(KERNEL)                                                                   \
  KERNEL(GRID_REDUCE(MonitorTotals, 2), monitor_fluid, (Solution, HistoryRows, MonitorPlan),       \
         RESIDENT(3))                                                                              \
  KERNEL(REDUCE(MonitorTotals, 2), monitor_wall, (Solution, HistoryRows, MonitorPlan, Wall))       \
  KERNEL(EACH, average_wall, (Solution, Wall, WallViscosity))

MONITORS_KERNELS(DECLARE_KERNEL)
