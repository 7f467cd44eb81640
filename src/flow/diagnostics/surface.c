#include "flow/diagnostics/surface.h"

/* The fluid is sampled at these distances from the surface, in cells. */
enum { WITHIN, ON_WALL, CLOSE, NEAR, FAR, DEPTHS };
static const double depths[DEPTHS] = {-1e-3, 0, 0.5, 1, 2};

static bool bring_into_domain(const Mesh *mesh, double at[2]) {
  bool inside = true;
  for (int d = 0; d < 2; d++) {
    const Axis *axis = &mesh->axis[d];
    const double low = axis->face[0], high = axis->face[axis->cells];
    at[d] -= axis->periodic ? (high - low) * floor((at[d] - low) / (high - low)) : 0;
    inside = inside && at[d] >= low && at[d] <= high;
    at[d] = qs_min(qs_max(at[d], low), high);
  }
  return inside;
}

static double cell_depth(const Mesh *mesh, const SurfacePoint *point) {
  const Axis *x = &mesh->axis[0], *y = &mesh->axis[1];
  return hypot(point->normal[0] * x->width[cell_holding(x, point->at[0])],
               point->normal[1] * y->width[cell_holding(y, point->at[1])]);
}

/* By point, then by depth. */
static double *sample_normals(Diagnostics *diagnostics, Surface *surface) {
  const Mesh *mesh = &diagnostics->domain->mesh;
  const size_t count = (size_t)surface->count;
  SamplePoint(*points)[DEPTHS] = arena_array(&surface->arena, count, sizeof *points);
  double *values = arena_array(&surface->arena, count * DEPTHS,
                               (size_t)values_a_point(diagnostics->domain->spec) * sizeof *values);
  for (size_t k = 0; k < count; k++) {
    const SurfacePoint *point = &surface->points[k];
    for (int depth = 0; depth < DEPTHS; depth++) {
      SamplePoint *sample = &points[k][depth];
      for (int d = 0; d < 2; d++) {
        const double step = cell_depth(mesh, point) * point->normal[d];
        sample->at[d] = point->at[d] + depths[depth] * step;
        sample->side[d] = point->at[d] + depths[depth == ON_WALL ? CLOSE : depth] * step;
      }
      bring_into_domain(mesh, sample->at);
      bring_into_domain(mesh, sample->side);
    }
  }
  read_samples(diagnostics, *points, DEPTHS * surface->count, values);
  return values;
}

/* Each scalar's value and flux. Only where the value is given does the flux need a slope. */
static double *scalars_on_wall(const Domain *domain, Arena *arena, const SurfacePoint *point,
                               const double *const values[DEPTHS], bool roomy) {
  const Case *spec = domain->spec;
  const double h = cell_depth(&domain->mesh, point), *at = point->at, t = domain->now.time;
  double *pairs = arena_array(arena, 2 * (size_t)spec->scalar_count, sizeof *pairs), *pair = pairs;
  for (int k = 0; k < spec->scalar_count; k++, pair += 2) {
    const ScalarCondition *condition = &spec->scalars[k].conditions[point->condition];
    const double given = evaluate(&condition->value.program, at[0], at[1], t);
    const int c = FIRST_SCALAR + k;
    const double slope = roomy ? 2 * (values[NEAR][c] - given) - 0.5 * (values[FAR][c] - given)
                               : (values[CLOSE][c] - given) / depths[CLOSE];
    pair[0] = condition->fixed ? given : values[ON_WALL][c];
    pair[1] = condition->fixed
                  ? -spec->scalars[k].diffusivity * slope / h
                  : evaluate(&condition->flux.program, at[0], at[1], t) +
                        evaluate(&condition->transfer.program, at[0], at[1], t) * (given - pair[0]);
  }
  return pairs;
}

/* The change along the wall of its own velocity, in the direction of the normal. It adds to the
 * shear. */
static double *wall_bends(const Case *spec, const Mesh *mesh, Surface *surface,
                          const double *values) {
  double *bends = arena_array(&surface->arena, (size_t)surface->count, sizeof *bends);
  const ptrdiff_t stride = (ptrdiff_t)DEPTHS * values_a_point(spec);
  for (int k = 0; k < surface->count; k++) {
    const SurfacePoint *point = &surface->points[k];
    double rise = 0, run = 1e-300;
    for (int way = -1; way <= 1; way += 2) {
      const int other = qs_wrap(k + way, surface->count);
      const double *at = surface->points[other].at,
                   distance = hypot(at[0] - point->at[0], at[1] - point->at[1]);
      for (int c = 0; c < 2 && distance < 3 * cell_depth(mesh, point); c++) {
        rise += way * point->normal[c] * (values[other * stride + c] - values[k * stride + c]);
        run += 0.5 * distance;
      }
    }
    bends[k] = rise / run;
  }
  return bends;
}

/* The slope of the slip velocity: from a parabola if there is room, and else from a line. A side's
 * is the line's, which is the flux in the momentum equation. */
