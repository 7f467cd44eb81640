/* The history's columns against time. */
#pragma once

#include "io/folder.h"
#include "io/render/chart.h"

/* A chart for each quantity, with a series for each body, probe or side that has it. The folder's
 * history runs up to the time `end`. */
bool read_plots(Charts *charts, Arena *arena, Folder *folder, double end, Error *error);
