/* How a body's wall moves: rigidly, as it deforms, and by its surface velocity. Off the wall, the
 * deformation goes on by its formula, and the surface velocity is that of the nearest point. */
#pragma once

#include "flow/bodies/nearest_wall.h"

/* The most that a deformation may stretch an edge. */
#define MAX_STRETCH 3

QS_INLINE double deformed(const BodyModel *model, const double rest[2], int d, double t) {
  return rest[d] +
         evaluate(&model->deform[d], model->centre[0] + rest[0], model->centre[1] + rest[1], t);
}

QS_INLINE Rates deformation_rates(const BodyModel *model, const double rest[2], int d, double t,
                                  double h) {
  return rates_of(&model->deform[d], model->centre[0] + rest[0], model->centre[1] + rest[1], t, h);
}

typedef struct {
  double blowing[2], sliding[2], flow;
  double acceleration[2];
} SurfaceVelocity;

/* The mean over the halves of a vertex's two edges, so that a jet's flow does not depend on where
 * the vertices fall. The acceleration is over a time h, with the wall held where it is. */
SHARED_CALL SurfaceVelocity surface_velocity(const Mesh *mesh, const BodyModel *model,
                                             const Pose *pose, const WallVertex *vertices, int k,
                                             double t, double h) {
  enum { SAMPLES = 4 };
  SurfaceVelocity mean = {{0, 0}, {0, 0}, 0, {0, 0}};
  double total = 1e-300;
  for (int way = -1; way <= 1; way += 2) {
    const WallVertex *other = &vertices[way > 0 ? vertices[k].next : vertices[k].previous];
    double own[2], edge[2], speeds[2] = {0, 0}, rates[2] = {0, 0};
    for (int d = 0; d < 2; d++) {
      own[d] = deformed(model, vertices[k].rest_at, d, t);
      edge[d] = way * (deformed(model, other->rest_at, d, t) - own[d]);
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
      const double share = way * (sample + 0.5) / (2 * SAMPLES);
      const double point[2] = {own[0] + share * edge[0], own[1] + share * edge[1]};
      const double x = into_period(&mesh->axis[0], placed(pose, point, 0)),
                   y = into_period(&mesh->axis[1], placed(pose, point, 1));
      for (int part = 0; part < 2; part++) {
        const double weight = (part == 0 && model->invert ? -1.0 : 1.0) / SAMPLES,
                     now = evaluate(&model->surface[part], x, y, t);
        speeds[part] += weight * now;
        rates[part] += weight * (evaluate(&model->surface[part], x, y, t + h) - now) / h;
      }
    }
    const bool buried = (way > 0 ? &vertices[k] : other)->buried;
    total += hypot(edge[0], edge[1]);
    mean.flow += buried ? 0 : (model->invert ? -0.5 : 0.5) * speeds[0] * hypot(edge[0], edge[1]);
    for (int d = 0; d < 2; d++) {
      const double normal = d == 0 ? edge[1] : -edge[0];
      mean.acceleration[d] += rates[0] * normal + rates[1] * edge[d];
      mean.blowing[d] += speeds[0] * normal;
      mean.sliding[d] += speeds[1] * edge[d];
    }
  }
  for (int d = 0; d < 2; d++) {
    mean.blowing[d] /= total;
    mean.sliding[d] /= total;
    mean.acceleration[d] /= total;
  }
  return mean;
}

/* Returns the flow that it blows. */
QS_INLINE double move_vertex(const Mesh *mesh, const StepControl *control,
                             const EmbeddedBoundary *bodies, int k) {
  Integrator *integrator = control->integrator;
  WallVertex *v = &bodies->vertices[k];
  const BodyModel *model = &bodies->models[v->body];
  if (is_rigid(model)) {
    return 0;
  }
  const Pose *pose = &bodies->poses[v->body];
  const double t = integrator->time, h = rate_interval(control->idle_dt, integrator->dt[0]);
  const SurfaceVelocity now = surface_velocity(mesh, model, pose, bodies->vertices, k, t, h);
  double edge[2], total = 0;
  for (int d = 0; d < 2; d++) {
    v->at[d] = deformed(model, v->rest_at, d, t);
    v->core[d] = deformed(model, v->rest_core, d, t);
    v->deforming[d] = deformation_rates(model, v->rest_at, d, t, h).first;
    v->blowing[d] = now.blowing[d];
    v->sliding[d] = now.sliding[d];
    v->acceleration[d] = steps_taken(integrator) > 0 ? now.acceleration[d] : 0;
    edge[d] = deformed(model, bodies->vertices[v->next].rest_at, d, t) - v->at[d];
    total += v->core[d] + edge[d] + now.acceleration[d];
  }
  if (!isfinite(total)) {
    note_failure(integrator, DRIVER_NOT_FINITE);
  } else if (model->deforms && hypot(edge[0], edge[1]) > model->longest_edge) {
    note_failure(integrator, WALL_TORN);
  }
  return now.flow;
}

