/* What a program reads of a simulation, in memory that it then owns. */
#pragma once

#include "run/simulation.h"

/* Gives the array this layout, and zeros. */
double *allocate_array(rsbflow_array *array, rsbflow_array layout);

/* The name's place among names that end with NULL, or -1 with an error. */
int find_name(const char *kind, const char *name, const char *const *names, Error *error);

/* A field and its statistic, by their place in the case's `field_names`; or -1 with an error. */
int find_kept_field(const Case *spec, const char *name, Error *error);

bool get_column(Simulation *sim, const char *name, rsbflow_array *array, Error *error);
bool get_rows(Simulation *sim, size_t first, rsbflow_array *array, const Error *error);
bool clear_history(Simulation *sim, const Error *error);
bool get_picture(Simulation *sim, const char *name, char **png, size_t *size, Error *error);
