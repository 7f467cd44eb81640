/* The rates and pressures that the case gives: at the wells, and then at the faces of each part of
 * a side that has a pressure. */
#pragma once

#include "expr/derivative.h"
#include "flow/grid/domain.h"
#include "reservoir/flood.h"

typedef struct {
  const Formula *formula;
  Differentiable expression;
  double at[2];
  const Part *part; /* or NULL */
} GivenValue;

typedef struct {
  int count;
  GivenValue *items;
  Connection *connections;
  bool vary;     /* in time */
  bool grounded; /* some pressure is given */
  Dual *values;
  double datum; /* the lowest given pressure, from which the others count */
} Drives;

/* In the variation's arena. */
Drives list_drives(const Domain *domain, const Variation *variation);

/* Sets the values to their means between two times, which may be the same. They must be finite, and
 * without a given pressure they must balance. */
bool find_drives(Drives *drives, const Case *spec, double from, double to, ExitStatus status,
                 Error *error);
