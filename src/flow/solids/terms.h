/* A scalar's network of conductances, as the kernels see it. All is in units of the fluid's
 * capacity, and none of it changes during a run. */
#pragma once

#include "base/kernel.h"

/* The sum of weight (value - the value at the first place). */
enum { PATCH_CELLS = 9 };
typedef struct {
  int at[PATCH_CELLS];
  double weight[PATCH_CELLS];
} Combination;

QS_INLINE double combine(const Combination *combination, const double *values) {
  double sum = 0;
  for (int k = 1; k < PATCH_CELLS; k++) {
    sum += combination->weight[k] * (values[combination->at[k]] - values[combination->at[0]]);
  }
  return sum;
}

/* What a cell gets from a side, from a body that does not conduct, or from a source. */
typedef struct {
  int i, j;
  int face, body; /* the side's face, or the body; the other is -1 */
  bool is_source; /* of the body, or of the fluid; its area is then a volume */
  double at[2], area;
  double resistance;  /* of a unit area, from the cell's centre */
  double solid_share; /* of its flux, that goes into solids */
} HeatContact;

/* The flux along an axis that a face's conductance misses at an oblique wall. */
typedef struct {
  int axis, at;
  Combination parts[2];
} ObliqueFace;

/* A cell whose centre lies in a poorer conductor than its owner. */
typedef struct {
  int i, j;
  Combination excess; /* of the value there over the owner's */
} CoveredCentre;

/* A cell in which a solid meets the fluid. */
typedef struct {
  int i, j, body;
  double storage;         /* of its solids */
  double solid_shares[4]; /* of the flux through each face, anticlockwise from the bottom */
} WettedCell;

/* By body, or NO_BODY for the fluid. */
typedef struct {
  int16_t owner, at_centre;
} CellMaterials;

/* The first arrays are padded. */
typedef struct {
  double *conductances[2]; /* to the cell before, on each axis */
  float *stiffness;   /* of a cell that is not plain fluid: its conductances over its storage */
  int *first_contact; /* the next place has the next cell's, also at the end of a row */
  /* With these for its porosity and its solid share, a mesh has each cell's true storage. */
  double *porosity;
  float *empty;
  CellMaterials *materials;

  HeatContact *contacts;
  ObliqueFace *oblique;
  CoveredCentre *covered;
  WettedCell *wetted;
  double max_stiffness; /* the fluid's too */
  int contact_count, oblique_count, covered_count, wetted_count;
} Network;
