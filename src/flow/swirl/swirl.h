/* The velocity round the axis of an axisymmetric flow. Its step is the momentum's, without a
 * pressure, and comes first. */
#pragma once

#include "flow/bodies/bodies.h"
#include "flow/porous/porous.h"
#include "flow/rheology/rheology.h"
#include "flow/swirl/forces.h"

typedef struct {
  Domain *domain;
  Momentum *momentum;
  Bodies *bodies;
  Porous *porous;
  Scalars *scalars;
  Rheology *rheology;
  const uint8_t *side_types[2]; /* at the bottom and the top, as SwirlEquation has them */
  BoundaryValues boundary;
  ViscousSolve viscous;
  LatticeSystem helmholtz;
  Centrifugal centrifugal;
  double *own_forcing;
} Swirl;

/* Returns the largest speed that is given. */
double check_swirl_values(const Swirl *swirl, const Inspection *how);

/* At these times, the first being 0. */
void analyse_swirl(Swirl *swirl, const double *times, int count, Error *error);

void declare_swirl(Swirl *swirl);
void create_swirl(Swirl *swirl);

/* Has the momentum equation take its forcing by way of the centrifugal force. */
void interpose_swirl(Swirl *swirl);

/* Sets the values on the sides and in the bodies. */
void impose_swirl(Swirl *swirl);

void extrapolate_swirl(Swirl *swirl);
void solve_swirl(Swirl *swirl);

/* Must follow all else that sets the forcing, once each time. */
void add_centrifugal_force(Swirl *swirl);

/* Must follow measure_forces. */
void record_torques(Swirl *swirl);
