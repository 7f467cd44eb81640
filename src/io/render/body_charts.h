/* Charts of the bodies that have a `reference`. */
#pragma once

#include "io/render/chart.h"
#include "io/tables/summary.h"

/* The pressure coefficient at the last state, from the folder's surface files, and the spectrum of
 * each lift that swings. */
void add_body_charts(Charts *charts, Arena *arena, Folder *folder, const Summary *summary);
