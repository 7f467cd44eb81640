/* The faces and the nodes along the four sides of the domain. */
#pragma once

#include "expr/program.h"
#include "flow/grid/mesh.h"

/* Place k along a side. Each side has one more place than faces, for its last node. */
typedef struct {
  int side, k;
} BoundaryFace;

QS_INLINE int boundary_face_count(const Mesh *mesh) {
  return 2 * (mesh->axis[0].cells + mesh->axis[1].cells + 2);
}

QS_INLINE const Axis *axis_along(const Mesh *mesh, int side) {
  return &mesh->axis[1 - side / 2];
}

QS_INLINE BoundaryFace boundary_face(const Mesh *mesh, int index) {
  BoundaryFace face = {LEFT, index};
  while (face.k > axis_along(mesh, face.side)->cells) {
    face.k -= axis_along(mesh, face.side++)->cells + 1;
  }
  return face;
}

QS_INLINE int boundary_face_index(const Mesh *mesh, BoundaryFace face) {
  const int upright = mesh->axis[1].cells + 1, level = mesh->axis[0].cells + 1;
  return face.k +
         (face.side < BOTTOM ? face.side * upright : 2 * upright + (face.side & 1) * level);
}

QS_INLINE bool is_face(const Mesh *mesh, BoundaryFace face) {
  return face.k < axis_along(mesh, face.side)->cells;
}

QS_INLINE double side_area(const Mesh *mesh, BoundaryFace face) {
  const int row = face.side < BOTTOM ? face.k : face.side & 1 ? mesh->axis[1].cells : 0;
  return axis_along(mesh, face.side)->width[face.k] * girth(mesh, face.side / 2, row);
}

/* 1 where a positive velocity enters the domain, -1 where it leaves. */
QS_INLINE int inward(int side) {
  return side & 1 ? -1 : 1;
}

QS_INLINE double on_side(const Mesh *mesh, const Program *program, int side, double s, double t) {
  const Axis *normal = &mesh->axis[side / 2];
  const double at = normal->face[side & 1 ? normal->cells : 0];
  return side < BOTTOM ? evaluate(program, at, s, t) : evaluate(program, s, at, t);
}

/* The cells that a side's ghost is made from: nearest first, and then the next. */
typedef struct {
  int ghost, nearest, next;
  double reach; /* of a linear extrapolation to the side */
} Inside;

QS_INLINE Inside inside_of(const Axis *axis, int end) {
  const int n = axis->cells, last = end ? n - 1 : 0;
  Inside inside = {end ? n : -1, last, end ? n - 2 : 1,
                   0.5 * axis->width[last] * axis->per_gap[end ? n - 1 : 1]};
  if (axis->periodic) {
    inside.nearest = n - 1 - last;
    inside.reach = 0;
  }
  return inside;
}

/* Whether the face below (end 0) or above (end 1) a node lies on a side of the domain. */
QS_INLINE bool touches_side(const Mesh *mesh, int c, Node n, int end, bool irregular) {
  const Axis *across = &mesh->axis[1 - c];
  return irregular && !across->periodic && n.across == (end ? across->cells - 1 : 0);
}

QS_INLINE bool is_stress_free(const Mesh *mesh, int c, Node n, int end, bool irregular) {
  return touches_side(mesh, c, n, end, irregular) &&
         !mesh->sides[2 * (1 - c) + end].dirichlet[n.along];
}
