/* What a run leaves for its derivatives: each pressure, and the saturation after each substep. */
#pragma once

#include "reservoir/equations.h"

enum { MAX_SUBSTEPS = 4 };

/* A pressure solve, the measurements taken from it, and the substeps that use its fluxes. */
typedef struct {
  double from, to; /* the times between which its drives are averaged */
  int observed[2]; /* the first measurement, and the one after the last */
  int substeps;
  double dt; /* of each */
  double *earlier_pressure, *pressure, *saturation[1 + MAX_SUBSTEPS];
} TapedStage;

/* Its arrays serve one run after another. */
typedef struct {
  Equations *equations;
  TapedStage *stages;
  double **arrays;
  size_t stage_count, stage_capacity, arrays_used, array_count, array_capacity;
} Tape;

/* All three do nothing without a tape. */
void record_solve(Tape *tape, double from, double to);
void record_measurements(Tape *tape, int first, int last);
void record_substep(Tape *tape, double dt);

static inline void rewind_tape(Tape *tape) {
  tape->stage_count = tape->arrays_used = 0;
}

/* Brings back a stage's matrix, fluxes and readings, and gives the flood as it then was. */
bool replay_stage(const Tape *tape, const TapedStage *stage, Drives *drives, Flood *flood,
                  Error *error);

static inline Substep substep_of(const TapedStage *stage, int k) {
  return (Substep){stage->saturation[k], stage->saturation[k + 1], stage->dt};
}
