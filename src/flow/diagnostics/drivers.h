/* Watches what drives the flow: the sides, the bodies, the forcing and the scalars' formulas. */
#pragma once

#include "flow/bodies/bodies.h"
#include "flow/diagnostics/look_ahead.h"
#include "flow/scalars/scalars.h"

typedef struct {
  Domain *domain;
  Drivers drivers, host;
  bool vary; /* in time */
  int sample_count, signal_count;
  int tiled_count; /* of the samples, the last ones, that forcing_lattice.h takes */
  double range[2]; /* see Integrator.drive_range */
} DriverWatch;

enum { SAMPLE_TIMES = 32 };

void analyse_drivers(DriverWatch *watch, const Boundary *boundary, const Bodies *bodies);
void create_drivers(DriverWatch *watch, const Boundary *boundary, const Bodies *bodies,
                    const Momentum *momentum);

/* Times at which to look at the drivers, and their count. The first is `from`. */
int sample_times(const DriverWatch *watch, double from, double times[SAMPLE_TIMES]);

/* Enters the drivers' values at a time in the speeds that the run expects. */
void expect_drive(DriverWatch *watch, double time);

/* Finds how hard the flow is driven at the end of the proposed step. */
void find_drive(DriverWatch *watch);

/* Shortens the proposed step until the drivers are smooth over it. */
void limit_step_by_drivers(DriverWatch *watch);

/* The largest change of a given speed, or of the speed that an acceleration gives, between a time
 * and the end of the run. */
double coming_change(const DriverWatch *watch, double time);

/* Whether, from a time on, the scalars' formulas keep within this share of how much they vary. */
bool signals_settled(const DriverWatch *watch, double time, double share);
