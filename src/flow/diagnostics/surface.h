/* Pressure, shear and scalars along the wetted parts of a wall or a body. */
#pragma once

#include "flow/diagnostics/diagnostics.h"

typedef struct {
  double s, at[2];
  double length;                /* of the wall that it stands for */
  double tangent[2], normal[2]; /* towards rising s, and into the fluid */
  double pressure, shear;       /* the latter is the fluid's stress towards rising s */
  int condition;                /* its part's or body's place among a scalar's conditions */
  const double *scalars;        /* each one's value, and its flux into the fluid */
} SurfacePoint;

typedef struct {
  Arena arena;
  int count;
  SurfacePoint *points;
} Surface;

/* The walls among these parts of one side, face by face. */
Surface wall_surface(Diagnostics *diagnostics, const Part *first, const Part *end);

/* Points about a cell apart, with the shape's inside on the left. */
Surface body_surface(Diagnostics *diagnostics, int body);
