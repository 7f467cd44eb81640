/* A reservoir's rows of history, and its fields on their way out. */
#pragma once

#include "reservoir/state.h"

extern const char *const volume_names[3];

void add_reservoir_columns(Reservoir *reservoir);

/* Adds the present state to the batch's rows, and to the predictions if measurements are due. */
void record_state(Reservoir *reservoir, double courant, int iterations);

/* Queues one component into every `stride`th place of an array in the back end's memory. */
void copy_reservoir_field(const Reservoir *reservoir, int field, int component, double *to,
                          int stride);

/* From pairs of x and y to VALUES_A_SAMPLE for each, both on the host. */
void sample_reservoir_at(const Reservoir *reservoir, const double *points, int count,
                         double *values);
