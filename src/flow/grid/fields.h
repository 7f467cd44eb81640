/* The unknowns of the flow on their grid. The pressure is per unit density. */
#pragma once

#include "flow/grid/apertures.h"
#include "flow/time/integrator.h"

typedef struct {
  Mesh mesh;
  Integrator *integrator;
  double *velocity[3]; /* three padded time levels each; the swirl is NULL, or lies as v does */
  double *pressure;
} Fields;

QS_INLINE double *velocity_at(const Fields *f, int c, int age) {
  return f->velocity[c] + f->integrator->level[age];
}

QS_INLINE double newest_velocity(const Fields *f, int c, int i, int j) {
  return velocity_at(f, c, 0)[place(&f->mesh, i, j)];
}

/* The newest velocity of a face's open part; beyond a side, that on the side. */
QS_INLINE double open_velocity(const Fields *f, int c, int i, int j, bool irregular) {
  const CutNode *node = cut_node(&f->mesh, c, i, j, irregular);
  if (!node || node->open == 0 || f->mesh.axis[1 - c].width[c == 0 ? j : i] == 0) {
    return newest_velocity(f, c, i, j);
  }
  return (newest_velocity(f, c, node->i, node->j) - node->solid_flow) / node->open;
}

QS_INLINE double net_outflow(const Fields *f, int i, int j, bool irregular) {
  const Mesh *mesh = &f->mesh;
  return (newest_velocity(f, 0, i + 1, j) - newest_velocity(f, 0, i, j)) *
             (mesh->axis[1].width[j] * girth(mesh, 0, j)) +
         (newest_velocity(f, 1, i, j + 1) * girth(mesh, 1, j + 1) -
          newest_velocity(f, 1, i, j) * girth(mesh, 1, j)) *
             mesh->axis[0].width[i] -
         wall_source(&f->mesh, i, j, irregular);
}
