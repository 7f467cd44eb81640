/* Incompressible oil and water in a porous layer, with wells. docs/reservoir.md has the method. */
#pragma once

#include "reservoir/state.h"

/* At t = 0, with its row of history. Free it whether or not this succeeds, and do not move it. */
bool reservoir_create(Reservoir *reservoir, const Case *spec, QsBackend *backend, Error *error);
void reservoir_free(Reservoir *reservoir);

/* Back to t = 0, from this padded array of s. The permeability stays as it is. */
bool reservoir_restart(Reservoir *reservoir, const double *saturation, Error *error);

/* Takes at least one step and at most MAX_BATCH_STEPS, until one of the batch's stops is met. */
bool reservoir_advance(Reservoir *reservoir, Batch until, Error *error);

/* Whether the saturation has less than this share of its mobile range still to go. */
bool reservoir_is_steady(const Reservoir *reservoir, double tolerance);

/* Brings a value for each cell, by rows, from the host to where the next two calls can read it. */
Strided stage_cells(const Reservoir *reservoir, const double *values);

/* The saturation or the permeability, with no new pressure yet. */
void reservoir_import(Reservoir *reservoir, int field, const Strided *source);

/* The same for values that a program gives, which it checks. The new state's row of history is the
 * last batch's only one. */
bool reservoir_set_field(Reservoir *reservoir, int field, const Strided *source, Error *error);

/* Between two of one case, with no new pressure yet. */
void copy_permeability(Reservoir *to, const Reservoir *from);

/* All that it carries from one step to the next, in either direction. */
void archive_reservoir(Archive *archive, Reservoir *reservoir);

/* Of the water, as a share of the mobile pores or of all that was injected, whichever is more. */
double water_imbalance(const Reservoir *reservoir);
