/* A running reservoir. It has a flow's grid, clock and history, and fields of its own. */
#pragma once

#include "reservoir/exports.h"
#include "reservoir/tape.h"

/* All doubles, for an archive. */
typedef struct {
  double ramp;       /* the share of a full step that the next may take */
  double first_oil;  /* in place at the start, or as if a saturation that was set had been */
  double assemblies; /* of the matrix */
  double observed;   /* measurements so far */
} Progression;

typedef struct {
  const Case *spec;
  Domain domain;
  Drives drives;
  Equations equations;
  Scales scales;
  double mobile_volume; /* of all pores */
  int substeps;         /* to a pressure solve */
  Progression progress;
  Reading *readings;   /* on the host, with whole pressures */
  double *predictions; /* of the match's measurements */
  PointSamples probes;
  double *staging;
  Tape *tape; /* or NULL */
} Reservoir;

static inline double *quantity_of(Reading *reading, WellQuantity quantity) {
  return quantity == WELL_PRESSURE ? &reading->pressure
         : quantity == WELL_RATE   ? &reading->rate
                                   : &reading->water_cut;
}

static inline double oil_in_place(const Reservoir *reservoir) {
  const Scales *scales = &reservoir->scales;
  return reservoir->spec->reservoir->has_oil
             ? reservoir->mobile_volume * (1 - scales->residual) / scales->range -
                   reservoir->equations.tally.water
             : 0;
}
