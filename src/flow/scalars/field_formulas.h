/* The host's side of the formulas that use fields. */
#pragma once

#include "flow/grid/field_program.h"
#include "flow/scalars/scalars.h"

/* Once the scalars have their arrays. */
FieldProgram upload_field_program(const Scalars *scalars, const Formula *formula);

/* Of the finite values at some points, with the scalars at the ends of their known ranges, the
 * fluid at rest, and this shear rate. It is empty if there are none. */
Span likely_values(const Scalars *scalars, const Formula *formula, double shear_rate);

/* Reports a formula's fault, if it has one. It should have been as `wanted` says. */
void explain_fault(const Domain *domain, const Formula *formula, const FieldProgram *program,
                   const char *wanted, Error *error);
