/* The published benchmarks: their cases, reference values, tolerances and sources. `validate` runs
 * them, and the regression tests run `validate`. */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <math.h>

enum { MAX_BENCHMARK_FIGURES = 3, MAX_BENCHMARK_OVERRIDES = 6 };

/* What a finished run gives to measure. */
typedef struct {
  Arena arena;
  const char *folder;
  json_t *summary;
} RunResults;

typedef struct {
  const char *quantity;
  /* Not a number if the run does not show it. */
  double (*measure)(RunResults *results, const char *subject, int which);
  const char *subject;
  int which;
  double low, high; /* the published value, or the range of those */
  double tolerance; /* a share of the reference, or an amount where that is zero */
  const char *source;
} Figure;

typedef struct {
  const char *name, *config;
  const char *overrides[MAX_BENCHMARK_OVERRIDES];
  bool slow;             /* it takes a minute or more on a CPU */
  bool match;            /* it is for `rsbflow match` */
  bool steady;           /* it must end in a steady state */
  const char *inputs[2]; /* the files of configs/reference that it reads */
  Figure figures[MAX_BENCHMARK_FIGURES];
} Benchmark;

extern const Benchmark benchmarks[];
extern const int benchmark_count;
