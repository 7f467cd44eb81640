/* The derivatives of a reservoir's misfit that a program asks for. */
#pragma once

#include "run/simulation.h"

bool get_misfit_gradient(Simulation *sim, double *misfit, rsbflow_array *gradient, Error *error);
bool get_misfit_sensitivities(Simulation *sim, const char *const *parameters, double *misfit,
                              double *slopes, Error *error);