QS_INLINE void move_vertex_done(UNUSED const Mesh *mesh, UNUSED const StepControl *control,
                                const EmbeddedBoundary *bodies, double flow) {
  bodies->tally->blown = flow;
}

QS_INLINE void deform_segment(const EmbeddedBoundary *bodies, int k) {
  const Segment *rest = &bodies->rest_segments[k];
  const BodyModel *model = &bodies->models[rest->body];
  for (int d = 0; model->deforms && d < 2; d++) {
    bodies->segments[k].from[d] = deformed(model, rest->from, d, bodies->integrator->time);
    bodies->segments[k].to[d] = deformed(model, rest->to, d, bodies->integrator->time);
  }
}

typedef struct {
  double velocity[2], acceleration[2];
  double carrier[2]; /* the velocity without the surface's own */
  double passing[2]; /* the velocity without what is known to run along the wall */
} WallMotion;

/* Moves `rest` to the point that the deformation takes to `point`, by Newton's method. False if the
 * formula has no such point nearby. */
QS_INLINE bool undo_deformation(const BodyModel *model, const double point[2], double t,
                                double rest[2]) {
  const double step = 1e-3 * model->cell;
  for (int tries = 0; tries < 6; tries++) {
    const double beside[2][2] = {{rest[0] + step, rest[1]}, {rest[0], rest[1] + step}};
    const double at[2] = {deformed(model, rest, 0, t), deformed(model, rest, 1, t)};
    const double miss[2] = {point[0] - at[0], point[1] - at[1]};
    if (fabs(miss[0]) + fabs(miss[1]) < 1e-3 * step) {
      return true;
    }
    double slope[2][2];
    for (int k = 0; k < 4; k++) {
      slope[k / 2][k % 2] = (deformed(model, beside[k % 2], k / 2, t) - at[k / 2]) / step;
    }
    const double determinant = slope[0][0] * slope[1][1] - slope[0][1] * slope[1][0];
    rest[0] += (slope[1][1] * miss[0] - slope[0][1] * miss[1]) / determinant;
    rest[1] += (slope[0][0] * miss[1] - slope[1][0] * miss[0]) / determinant;
  }
  return false;
}

/* `foot` is the nearest point of the wall before it deforms. It serves where the formula does not.
 */
QS_INLINE void add_deformation(const EmbeddedBoundary *bodies, int body, const double point[2],
                               const double foot[2], WallMotion *motion) {
  const BodyModel *model = &bodies->models[body];
  const Pose *pose = &bodies->poses[body];
  const double t = bodies->integrator->time,
               h = rate_interval(bodies->idle_dt, bodies->integrator->dt[0]);
  double rest[2] = {foot[0], foot[1]}, velocity[2], acceleration[2];
  const bool found = undo_deformation(model, point, t, rest);
  for (int d = 0; d < 2; d++) {
    const Rates rates = deformation_rates(model, found ? rest : foot, d, t, h);
    velocity[d] = rates.first;
    acceleration[d] = rates.second;
  }
  for (int d = 0; d < 2; d++) {
    const double own = turned(pose, velocity, d);
    motion->carrier[d] += own;
    motion->passing[d] += own;
    motion->velocity[d] += own;
    motion->acceleration[d] +=
        steps_taken(bodies->integrator) > 0 ? turned(pose, acceleration, d) : 0;
    motion->acceleration[1 - d] += (d == 0 ? 2 : -2) * pose->velocity[2] * own;
  }
}

