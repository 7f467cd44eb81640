/* A case's rock, fluids and wells as numbers on the host, each with its derivative by a parameter.
 */
#pragma once

#include "expr/derivative.h"
#include "flow/grid/domain.h"
#include "reservoir/fluids.h"

#define ROCK_RANGE 1e100 /* its values lie within this factor of 1 */

typedef struct {
  Dual *thickness, *porosity, *conductivity[2], *volume, *saturation; /* by rows; see flood.h */
  Dual *well_index;
  Dual residual, range; /* water's, and the mobile range of saturations */
  Fluids fluids;
  FluidsSlope fluids_slope;
} Rock;

/* Its arrays are in the variation's arena. Refuses values that are out of range. */
bool work_out_rock(Rock *rock, const Domain *domain, const Variation *variation, Error *error);

typedef enum { VALUE, SLOPE, LOG_SLOPE } DualPart;

/* To a plain list, and to a padded array. */
void upload_duals(const Domain *domain, double *to, const Dual *from, int count, DualPart part);
void upload_cells(const Domain *domain, double *to, const Dual *from, DualPart part);
