/* Derivatives by the case's parameters, each from one pass forwards over the tape. */
#pragma once

#include "reservoir/misfit.h"
#include "reservoir/tangent_terms.h"

/* Zero at first. Its arrays are the trial's own, from the first pass on. */
typedef struct {
  Tangent tangent;
  double *pressure, *given;
} TangentPass;

/* Of N misfit^2 / 2. The curvature is Gauss and Newton's. */
typedef struct {
  double slope, curvature;
} Sensitivity;

/* After a taped run, by the parameter at this place in the scope. One that moves the grid, the
 * times or the data is refused. */
bool forward_sensitivity(TangentPass *pass, Trial *trial, int parameter, Sensitivity *found,
                         Error *error);
