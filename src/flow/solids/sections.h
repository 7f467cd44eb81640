/* What lies along any line parallel to an axis, found on the host from the fixed bodies' outlines.
 * A material is a body's number, or FLUID. */
#pragma once

#include "flow/bodies/embedded_boundary.h"
#include "flow/grid/domain.h"

enum { FLUID = NO_BODY };

typedef struct {
  const Mesh *mesh;
  EmbeddedBoundary bodies;
  Segment *edges;            /* as placed, with their periodic images */
  int *first[2], *listed[2]; /* the edges that reach into each row of cells along an axis */
  double nudge;              /* far less than a cell, and far more than rounding */
} Outlines;

typedef struct {
  double from, to;
  double normal[2]; /* of the wall at `from`, into this stretch */
  int material;
} Stretch;

typedef struct {
  int count;
  Stretch *stretches;
} Section;

Outlines place_outlines(Arena *arena, const Domain *domain, const EmbeddedBoundary *bodies);

/* Along axis d, at this position on the other one. It has at least one stretch. */
Section section_of(Arena *arena, const Outlines *outlines, int d, double at, double from,
                   double to);

/* Positions, in rising order, that cut a row of cells along axis d into slabs. In a slab each wall
 * is straight and keeps to one cell, so the midpoint rule gives areas and lengths exactly. */
int slab_ends(Arena *arena, const Outlines *outlines, int d, int row, double **ends);
