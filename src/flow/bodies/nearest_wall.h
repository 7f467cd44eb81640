/* The point of a body's wall that is nearest to another. No edge is longer than the model says, so
 * from a far vertex a search can skip as many edges as it would take to come back. */
#pragma once

#include "flow/bodies/embedded_boundary.h"

/* The first edge from k on that may pass within a radius of a point. */
QS_INLINE int next_edge_near(const WallVertex *vertices, const BodyModel *model, int k,
                             const double point[2], double radius) {
  while (k < model->end_vertex) {
    const WallVertex *v = &vertices[k];
    const double x = v->at[0] - point[0], y = v->at[1] - point[1];
    const double skip = (sqrt(x * x + y * y) - radius) / model->longest_edge;
    if (skip < 1 && !v->buried) {
      break;
    }
    k += (int)qs_min(qs_max(skip, 1), v->loop_end - k);
  }
  return k;
}

typedef struct {
  int edge;         /* or -1 if there is none within the radius */
  double share;     /* of the way along it */
  double distance;  /* negative on the outline's inside */
  double normal[2]; /* the way that the distance grows */
} Foot;

/* Of two edges that end at the nearest vertex, the one that faces the point gives the sign. `least`
 * is the square of the foot's distance. */
QS_INLINE void try_edge(const WallVertex *vertices, int k, const double point[2], Foot *foot,
                        double *least) {
  const double *from = vertices[k].at, *to = vertices[vertices[k].next].at;
  const double tx = to[0] - from[0], ty = to[1] - from[1], x = point[0] - from[0],
               y = point[1] - from[1], length = sqrt(tx * tx + ty * ty) + 1e-300;
  const double along = (x * tx + y * ty) / length, out = (x * ty - y * tx) / length;
  const double beyond = along - qs_min(qs_max(along, 0), length);
  const double squared = out * out + (1 + 1e-7) * beyond * beyond;
  if (squared < *least) {
    *least = squared;
    const double radius = sqrt(squared), distance = out < 0 ? -radius : radius;
    const double a = radius > 0 ? out / distance : 1, b = radius > 0 ? beyond / distance : 0;
    *foot = (Foot){k,
                   (along - beyond) / length,
                   distance,
                   {(a * ty + b * tx) / length, (b * ty - a * tx) / length}};
  }
}

QS_INLINE Foot nearest_foot(const WallVertex *vertices, const BodyModel *model,
                            const double point[2], double radius) {
  Foot foot = {-1, 0, radius, {0, 0}};
  double least = radius * radius;
  for (int k = next_edge_near(vertices, model, model->first_vertex, point, radius);
       k < model->end_vertex;
       k = next_edge_near(vertices, model, k + 1, point, fabs(foot.distance))) {
    try_edge(vertices, k, point, &foot, &least);
  }
  return foot;
}

QS_INLINE double squared_distance(const WallVertex *v, const double point[2]) {
  const double x = v->at[0] - point[0], y = v->at[1] - point[1];
  return x * x + y * y;
}

/* Walks along the wall from a vertex while that brings it nearer. It finds no edge where the wall
 * is buried. */
QS_INLINE Foot descend_to_foot(const WallVertex *vertices, int k, const double point[2],
                               double radius) {
  const bool forward = squared_distance(&vertices[vertices[k].next], point) <
                       squared_distance(&vertices[vertices[k].previous], point);
  for (double nearest = squared_distance(&vertices[k], point);;) {
    const int other = forward ? vertices[k].next : vertices[k].previous;
    const double squared = squared_distance(&vertices[other], point);
    if (!(squared < nearest)) {
      break;
    }
    nearest = squared;
    k = other;
  }
  Foot foot = {-1, 0, radius, {0, 0}};
  double least = radius * radius;
  for (int end = 0; end < 2 && !vertices[k].buried && !vertices[vertices[k].previous].buried;
       end++) {
    try_edge(vertices, end ? k : vertices[k].previous, point, &foot, &least);
  }
  return foot;
}

/* A point in a body's own axes, by way of one of the nine periodic images round the nearest. False
 * if there is no such image. */
QS_INLINE bool point_in_image(const Mesh *mesh, const Pose *pose, int image, const double at[2],
                              double point[2]) {
  const int shift[2] = {image % 3 - 1, image / 3 - 1};
  if ((shift[0] && !mesh->axis[0].periodic) || (shift[1] && !mesh->axis[1].periodic)) {
    return false;
  }
  double arm[2];
  for (int d = 0; d < 2; d++) {
    arm[d] = lever_arm(mesh, pose, d, at[d]) + shift[d] * axis_span(&mesh->axis[d]);
  }
  point[0] = turned_back(pose, arm, 0);
  point[1] = turned_back(pose, arm, 1);
  return true;
}

/* Over all the images. `point` becomes the point in the axes of the nearest. */
SHARED_CALL Foot find_foot(const Mesh *mesh, const EmbeddedBoundary *bodies, int body,
                           const double at[2], double radius, double point[2]) {
  const BodyModel *model = &bodies->models[body];
  Foot best = {-1, 0, radius, {0, 0}};
  for (int image = 0; image < 9; image++) {
    double p[2];
    if (point_in_image(mesh, &bodies->poses[body], image, at, p) &&
        (model->deforms || sqrt(p[0] * p[0] + p[1] * p[1]) < model->wall_reach + radius)) {
      const Foot foot = nearest_foot(bodies->vertices, model, p, fabs(best.distance));
      if (foot.edge >= 0) {
        best = foot;
        point[0] = p[0];
        point[1] = p[1];
      }
    }
  }
  return best;
}

enum { NO_HINT = -1, NEAREST_IMAGE = 4 };

/* At any distance. The hint is an edge nearby, which spares the search if it is this body's. */
QS_INLINE Foot foot_from_hint(const Mesh *mesh, const EmbeddedBoundary *bodies, int body,
                              const double at[2], int hint, double point[2]) {
  double radius = 4 * bodies->models[body].cell;
  Foot foot = {-1, 0, 0, {0, 0}};
  if (hint != NO_HINT && bodies->vertices[hint].body == body) {
    point_in_image(mesh, &bodies->poses[body], NEAREST_IMAGE, at, point);
    foot = descend_to_foot(bodies->vertices, hint, point, radius);
  }
  for (int tries = 0; foot.edge < 0 && tries < 12; tries++) {
    foot = find_foot(mesh, bodies, body, at, radius, point);
    radius *= 4;
  }
  return foot;
}
