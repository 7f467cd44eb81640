/* Boussinesq buoyancy, added to the given forcing. */
#pragma once

#include "flow/momentum/equation.h"
#include "flow/scalars/scalar.h"

typedef struct {
  const double *values;
  double buoyancy[2], reference;
} BuoyantScalar;

/* Most flows have one buoyant scalar, and a loop without others vectorises. */
typedef struct {
  BuoyantScalar first;
  const BuoyantScalar *others;
  int other_count;
  SampledFormula given[2];
  bool acts[2]; /* whether any scalar pushes along each axis */
} Buoyancy;

typedef struct {
  double push[2], frequency_squared;
} BuoyancyMaxima;

/* The acceleration at a node, and the magnitude of its slope along the node's axis. */
typedef struct {
  double push, slope;
} BuoyantPush;

QS_INLINE void add_push(const Axis *axis, const BuoyantScalar *scalar, int c, Node n,
                        BuoyantPush *sum) {
  const double per_gap = axis->per_gap[n.along], share = 0.5 * axis->width[n.along - 1] * per_gap;
  const double behind = scalar->values[n.at - n.ahead], rise = scalar->values[n.at] - behind;
  sum->push += scalar->buoyancy[c] * (behind - scalar->reference + share * rise);
  sum->slope += fabs(scalar->buoyancy[c] * rise) * per_gap;
}

QS_INLINE void add_buoyancy_along(const Fields *f, const MomentumTerms *terms, const Buoyancy *a,
                                  int c, int i, int j, bool irregular, bool several,
                                  BuoyancyMaxima *totals) {
  const Node n = node_of(&f->mesh, c, i, j);
  if (!a->acts[c] || (irregular && n.across == f->mesh.axis[1 - c].cells)) {
    return;
  }
  BuoyantPush sum = {0, 0};
  add_push(&f->mesh.axis[c], &a->first, c, n, &sum);
  for (int k = 0; several && k < a->other_count; k++) {
    add_push(&f->mesh.axis[c], &a->others[k], c, n, &sum);
  }
  terms->forcing[c].values[n.at] = sampled_value(&a->given[c], i, j) + sum.push;
  const bool open = open_share_at(&f->mesh, c, i, j, irregular) > 0;
  totals->push[c] = open ? fabs(sum.push) : 0;
  totals->frequency_squared += is_unknown(&f->mesh, c, n, irregular) ? sum.slope : 0;
}

QS_INLINE BuoyancyMaxima add_buoyancy(const Fields *f, const MomentumTerms *terms,
                                      const Buoyancy *a, int i, int j, bool irregular) {
  BuoyancyMaxima totals = {0};
  if (a->other_count == 0) {
    add_buoyancy_along(f, terms, a, 0, i, j, irregular, false, &totals);
    add_buoyancy_along(f, terms, a, 1, i, j, irregular, false, &totals);
  } else {
    add_buoyancy_along(f, terms, a, 0, i, j, irregular, true, &totals);
    add_buoyancy_along(f, terms, a, 1, i, j, irregular, true, &totals);
  }
  return totals;
}

QS_INLINE void add_buoyancy_done(const Fields *f, UNUSED const MomentumTerms *terms,
                                 UNUSED const Buoyancy *a, BuoyancyMaxima totals) {
  f->integrator->buoyancy = hypot(totals.push[0], totals.push[1]);
  f->integrator->frequency = sqrt(totals.frequency_squared);
}