static void measure_surface(Diagnostics *diagnostics, Surface *surface, const Pose *pose,
                            bool rigid) {
  const Case *spec = diagnostics->domain->spec;
  const Mesh *mesh = &diagnostics->domain->mesh;
  const double *all = sample_normals(diagnostics, surface), *next = all;
  const double *bends = rigid ? NULL : wall_bends(spec, mesh, surface, all);
  int kept = 0;
  double dry = 0;
  for (int k = 0; k < surface->count; k++) {
    SurfacePoint point = surface->points[k];
    const double *values[DEPTHS];
    for (int depth = 0; depth < DEPTHS; depth++, next += values_a_point(spec)) {
      values[depth] = next;
    }
    const double h = cell_depth(mesh, &point), *t = point.tangent, *n = point.normal;
    double wall[2] = {values[ON_WALL][0], values[ON_WALL][1]}, slip[DEPTHS];
    for (int c = 0; pose && c < 2; c++) {
      wall[c] = rigid ? rigid_velocity(mesh, pose, c, point.at[1 - c]) : values[WITHIN][c];
    }
    const double turning = bends  ? -bends[k]
                           : pose ? pose->velocity[2] * (n[0] * t[1] - n[1] * t[0])
                                  : 0;
    for (int depth = CLOSE; depth < DEPTHS; depth++) {
      slip[depth] = (values[depth][0] - wall[0]) * t[0] + (values[depth][1] - wall[1]) * t[1] -
                    turning * depths[depth] * h;
    }
    const bool roomy = pose && values[NEAR][IN_BODY] == 0 && values[FAR][IN_BODY] == 0;
    point.pressure = values[ON_WALL][2];
    point.shear = spec->density * spec->viscosity / h *
                  (roomy ? 2 * slip[NEAR] - 0.5 * slip[FAR] : slip[CLOSE] / depths[CLOSE]);
    point.scalars = scalars_on_wall(diagnostics->domain, &surface->arena, &point, values, roomy);
    if (values[CLOSE][IN_BODY] == 0) {
      point.s -= dry;
      surface->points[kept++] = point;
    } else {
      dry += point.length;
    }
  }
  surface->count = kept;
}

Surface wall_surface(Diagnostics *diagnostics, const Part *first, const Part *end) {
  const Mesh *mesh = &diagnostics->domain->mesh;
  const int side = (int)first->side, d = side / 2;
  const Axis *along = axis_along(mesh, side);
  Surface surface = {0};
  surface.points = arena_array(&surface.arena, (size_t)along->cells, sizeof(SurfacePoint));
  for (const Part *part = first; part < end; part++) {
    for (int k = part->first; k < part->last && part->type == WALL; k++) {
      SurfacePoint *point = &surface.points[surface.count++];
      point->s = along->centre[k] - along->face[0];
      point->length = along->width[k];
      point->at[d] = mesh->axis[d].face[side & 1 ? mesh->axis[d].cells : 0];
      point->at[1 - d] = along->centre[k];
      point->normal[d] = inward(side);
      point->tangent[1 - d] = 1;
      point->condition = (int)(part - diagnostics->domain->spec->parts);
    }
  }
  measure_surface(diagnostics, &surface, NULL, true);
  return surface;
}

static double edge_length(const Outline *outline, int k) {
  const double *from = outline->vertices[k].at,
               *to = outline->vertices[outline->vertices[k].next].at;
  return hypot(to[0] - from[0], to[1] - from[1]);
}

/* An outline that winds within the cells has far more points than the grid has values near it. */
static void thin_out(Surface *surface, int cut_nodes) {
  enum { ALWAYS_KEPT = 16384 };
  const int stride = 1 + surface->count / (cut_nodes > ALWAYS_KEPT ? cut_nodes : ALWAYS_KEPT);
  int kept = 0;
  for (int k = 0; k < surface->count; k += stride) {
    surface->points[kept] = surface->points[k];
    surface->points[kept++].length *= stride;
  }
  surface->count = kept;
}

Surface body_surface(Diagnostics *diagnostics, int body) {
  const Mesh *mesh = &diagnostics->domain->mesh;
  const Shape *shape = &diagnostics->domain->spec->bodies[body].shape;
  Surface surface = {0};
  const Outline now = deformed_outline(&surface.arena, &diagnostics->domain->spec->bodies[body],
                                       diagnostics->domain->now.time),
                *outline = &now;
  const Pose pose = read_pose(diagnostics->bodies, body);
  double perimeter = 0;
  for (int k = 0; k < outline->count; k++) {
    perimeter += edge_length(outline, k);
  }
  const int count = 4 * (int)qs_min(qs_max(ceil(perimeter / mesh->smallest_width / 4), 4), 250000);
  surface.points = arena_array(&surface.arena, (size_t)count, sizeof(SurfacePoint));
  double start = 0;
  for (int k = 0, edge = 0; k < count; k++) {
    SurfacePoint point = {.s = perimeter * (k + 0.5) / count,
                          .length = perimeter / count,
                          .condition = diagnostics->domain->spec->part_count + body};
    while (edge + 1 < outline->count && start + edge_length(outline, edge) < point.s) {
      start += edge_length(outline, edge++);
    }
    const Vertex *from = &outline->vertices[edge], *to = &outline->vertices[from->next];
    double beside[2];
    for (int d = 0; d < 2; d++) {
      point.tangent[d] =
          (placed(&pose, to->at, d) - placed(&pose, from->at, d)) / edge_length(outline, edge);
      point.at[d] = placed(&pose, from->at, d) + (point.s - start) * point.tangent[d];
    }
    for (int d = 0; d < 2; d++) {
      point.normal[d] = ((d == 0) != shape->invert ? 1 : -1) * point.tangent[1 - d];
      beside[d] = point.at[d] + 1e-3 * mesh->smallest_width * point.normal[d];
    }
    if (bring_into_domain(mesh, beside)) {
      bring_into_domain(mesh, point.at);
      point.s = perimeter * (surface.count + 0.5) / count;
      surface.points[surface.count++] = point;
    }
  }
  thin_out(&surface, diagnostics->bodies->embedded.node_capacity);
  measure_surface(diagnostics, &surface, &pose, is_rigid(&diagnostics->bodies->host.models[body]));
  return surface;
}