SHARED_CALL void add_own_motion(const Mesh *mesh, const EmbeddedBoundary *bodies, int body,
                                const double at[2], WallMotion *motion) {
  const Pose *pose = &bodies->poses[body];
  double point[2] = {0, 0}, rest[2] = {0, 0}, radius = bodies->models[body].cell;
  Foot foot = {-1, 0, 0, {0, 0}};
  for (int tries = 0; foot.edge < 0 && tries < 12; tries++) {
    radius *= 4;
    foot = find_foot(mesh, bodies, body, at, radius, point);
  }
  if (foot.edge < 0) {
    return;
  }
  for (int end = 0; end < 2; end++) {
    const WallVertex *v = &bodies->vertices[end ? bodies->vertices[foot.edge].next : foot.edge];
    const double share = end ? foot.share : 1 - foot.share;
    for (int d = 0; d < 2; d++) {
      const double blowing = share * turned(pose, v->blowing, d);
      motion->passing[d] += blowing;
      motion->velocity[d] += blowing + share * turned(pose, v->sliding, d);
      motion->acceleration[d] += share * turned(pose, v->acceleration, d);
      rest[d] += share * v->rest_at[d];
    }
  }
  if (bodies->models[body].deforms) {
    add_deformation(bodies, body, point, rest, motion);
  }
}

QS_INLINE WallMotion wall_motion(const Mesh *mesh, const EmbeddedBoundary *bodies, int body,
                                 const double at[2]) {
  const BodyModel *model = &bodies->models[body];
  const Pose *pose = &bodies->poses[body];
  WallMotion motion;
  for (int c = 0; c < 2; c++) {
    motion.velocity[c] = motion.carrier[c] = rigid_velocity(mesh, pose, c, at[1 - c]);
    motion.passing[c] = model->round && !model->moves ? 0 : motion.velocity[c];
    motion.acceleration[c] =
        pose->acceleration[c] +
        (c == 0 ? -1 : 1) * pose->acceleration[2] * lever_arm(mesh, pose, 1 - c, at[1 - c]) -
        pose->velocity[2] * pose->velocity[2] * lever_arm(mesh, pose, c, at[c]);
  }
  if (!is_rigid(model)) {
    add_own_motion(mesh, bodies, body, at, &motion);
  }
  return motion;
}

QS_INLINE double wall_velocity(const Mesh *mesh, const EmbeddedBoundary *bodies, int body, int c,
                               const double at[2]) {
  return bodies->all_rigid ? rigid_velocity(mesh, &bodies->poses[body], c, at[1 - c])
                           : wall_motion(mesh, bodies, body, at).velocity[c];
}

/* The mean over a node's bodies, at the node. */
QS_INLINE WallMotion shared_motion(const Mesh *mesh, const EmbeddedBoundary *bodies,
                                   const Shares *shares, const CutNode *node) {
  const double at[2] = {node_position(mesh, node->component, 0, node->i, node->j),
                        node_position(mesh, node->component, 1, node->i, node->j)};
  WallMotion mean = {{0, 0}, {0, 0}, {0, 0}, {0, 0}};
  for (int k = 0; k < shares->count; k++) {
    const WallMotion motion = wall_motion(mesh, bodies, shares->body[k], at);
    for (int d = 0; d < 2; d++) {
      mean.velocity[d] += shares->share[k] * motion.velocity[d];
      mean.acceleration[d] += shares->share[k] * motion.acceleration[d];
      mean.carrier[d] += shares->share[k] * motion.carrier[d];
      mean.passing[d] += shares->share[k] * motion.passing[d];
    }
  }
  return mean;
}

/* The same of their rigid motion alone: the node's component, and the rate of turning. */
QS_INLINE double shared_rigid_velocity(const Mesh *mesh, const EmbeddedBoundary *bodies,
                                       const Shares *shares, const CutNode *node) {
  const int c = node->component;
  const double across = node_position(mesh, c, 1 - c, node->i, node->j);
  double mean = 0;
  for (int k = 0; k < shares->count; k++) {
    mean += shares->share[k] * rigid_velocity(mesh, &bodies->poses[shares->body[k]], c, across);
  }
  return mean;
}

QS_INLINE double shared_spin(const EmbeddedBoundary *bodies, const Shares *shares) {
  double mean = 0;
  for (int k = 0; k < shares->count; k++) {
    mean += shares->share[k] * bodies->poses[shares->body[k]].velocity[2];
  }
  return mean;
}
