/* The points of a wall at which its stresses are taken, and the shear from samples beside them. */
#pragma once

#include "flow/diagnostics/sampling.h"

typedef struct {
  double s, at[2], length;      /* the last is that of the piece which the point stands for */
  double tangent[2], normal[2]; /* towards rising s, and into the fluid */
} WallPoint;

/* The fluid is sampled at these distances from the wall. */
enum { WITHIN, ON_WALL, CLOSE, NEAR, FAR, DEPTHS };

/* In cells. */
QS_INLINE double depth_of(int depth) {
  return depth == WITHIN ? -1e-3 : depth == FAR ? 2 : 0.5 * (depth - ON_WALL);
}

QS_INLINE bool bring_into_domain(const Mesh *mesh, double at[2]) {
  bool inside = true;
  for (int d = 0; d < 2; d++) {
    const Axis *axis = &mesh->axis[d];
    const double low = axis->face[0], high = axis->face[axis->cells];
    at[d] = into_period(axis, at[d]);
    inside = inside && at[d] >= low && at[d] <= high;
    at[d] = qs_min(qs_max(at[d], low), high);
  }
  return inside;
}

/* From a body's own axes to where it is. False if the fluid's side of it is outside the domain. */
QS_INLINE bool place_wall_point(const Mesh *mesh, const Pose *pose, WallPoint *point) {
  const WallPoint own = *point;
  double beside[2];
  for (int d = 0; d < 2; d++) {
    point->at[d] = placed(pose, own.at, d);
    point->tangent[d] = turned(pose, own.tangent, d);
    point->normal[d] = turned(pose, own.normal, d);
    beside[d] = point->at[d] + 1e-3 * mesh->smallest_width * point->normal[d];
  }
  bring_into_domain(mesh, point->at);
  return bring_into_domain(mesh, beside);
}

QS_INLINE double cell_depth(const Mesh *mesh, const WallPoint *point) {
  const Axis *x = &mesh->axis[0], *y = &mesh->axis[1];
  return hypot(point->normal[0] * x->width[cell_holding(x, point->at[0])],
               point->normal[1] * y->width[cell_holding(y, point->at[1])]);
}

QS_INLINE SamplePoint sample_beside(const Mesh *mesh, const WallPoint *point, int depth) {
  SamplePoint sample;
  for (int d = 0; d < 2; d++) {
    const double step = cell_depth(mesh, point) * point->normal[d];
    sample.at[d] = point->at[d] + depth_of(depth) * step;
    sample.side[d] = point->at[d] + depth_of(depth == ON_WALL ? (int)CLOSE : depth) * step;
  }
  bring_into_domain(mesh, sample.at);
  bring_into_domain(mesh, sample.side);
  return sample;
}

/* How a rigid body's velocity along its wall changes in the direction of the normal. */
QS_INLINE double rigid_turning(const Pose *pose, const WallPoint *point) {
  return pose->velocity[2] *
         (point->normal[0] * point->tangent[1] - point->normal[1] * point->tangent[0]);
}

/* The swirl at a depth, less that of a rigid turning with the wall. */
QS_INLINE double swirl_slip(const WallPoint *point, double h, int depth, double swirl,
                            double rate) {
  return swirl - rate * (point->at[1] + depth_of(depth) * h * point->normal[1]);
}

/* A side's twist over that half a cell away. Both carry the same torque. */
QS_INLINE double twist_gain(const WallPoint *point, double h) {
  const double ratio = point->at[1] > 0 ? 1 + 0.5 * h * point->normal[1] / point->at[1] : 1;
  return ratio * ratio;
}

/* For each cell of depth, from the differences to the wall's value: a parabola's if there is room,
 * and else a line's. */
QS_INLINE double wall_slope(const double differences[DEPTHS], bool roomy) {
  return roomy ? 2 * differences[NEAR] - 0.5 * differences[FAR]
               : differences[CLOSE] / depth_of(CLOSE);
}
