/* The test for a steady state: how far each field still has to go, from the rate at which its
 * changes die away. */
#pragma once

#include "flow/flow.h"

/* What the tests so far have shown of the velocity, or of a scalar. All doubles, for an archive. */
typedef struct {
  double change; /* rms, over the last interval */
  double peak;   /* of its size */
  double passes; /* in a row */
} Trend;

typedef struct {
  double due;
  double tested, interval;       /* the last test's time, and that since the one before */
  Trend trends[1 + MAX_SCALARS]; /* the velocity's first */
} SteadyTest;

/* Takes the present state for the first test to compare with. A new `test` must be zeroed. */
void start_steady_test(SteadyTest *test, Flow *flow);

/* The passes so far no longer count. */
void distrust_trends(SteadyTest *test);

/* Also sets when the next test is due. */
bool is_steady(SteadyTest *test, Flow *flow);

void archive_steady_test(Archive *archive, SteadyTest *test, const Case *spec);
