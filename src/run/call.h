/* What a call of the library changes on its thread, and puts back: it works in the C locale, on its
 * simulation's GPU, and under a guard for the memory that it takes. */
#pragma once

#include "run/simulation.h"

typedef struct {
  ArenaGuard guard, *outer_guard;
  locale_t host_locale;
} Call;

/* Set the guard's `escape` first, and close the call whatever happens. */
void open_call(Call *call);
void close_call(Call *call);

void bind_call(Call *call, Simulation *sim);

/* What a call does to its simulation. */
enum { CHANGES = 1, NEEDS_HEALTH = 2, NEEDS_FLOW = 4 };

bool allows(const Simulation *sim, unsigned access, const char *function, Error *error);

/* Ends a call that has changed the simulation. */
void release_simulation(Simulation *sim, const Error *outcome);
