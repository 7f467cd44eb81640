/* The exact derivative of an expression by one of the case's parameters, on the host. */
#pragma once

#include "expr/compiler.h"
#include "expr/dual.h"

typedef struct {
  Arena *arena;
  const Scope *scope;
  const double *slopes; /* of each parameter; NULL for no derivative */
} Variation;

typedef struct {
  Program program;
  const double *slopes;
} Differentiable;

Differentiable vary(const Variation *variation, const Formula *formula);

/* A jump, as of a comparison or a map, has no slope. */
Dual differentiate(const Differentiable *expression, double x, double y, double t);

static inline Dual vary_number(const Variation *variation, const Formula *formula) {
  const Differentiable expression = vary(variation, formula);
  return differentiate(&expression, 0, 0, 0);
}

/* Whether the text is an expression that names a parameter which varies. */
bool is_varied(const Variation *variation, const char *text);
