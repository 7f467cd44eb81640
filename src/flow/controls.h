/* The numbers that a program may change during a run. Each is a ramp in time, which formulas read
 * as a table. Its rows lie in the back end's memory, so a change needs no new graph. */
#pragma once

#include "flow/grid/domain.h"

/* At the present time. */
double control_value(const Domain *domain, int k);

/* Whether it gives a body's position or shape, which cannot jump. */
bool moves_a_body(const Case *spec, int k);

/* From one value now to another at a later time. These two change the host's rows alone. */
void ramp_control(Domain *domain, int k, double from, double to, double until);
void hold_control(Domain *domain, int k, double value);

/* To their first values, before a domain is opened. An earlier one may have moved them. */
void reset_controls(const Case *spec);

void upload_controls(Domain *domain);

/* They are the history's last columns, and the host fills them in. */
void add_control_columns(Domain *domain);
void record_controls(const Domain *domain, double *rows, int count);

/* Their present values, at which they then stay. */
void archive_controls(Archive *archive, Domain *domain);
