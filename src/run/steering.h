/* A program's changes to the controls. */
#pragma once

#include "run/simulation.h"

/* The control's place, or -1 with an error. */
int find_control(const Simulation *sim, const char *name, Error *error);

/* The list may be NULL. */
bool check_controls(const Simulation *sim, const rsbflow_control *list, bool jump, Error *error);

/* They reach their values at this time. If it is the present one, they jump. */
void steer_controls(Simulation *sim, const rsbflow_control *list, double until);

/* All stay as they now are. */
void hold_controls(Simulation *sim);
