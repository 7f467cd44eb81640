/* The Poisson problem for a start from a given vorticity. */
#pragma once

#include "expr/program.h"
#include "flow/grid/lattice_rows.h"
#include "flow/grid/mesh.h"

/* The stream function at the cells' corners, zero on the sides that are not periodic. */
typedef struct {
  Mesh mesh;
  LatticeRows rows;
  Program vorticity;
  double mean; /* of the vorticity, where a doubly periodic domain cannot hold it */
} StreamProblem;

QS_INLINE void assemble_stream_function(const StreamProblem *a, int li, int lj, bool irregular) {
  const Axis *x = &a->mesh.axis[0], *y = &a->mesh.axis[1];
  const int i = li + !x->periodic, j = lj + !y->periodic;
  const double height = y->gap[j] * per_girth(&a->mesh, 1, j), west = height * x->per_width[i - 1];
  const double south = x->gap[i] * y->per_width[j - 1] * per_girth(&a->mesh, 0, j - 1),
               north = x->gap[i] * y->per_width[j] * per_girth(&a->mesh, 0, j);
  store_row(&a->rows, li, lj, irregular, west + height * x->per_width[i] + south + north, west,
            south);
  a->rows.rhs[lj * a->rows.nx + li] =
      (evaluate(&a->vorticity, x->face[i], y->face[j], 0) - a->mean) * x->gap[i] * y->gap[j];
}
