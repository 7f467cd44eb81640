/* A forcing or a source, evaluated on the grid. */
#pragma once

#include "expr/program.h"
#include "flow/grid/fields.h"

/* To watch a formula, a lattice of at most this many points a side will do. */
enum { SAMPLE_SIDE = 128 };

/* A formula's values at its nodes. A stride is zero along an axis that it does not depend on. */
typedef struct {
  Program program;
  double *values;
  int stride[2];
  double *added; /* to the formula's values, and laid out alike; or NULL */
} SampledFormula;

QS_INLINE double sampled_value(const SampledFormula *sampled, int i, int j) {
  return sampled->values ? sampled->values[i * sampled->stride[0] + j * sampled->stride[1]]
                         : sampled->program.constant;
}

/* A velocity component's forcing at the step's end, or a CELL_CENTRED source at its middle. */
typedef struct {
  SampledFormula formula;
  int component;
} Sampling;

QS_INLINE void sample_forcing(const Fields *f, const Sampling *a, int i, int j,
                              UNUSED bool irregular) {
  const double before = a->component == CELL_CENTRED ? 0.5 * f->integrator->dt[0] : 0;
  const int at = i * a->formula.stride[0] + j * a->formula.stride[1];
  const double value =
      evaluate(&a->formula.program, node_position(&f->mesh, a->component, 0, i, j),
               node_position(&f->mesh, a->component, 1, i, j), f->integrator->time - before);
  a->formula.values[at] = a->formula.added ? value + a->formula.added[at] : value;
}
