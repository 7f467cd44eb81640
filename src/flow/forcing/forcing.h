/* The part of the forcing that depends on the fields. */
#pragma once

#include "flow/forcing/response.h"
#include "flow/scalars/scalars.h"

typedef struct {
  Domain *domain;
  Momentum *momentum;
  const Scalars *scalars;
  bool acts;
  FieldForcing response;
  double *values[2];
} Forcing;

/* Adds to the acceleration and the speed that are expected. */
void analyse_forcing(Forcing *forcing);

void declare_forcing(Forcing *forcing);
void create_forcing(Forcing *forcing);

/* Puts it between the momentum equation and the forcing that this has, whenever that is set anew.
 */
void interpose_forcing(Forcing *forcing);

/* Each call must follow those that set the buoyancy and the zones' drag. */
void add_field_forcing(Forcing *forcing);

void explain_forcing_fault(const Forcing *forcing, Error *error);
