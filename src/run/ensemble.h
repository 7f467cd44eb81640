/* Takes simulations to their goals side by side. A single one is an ensemble too. */
#pragma once

#include "run/simulation.h"

/* By a span, or else to each one's end. The error is that of a refusal, which changes no member,
 * or else the first member's. */
rsbflow_status pursue_goals(rsbflow_member *members, int count, const double *span,
                            const char *function, Error *error);
