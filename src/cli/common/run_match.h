#pragma once

#include "cli/common/run_case.h"

/* As run_case, after a search for the best match. If that is stopped, there is no summary. */
Outcome run_match(rsbflow_options setup, Verbosity verbosity, Arena *arena, Error *error);
