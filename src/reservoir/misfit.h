/* How far a reservoir's run is from the measurements, and runs that are taped for its derivatives.
 */
#pragma once

#include "reservoir/reservoir.h"

/* The rms of (model - data) / error, over the fitted measurements or over the later ones. Not a
 * number if there are none, or the run has not reached them. */
double misfit_of(const Matching *match, const double *predictions, bool forecast);

/* A reservoir of its own, which runs from the start again and again. */
typedef struct {
  Reservoir reservoir;
  Tape tape;
  double *first_saturation;
  int64_t max_steps; /* or zero */
  /* Is asked between the stages, if it is there. False gives an error, and sets `stopped`. */
  bool (*goes_on)(void *context);
  void *context;
  bool stopped;
} Trial;

/* Free it whether or not this succeeds, and do not move it. It keeps its `goes_on`. */
bool trial_create(Trial *trial, const Case *spec, QsBackend *backend, Error *error);
void trial_free(Trial *trial);

bool trial_goes_on(Trial *trial, Error *error);

/* With a whole run's steps: taped to the last fitted measurement, or untaped to the last of all. */
bool run_trial(Trial *trial, bool taped, Error *error);

/* After that, the derivative of N misfit^2 / 2 by one of the N fitted predictions. */
double residual_weight(const Trial *trial, int measurement);
