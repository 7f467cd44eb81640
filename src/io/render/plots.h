/* The history's columns against time. */
#pragma once

#include "io/render/chart.h"
#include "io/tables/summary.h"

/* In the order in which they are shown. The first are the forces and the fluxes. */
typedef enum { RESULT_PLOTS, FLOW_PLOTS, SOLVER_PLOTS, PLOT_GROUPS } PlotGroup;

typedef struct {
  Charts charts;
  int starts[PLOT_GROUPS + 1]; /* of each group among them */
} HistoryPlots;

/* A chart for each quantity in the folder's history, with a series for each body, probe or side
 * that has it. */
bool read_plots(HistoryPlots *history, Arena *arena, Folder *folder, const Summary *summary,
                Error *error);
