/* A sweep's table and report. */
#pragma once

#include "cli/sweep/plan.h"
#include "io/folder.h"

/* Of the runs so far. */
bool write_results(Folder *folder, const Sweep *sweep, Error *error);
