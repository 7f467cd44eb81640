/* Pressure, shear and scalars along the wetted parts of a wall or a body. */
#pragma once

#include "flow/diagnostics/diagnostics.h"
#include "flow/diagnostics/wall_shear.h"

typedef struct {
  WallPoint wall;
  int index;              /* among its side's faces, or its outline's points */
  double pressure, shear; /* the latter is the fluid's stress towards rising s */
  int condition;          /* its part's or body's place among a scalar's conditions */
  const double *scalars;  /* each one's value, and its flux into the fluid */
} SurfacePoint;

typedef struct {
  Arena arena;
  int count;
  SurfacePoint *points;
} Surface;

WallPoint side_point(const Mesh *mesh, int side, int k);

/* About a cell apart, in the body's own axes. */
WallPoint *outline_points(Arena *arena, const Domain *domain, int body, int *count);

/* The walls among these parts of one side, face by face. */
Surface wall_surface(Diagnostics *diagnostics, const Part *first, const Part *end);

/* Points about a cell apart, with the shape's inside on the left. */
Surface body_surface(Diagnostics *diagnostics, int body);
