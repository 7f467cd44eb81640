/* The part of a case that describes a reservoir, its wells, and the data that it should match.
 * Numbers stay formulas, so that they can be differentiated by the parameters. */
#pragma once

#include "expr/compiler.h"

enum { WATER, OIL, PHASES };

typedef struct {
  Formula viscosity, residual, exponent;
} FluidPhase;

typedef struct {
  const char *name, *origin;
  double at[2];
  int cell[2];
  Formula radius, skin;
  Formula given; /* its rate into the reservoir, or else its bottom-hole pressure */
  bool by_rate;
} Well;

typedef enum { WELL_PRESSURE, WELL_RATE, WELL_WATER_CUT, WELL_QUANTITIES } WellQuantity;
extern const char *const well_quantity_names[WELL_QUANTITIES + 1];

typedef struct {
  double time, value;
  int well, line;
  WellQuantity quantity;
} Measurement;

typedef struct {
  const char *path;  /* of the data; NULL in a case without `match` */
  int count, fitted; /* the first measurements are fitted, and the rest only compared with */
  int left_out;      /* since they come after the run's end */
  Measurement *measurements; /* in order of time */
  double until, errors[WELL_QUANTITIES];
  double deviation, length; /* of the prior; the former is infinite for none */
  int iterations;
  int parameter_count; /* zero for the adjoint method */
  int *parameters;     /* their places in the scope */
} Matching;

typedef struct {
  Formula thickness, porosity, permeability[2], initial_saturation;
  bool has_oil, has_initial_saturation;
  FluidPhase phases[PHASES];
  int well_count;
  Well *wells;
  Matching match;
} ReservoirCase;
