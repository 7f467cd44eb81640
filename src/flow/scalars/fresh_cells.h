/* Gives a value to the cells that a moving body uncovers. */
#pragma once

#include "flow/scalars/scalar.h"

QS_INLINE int closed_faces(const Mesh *mesh, int i, int j) {
  int closed = 0;
  for (int s = 0; s < 4; s++) {
    closed |= !is_face_open(mesh, i, j, s, true) << s;
  }
  return closed;
}

QS_INLINE void remember_closed_faces(const ScalarPass *a, int i, int j, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  if (is_boundary_cell(mesh, i, j, irregular)) {
    a->work.was_closed[place(mesh, i, j)] = (uint8_t)closed_faces(mesh, i, j);
  }
}

/* The faces that have just opened, if a body has uncovered the cell or a thin one has passed it
 * to its other side. */
QS_INLINE int fresh_faces(const ScalarPass *a, int i, int j) {
  const int before = a->work.was_closed[cell_place(&a->fields.mesh, i, j)];
  const int now = before != 0 ? closed_faces(&a->fields.mesh, i, j) : 0;
  return before == 15 || (now & ~before) != 0 ? before & ~now : 0;
}

/* Such a cell takes the mean of the older ones that it has been joined to, unless its value is a
 * solid's. */
QS_INLINE void fill_fresh_cell(const ScalarPass *a, int i, int j, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  const int fresh = is_boundary_cell(mesh, i, j, irregular) ? fresh_faces(a, i, j) : 0;
  if (fresh == 0 ||
      (a->scalar.materials && a->scalar.materials[place(mesh, i, j)].owner != NO_BODY)) {
    return;
  }
  double sum = 0, weight = 0;
  for (int s = 0; s < 4; s++) {
    const int step = 2 * face_end(s) - 1;
    const int ni = home_cell(&mesh->axis[0], i + (s & 1) * step),
              nj = home_cell(&mesh->axis[1], j + (1 - (s & 1)) * step);
    if (fresh >> s & 1 && fresh_faces(a, ni, nj) == 0) {
      const double share = open_share(face_round_cell(mesh, i, j, s));
      sum += share * a->from[place(mesh, ni, nj)];
      weight += share;
    }
  }
  double *own = &a->from[place(mesh, i, j)];
  *own = clamped(weight > 0 ? sum / weight : *own, a->scalar.state->low, a->scalar.state->high);
}
