/* A report's part on a reservoir's measurements: each against the run, and how a match got there.
 */
#pragma once

#include "io/tables/summary.h"

/* Nothing, in a case without any. */
void write_match(FILE *file, const Summary *summary);
