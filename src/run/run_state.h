/* A model and all that its run has gathered: what a checkpoint and a saved state both hold. */
#pragma once

#include "flow/diagnostics/advice.h"
#include "flow/diagnostics/coarseness.h"
#include "flow/diagnostics/mixing.h"
#include "flow/flow.h"
#include "io/tables/history.h"
#include "run/schedule.h"

typedef struct {
  Model model; /* one of the next two */
  Flow flow;
  Reservoir reservoir;
  Schedule schedule;
  History history;
  Backflow backflow;
  Coarseness coarseness;
  Mixing mixing;
  int early_warnings; /* those that the case drew before its first step */
  double loop_seconds;
} RunState;

/* At t = 0. Free it whether or not this succeeds, and do not move it. */
bool run_state_create(RunState *run, const Case *spec, QsBackend *backend, Error *error);
void run_state_free(RunState *run);

/* What the saved run was, as far as a case must be compared with it. */
typedef struct {
  const char *name, *fingerprint;
  double time, every, steady, average_from, known_speed;
  int64_t step, average_from_step;
} SavedRun;

/* Averages can go on, or begin in the future; the steps of the past are gone. */
typedef enum { AVERAGES_GO_ON, AVERAGES_RESTART, AVERAGES_MISSED } AveragesFit;

AveragesFit fit_of_averages(const SavedRun *saved, const Case *spec);

void archive_saved_run(Archive *archive, Arena *arena, SavedRun *saved);

/* The SavedRun, and then the state. Of the history's rows, only the last. */
void save_run(Archive *archive, RunState *run);
void load_run(Archive *archive, const SavedRun *saved, RunState *run);
