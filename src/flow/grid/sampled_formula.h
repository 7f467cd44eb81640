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

QS_INLINE double sampling_time(const Fields *f, const Sampling *a) {
  return f->integrator->time - (a->component == CELL_CENTRED ? 0.5 * f->integrator->dt[0] : 0);
}

QS_INLINE void store_sample(const SampledFormula *formula, int i, int j, double value) {
  const int at = i * formula->stride[0] + j * formula->stride[1];
  formula->values[at] = formula->added ? value + formula->added[at] : value;
}

QS_INLINE void sample_forcing(const Fields *f, const Sampling *a, int i, int j,
                              UNUSED bool irregular) {
  store_sample(&a->formula, i, j,
               evaluate(&a->formula.program, node_position(&f->mesh, a->component, 0, i, j),
                        node_position(&f->mesh, a->component, 1, i, j), sampling_time(f, a)));
}
