#pragma once

#include "reservoir/state.h"

/* Solves for the present pressure, and gives it a row of history. */
bool report_state(Reservoir *reservoir, Error *error);

/* Towards a time that must be met exactly, as must the measurements'. */
bool take_flood_step(Reservoir *reservoir, double landing, Error *error);

/* The longest step that the present fluxes allow; infinite if they set no limit. */
double courant_step(const Reservoir *reservoir);
