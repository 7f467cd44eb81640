/* The gradient by every cell's permeability, from one pass backwards over the tape. */
#pragma once

#include "reservoir/adjoint_terms.h"
#include "reservoir/misfit.h"

/* Zero at first. Its arrays are the trial's own, from the first pass on. */
typedef struct {
  Adjoint adjoint;
  double *multiplier;
} AdjointPass;

/* After a taped run: the derivative of N misfit^2 / 2 by each cell's ln k, by rows, on the host. */
bool adjoint_gradient(AdjointPass *pass, Trial *trial, double *gradient, Error *error);
