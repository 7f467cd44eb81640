/* Fields by their names, to and from a program's arrays; see rsbflow.h. */
#pragma once

#include "run/simulation.h"

bool get_field(Simulation *sim, const char *name, rsbflow_array *array, Error *error);
bool get_field_into(Simulation *sim, const char *name, rsbflow_array *array, Error *error);

bool set_field(Simulation *sim, const char *name, const double *values, size_t count, Error *error);
bool set_field_from(Simulation *sim, const char *name, const rsbflow_view *view, Error *error);
