/* The time loop's stages: batches of steps, and between them the history, the files and the host.
 * Each works on the simulation's `pursuit`; ensemble.c puts them in order. */
#pragma once

#include "run/simulation.h"

/* Changes nothing. */
void check_pursuit(Simulation *sim, Error *error);

/* These two call the host back. The second decides whether the simulation is still `stepping`. */
void begin_pursuit(Simulation *sim, Error *error);
void consult_host(Simulation *sim, Error *error);

/* In between, a GPU works and the host is free. */
void queue_batch(Simulation *sim, Error *error);
void finish_batch(Simulation *sim, Error *error);

void end_pursuit(Simulation *sim, Error *error);

/* Gives a folder whose flow has changed its last state, checkpoint, summary and report. */
bool complete_output(Simulation *sim, Error *error);
