/* A Gaussian random field on the cells, whose covariance is deviation^2 exp(-(distance /
 * length)^2). That is a product of one along x and one along y, so with their Cholesky factors the
 * field is deviation Ly Z Lx', and |Z|^2 is its squared Mahalanobis distance. */
#pragma once

#include "flow/grid/domain.h"

typedef struct {
  int cells[2], rank[2];
  double *factor[2]; /* by columns */
  double *work;
  double deviation;
} Prior;

Prior prior_create(Arena *arena, const Mesh *mesh, double deviation, double length);

static inline int prior_unknowns(const Prior *prior) {
  return prior->rank[0] * prior->rank[1];
}

/* From Z to the field, by rows; and from a gradient by the field to that by Z. */
void prior_field(const Prior *prior, const double *unknowns, double *field);
void prior_gradient(const Prior *prior, const double *by_field, double *by_unknowns);
