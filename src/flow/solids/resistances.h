/* Two-point conductances through several materials: in parallel across a face, and in series from
 * there to the centres (Patankar, 1980). They are exact for layers that lie along the grid. */
#pragma once

#include "flow/solids/materials.h"

/* A cut across a cell, through which heat passes. It lies in the plane; see grid/mesh.h. */
typedef struct {
  double area;        /* that conducts */
  double conduction;  /* the integral of the conductivity over it */
  double solid_share; /* of that */
  double conductance, girth;
} Passage;

/* Through the face between a cell and the one before it on axis d. Zero if a body of given value
 * lies between their centres. */
Passage passage_before(const Materials *materials, int i, int j, int d);

/* What a cell finds on its way to the next centre, or to a side. */
typedef struct {
  bool found;
  int body; /* of given value; or NO_BODY for the side */
  double at[2];
  Passage passage;
} Obstacle;

Obstacle obstacle_towards(const Materials *materials, const Cell *cell, int d, int sign);
