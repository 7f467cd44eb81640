/* A viscosity that depends on the place, the scalars or the shear rate. */
#pragma once

#include "flow/pressure/pressure.h"
#include "flow/rheology/law.h"
#include "flow/scalars/scalars.h"

typedef struct {
  Domain *domain;
  Pressure *pressure;
  const Scalars *scalars;
  ViscosityLaw law;
} Rheology;

/* Finds a typical viscosity, and with it the speed to expect. */
void analyse_rheology(Rheology *rheology);

void declare_rheology(Rheology *rheology);
void create_rheology(Rheology *rheology);

/* From the scalars as they are, and the velocity's last two levels. */
void update_viscosity(Rheology *rheology);

/* In place of explicit_convection. */
void explicit_stress(Rheology *rheology);

/* Just before the projection. */
void update_rotational_pressure(Rheology *rheology);

void explain_viscosity_fault(const Rheology *rheology, Error *error);
