/* The materials in each cell, as one scalar sees them: the fluid, the solids that conduct it, and
 * the other fixed bodies, which only give it a condition.
 *
 * A cell has one value. It is that of its best conductor, its `owner`, extended to the centre. So
 * a fin conducts along its true thickness, and no weak link lies in the way of a strong flux. */
#pragma once

#include "flow/bodies/bodies.h"
#include "flow/solids/sections.h"

typedef struct Portion {
  int material;
  double volume, centroid[2];
  struct Portion *next;
} Portion;

/* A straight piece of wall. Its normal points from the first material to the second. */
typedef struct WallPiece {
  int materials[2];
  double length, offset[2], normal[2]; /* the offset is that of its middle from the centre */
  struct WallPiece *next;
} WallPiece;

typedef struct {
  int index[2];
  int owner, at_centre;
  bool live;     /* it holds some of the scalar */
  bool split[2]; /* a layer of a poorer conductor lies across this axis */
  Portion *portions;
  WallPiece *walls; /* within it or on its faces */
} Cell;

typedef struct {
  Arena arena;
  const Domain *domain;
  const Mesh *mesh;
  const Scalar *scalar;
  Error *error;
  bool *meets_solid; /* that of the Bodies */
  Outlines outlines;
  const float *closed; /* each cell's share, to the flow; padded, as are the next two */
  int *fillings;       /* the material at each centre */
  Cell **mixed;        /* NULL for a cell that no wall touches */
} Materials;

/* The bodies must have cut the grid. Do not move it afterwards. */
void find_materials(Materials *materials, const Domain *domain, const Bodies *bodies,
                    const Scalar *scalar, Error *error);

/* Indices go on through a periodic boundary. Beyond any other side, a cell is not live. The cell of
 * a single material has no portions. */
Cell cell_at(const Materials *materials, int i, int j);

static inline bool is_solid(const Materials *materials, int material) {
  return material != FLUID && conducts_in(materials->scalar, material);
}

static inline bool conducts(const Materials *materials, int material) {
  return material == FLUID || is_solid(materials, material);
}

bool has_given_value(const Materials *materials, int material);
bool holds_solid(const Materials *materials, const Cell *cell);

/* Zero where it does not conduct. A bad value is reported. */
double conductivity_at(const Materials *materials, int material, const double at[2]);

/* Of a material within a cell, or the cell's centre if there is none. */
void centroid_of(const Materials *materials, const Cell *cell, int material, double at[2]);
double conductivity_in(const Materials *materials, const Cell *cell, int material);
