/* Corey's relative permeabilities, and the fractional flow of Buckley and Leverett (1942). Here s
 * is the share of the mobile range that water fills. It may lie outside 0 to 1, where one phase is
 * below its residual and does not move. */
#pragma once

#include "quadsparse/loops.h"

/* Water first, then oil. */
typedef struct {
  double fluidity[2], exponent[2]; /* the former is 1 / viscosity */
  double steepest, inflection;     /* the largest slope of the fractional flow, and where */
  bool polynomial;                 /* both exponents are 1 or 2 */
} Fluids;

/* The total mobility and water's share of it, each with its derivative. */
typedef struct {
  double total, total_slope, share, share_slope;
} Mobility;

QS_INLINE double mobile_share(double s) {
  return qs_min(qs_max(s, 0), 1);
}

/* A phase's mobility over its saturation. */
QS_INLINE double mobility_ratio(const Fluids *fluids, int phase, double s) {
  const double n = fluids->exponent[phase];
  return fluids->fluidity[phase] * (fluids->polynomial ? (n - 1) * s + (2 - n) : pow(s, n - 1));
}

/* From each phase's mobility and its derivative. */
QS_INLINE Mobility combine_phases(double water, double water_slope, double oil, double oil_slope) {
  const double per_total = 1 / (water + oil);
  return (Mobility){water + oil, water_slope + oil_slope, water * per_total,
                    (water_slope * per_total * oil - oil_slope * per_total * water) * per_total};
}

/* The derivatives are by s. */
QS_INLINE Mobility mobility_at(const Fluids *fluids, double s) {
  const double e = mobile_share(s), inside = e == s ? 1 : 0;
  const double water = mobility_ratio(fluids, 0, e), oil = mobility_ratio(fluids, 1, 1 - e);
  return combine_phases(water * e, inside * fluids->exponent[0] * water, oil * (1 - e),
                        -inside * fluids->exponent[1] * oil);
}

/* How the fluids change with a parameter. */
typedef struct {
  double log_fluidity[2], exponent[2], log_steepest;
} FluidsSlope;

/* The derivatives are by that parameter, at a fixed s. */
QS_INLINE Mobility mobility_change(const Fluids *fluids, const FluidsSlope *slope, double s) {
  double value[2], change[2];
  for (int phase = 0; phase < 2; phase++) {
    const double e = phase == 0 ? mobile_share(s) : 1 - mobile_share(s);
    const bool by_exponent = slope->exponent[phase] != 0 && e > 0;
    value[phase] = e * mobility_ratio(fluids, phase, e);
    change[phase] = value[phase] * (slope->log_fluidity[phase] +
                                    (by_exponent ? slope->exponent[phase] * log(e) : 0));
  }
  return combine_phases(value[0], change[0], value[1], change[1]);
}
