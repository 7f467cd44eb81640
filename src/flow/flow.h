/* A running flow. Its fields stay in the back end; the host sees a copy of the integrator and the
 * history's new rows after each batch of steps, and the fields only when it asks for them. */
#pragma once

#include "flow/analysis.h"

/* Sets up an analysed flow's state at t = 0, and its row of history. */
bool flow_create(Flow *flow, Error *error);
void flow_free(Flow *flow);

/* Takes at least one step and at most MAX_BATCH_STEPS, until one of the batch's stops is met. */
bool flow_advance(Flow *flow, Batch until, Error *error);

/* The same in two parts. In between, a GPU works and the host is free. */
void flow_queue_steps(Flow *flow, Batch until);
bool flow_await_steps(Flow *flow, Error *error);

/* A velocity's component without values is kept. The scheme starts again from the new state, whose
 * row of history is the last batch's only one. */
bool flow_set_velocity(Flow *flow, const Strided sources[3], Error *error);
bool flow_set_scalar(Flow *flow, int scalar, const Strided *source, Error *error);

/* After controls have changed, which reach their values at this time. */
void flow_expect_change(Flow *flow, double until);

/* In place of what was added before. The scheme goes on as it is. */
bool flow_add_forcing(Flow *flow, int c, const Strided *source, Error *error);

/* All that a flow carries from one step to the next. It loads into a flow of a like case that has
 * not failed. */
void save_state(Archive *archive, Flow *flow);
void load_state(Archive *archive, Flow *flow, bool averages, bool steady_test);
