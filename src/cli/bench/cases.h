/* The cases that bench and tune time, by names such as cavity-1024, or from a file. */
#pragma once

#include "flow/flow.h"

typedef struct {
  const char *prefix, *text; /* or NULL */
  QsPreconditioner preconditioner;
  bool solve_only; /* one pressure solve is timed, not steps */
  bool cusparse;
  double
      from; /* if not zero, its case is in configs/bench, and is timed from this time or step on */
  bool crowded; /* a thousand small cylinders are added */
  int discs;    /* and so many free ones */
} BenchKind;

typedef struct {
  const BenchKind *kind;
  Case spec;
  Flow flow;
} BenchCase;

const BenchKind *find_bench_kind(const char *name, int *side, Error *error);

/* Close the case whether or not this succeeds, and do not move it. */
bool open_bench_case(BenchCase *subject, QsBackend *backend, const char *name, Error *error);
void close_bench_case(BenchCase *subject);

/* Uniform between -0.5 and 0.5, and always the same. */
double *random_vector(QsPool *pool, size_t count);
