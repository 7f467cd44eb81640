#include "reservoir/prior.h"

#include <string.h>

#define VARIANCE_LEFT_OUT 1e-10

/* A smooth covariance has a low rank, which pivoting finds (Harbrecht, Peters and Schneider 2012,
 * Appl. Numer. Math. 62, 428). Returns that rank. */
static int factorise(Arena *arena, const Axis *axis, double length, double **factor) {
  const size_t n = (size_t)axis->cells;
  double *explained = arena_array(arena, n, sizeof *explained);
  size_t rank = 0, capacity = 0, pivot = 0;
  while (1 - explained[pivot] > VARIANCE_LEFT_OUT) {
    *factor = arena_grow(arena, *factor, rank, &capacity, n * sizeof(double));
    double *column = *factor + rank * n;
    const double scale = 1 / sqrt(1 - explained[pivot]);
    for (size_t i = 0; i < n; i++) {
      column[i] = exp(-pow((axis->centre[i] - axis->centre[pivot]) / length, 2));
    }
    for (const double *earlier = *factor; earlier < column; earlier += n) {
      for (size_t i = 0; i < n; i++) {
        column[i] -= earlier[i] * earlier[pivot];
      }
    }
    pivot = 0;
    for (size_t i = 0; i < n; i++) {
      column[i] *= scale;
      explained[i] += column[i] * column[i];
      pivot = explained[i] < explained[pivot] ? i : pivot;
    }
    rank++;
  }
  return (int)rank;
}

Prior prior_create(Arena *arena, const Mesh *mesh, double deviation, double length) {
  Prior prior = {.deviation = deviation};
  for (int d = 0; d < 2; d++) {
    prior.cells[d] = mesh->axis[d].cells;
    prior.rank[d] = factorise(arena, &mesh->axis[d], length, &prior.factor[d]);
  }
  prior.work = arena_array(arena, (size_t)prior.cells[0], sizeof(double));
  return prior;
}

static void add_multiple(double *to, double factor, const double *from, size_t count) {
  for (size_t k = 0; k < count; k++) {
    to[k] += factor * from[k];
  }
}

void prior_field(const Prior *prior, const double *unknowns, double *field) {
  const size_t nx = (size_t)prior->cells[0], ny = (size_t)prior->cells[1];
  memset(field, 0, nx * ny * sizeof *field);
  for (size_t b = 0; b < (size_t)prior->rank[1]; b++) {
    memset(prior->work, 0, nx * sizeof(double));
    for (size_t a = 0; a < (size_t)prior->rank[0]; a++) {
      add_multiple(prior->work, *unknowns++, prior->factor[0] + a * nx, nx);
    }
    for (size_t j = 0; j < ny; j++) {
      add_multiple(field + j * nx, prior->deviation * prior->factor[1][b * ny + j], prior->work,
                   nx);
    }
  }
}

void prior_gradient(const Prior *prior, const double *by_field, double *by_unknowns) {
  const size_t nx = (size_t)prior->cells[0], ny = (size_t)prior->cells[1];
  for (size_t b = 0; b < (size_t)prior->rank[1]; b++) {
    memset(prior->work, 0, nx * sizeof(double));
    for (size_t j = 0; j < ny; j++) {
      add_multiple(prior->work, prior->deviation * prior->factor[1][b * ny + j], by_field + j * nx,
                   nx);
    }
    for (size_t a = 0; a < (size_t)prior->rank[0]; a++) {
      double sum = 0;
      for (size_t i = 0; i < nx; i++) {
        sum += prior->work[i] * prior->factor[0][a * nx + i];
      }
      *by_unknowns++ = sum;
    }
  }
}
