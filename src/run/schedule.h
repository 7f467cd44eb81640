/* When a run takes its snapshots, tests for a steady state, and ends. */
#pragma once

#include "io/model.h"
#include "run/steady.h"

typedef struct {
  int64_t snapshots_passed; /* multiples of output.every */
  SteadyTest test;
  bool steady;
} Schedule;

/* Where a call must take the flow. Only a whole run tests for a steady state, and fits its steps to
 * the snapshots' times. */
typedef struct {
  double start, time;
  int64_t step;
  bool whole_run;
} Goal;

Goal goal_of_run(const Case *spec);
Goal goal_of_span(const Model *model, double span);

void start_schedule(Schedule *schedule, const Model *model);

/* Fits a saved schedule, and the timing that it was made for, to the case as it now is. */
void schedule_resume(Schedule *schedule, const Model *model, double every, double steady);

/* Where the next batch must stop, after at most `steps`. */
Batch next_batch(const Schedule *schedule, const Model *model, Goal goal, int steps);

/* Takes note of a finished batch. True if a snapshot is due. */
bool update_schedule(Schedule *schedule, const Model *model, Goal goal);

/* A longer run would have a snapshot now, which here gives way to the last one. */
bool ends_on_a_snapshot(const Schedule *schedule, const Model *model);

bool has_reached(const Schedule *schedule, const Model *model, Goal goal);
bool has_ended(const Schedule *schedule, const Model *model);
