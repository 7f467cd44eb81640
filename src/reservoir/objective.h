/* What a match minimises: N misfit^2 / 2 + prior, as a function of unknowns that are zero for the
 * case as it is. For the adjoint method they are the Z of prior.h. For the forward method each is
 * the logarithm of a parameter over its first value, or if that is zero the parameter in units. */
#pragma once

#include "case/load.h"
#include "reservoir/adjoint.h"
#include "reservoir/prior.h"
#include "reservoir/tangent.h"

typedef struct {
  Arena arena;
  const Case *spec;
  const Matching *match;
  QsBackend *backend;
  Trial trial;
  int count; /* of the unknowns */

  Prior prior;
  AdjointPass adjoint;
  double *first_permeability, *permeability, *by_cells; /* by rows */

  CaseSource source; /* its last overrides give the parameters */
  const char **assignments;
  double *units; /* of each unknown: in the parameter, or in its logarithm */
  Case varied;
  TangentPass tangent;
} Objective;

/* Fills a zeroed one, but for the trial's `goes_on`. Free it whether or not this succeeds. */
bool objective_create(Objective *objective, const Case *spec, CaseSource source, QsBackend *backend,
                      Error *error);
void objective_free(Objective *objective);

/* Gives the trial these unknowns. */
bool set_unknowns(Objective *objective, const double *unknowns, Error *error);

/* N misfit^2 / 2, and its gradient. */
bool evaluate_misfit(Objective *objective, const double *unknowns, double *value, double *gradient,
                     Error *error);

/* Returns the prior, and adds its gradient if that is given. */
double add_prior(const Objective *objective, const double *unknowns, double *gradient);
