/* From the case's free bodies to what the kernels know of them. */
#include "flow/bodies/free.h"

/* The longest step, in units of 1 / the frequency of a spring or a pendulum. */
#define SPRING_COURANT 0.06

enum { STRIPS = 128 };

/* Two Gauss points on each stretch of a line across the shape that lies inside it. */
static void add_strip(FreeMotion *motion, size_t *capacity, int body, int d, double at) {
  const Outline *outline = &motion->domain->spec->bodies[body].shape.outline;
  FreeBodies *host = &motion->host;
  for (double from = -INFINITY, inside = 0;;) {
    double to = INFINITY;
    for (int k = 0; k < outline->count; k++) {
      const double *a = outline->vertices[k].at,
                   *b = outline->vertices[outline->vertices[k].next].at;
      if ((a[d] > at) != (b[d] > at)) {
        const double crossing = a[1 - d] + (at - a[d]) * (b[1 - d] - a[1 - d]) / (b[d] - a[d]);
        to = crossing > from ? qs_min(crossing, to) : to;
      }
    }
    if (isinf(to)) {
      return;
    }
    for (int sign = -1; inside && sign <= 1; sign += 2) {
      MassPoint point = {.share = to - from, .body = body};
      point.rest[d] = at;
      point.rest[1 - d] = 0.5 * (from + to) + sign * (to - from) / sqrt(12);
      host->points = arena_grow(&motion->domain->arena, host->points, (size_t)host->point_count,
                                capacity, sizeof point);
      host->points[host->point_count++] = point;
    }
    inside = !inside;
    from = to;
  }
}

static void add_mass_points(FreeMotion *motion, size_t *capacity, FreeModel *model) {
  const Outline *outline = &motion->domain->spec->bodies[model->body].shape.outline;
  const Box box = bounding_box(outline);
  const int d = box.high[1] - box.low[1] > box.high[0] - box.low[0];
  model->first_point = motion->host.point_count;
  for (int k = 0; k < STRIPS; k++) {
    add_strip(motion, capacity, model->body, d,
              box.low[d] + (k + 0.5) / STRIPS * (box.high[d] - box.low[d]));
  }
  model->end_point = motion->host.point_count;
  double total = 0;
  for (int k = model->first_point; k < model->end_point; k++) {
    total += motion->host.points[k].share;
  }
  for (int k = model->first_point; k < model->end_point; k++) {
    motion->host.points[k].share /= total;
  }
  const Moments moments = moments_of(outline);
  model->inertia /= moments.polar / moments.area;
}

/* The added masses are those of the ellipse in the body's box, with some of the smooth wall. */
static FreeModel free_model(const Case *spec, int b, double cell) {
  const Body *body = &spec->bodies[b];
  const Moments moments = moments_of(&body->shape.outline);
  const Box box = bounding_box(&body->shape.outline);
  FreeModel model = {.body = b,
                     .mass = body->mass / spec->density,
                     .inertia = body->inertia / spec->density,
                     .centroid = {moments.centroid[0], moments.centroid[1]}};
  const double half[2] = {0.5 * (box.high[0] - box.low[0]) + 0.5 * cell,
                          0.5 * (box.high[1] - box.low[1]) + 0.5 * cell};
  const double longer = qs_max(half[0], half[1]), squares = half[0] * half[0] - half[1] * half[1];
  model.size = 2 * longer;
  for (int d = 0; d < 2; d++) {
    model.weight[d] = spec->gravity[d] * (model.mass - (spec->grid[d].periodic ? 0 : moments.area));
    model.virtual_mass[d] = model.mass + M_PI * half[1 - d] * half[1 - d];
    model.wall_moment[d] = moments.perimeter;
  }
  model.wall_moment[2] = moments.perimeter * (half[0] * half[0] + half[1] * half[1]) / 2;
  /* Or a massless circle would spin without bound at the least error in its torque. */
  model.inertia = qs_max(model.inertia, 0.06 * cell * model.wall_moment[2]);
  model.virtual_mass[2] = model.inertia + M_PI / 8 * squares * squares +
                          0.05 * cell * model.wall_moment[2] +
                          (body->shape.round ? 0 : 0.05 * M_PI * pow(longer, 4));
  if (spec->axisymmetric) { /* the added mass lies between a sphere's and a disc's, or a ring's */
    const Revolved solid = revolved(body);
    const double radius = body->shape.centre[1] + box.high[1] + 0.5 * cell;
    model.weight[0] = spec->gravity[0] * (model.mass - (spec->grid[0].periodic ? 0 : solid.volume));
    model.virtual_mass[0] = model.virtual_mass[1] =
        model.mass + qs_min(2.4 * pow(radius, 3), M_PI * half[1] * half[1] * 2 * M_PI * radius);
    model.wall_moment[0] = solid.area;
  }
  for (int k = 0; k < 3; k++) {
    model.stiffness[k] = body->freedoms[k].stiffness / spec->density;
    model.damping[k] = body->freedoms[k].damping / spec->density;
  }
  return model;
}

static void limit_step(StepControl *control, const FreeModel *model, const bool free[3]) {
  const double arm = hypot(model->centroid[0], model->centroid[1]);
  const double mass = qs_min(model->virtual_mass[0], model->virtual_mass[1]);
  for (int k = 0; k < 3; k++) {
    const double stiffness =
        model->stiffness[k] + (k == 2 ? arm * hypot(model->weight[0], model->weight[1]) : 0);
    const double inertia = k == 2 ? model->virtual_mass[2] + mass * arm * arm : mass;
    const double friction =
        model->damping[k] + 4 * control->viscosity * model->wall_moment[k] / model->size;
    if (free[k] && stiffness > 0) {
      control->max_dt =
          qs_min(SPRING_COURANT * qs_max(sqrt(inertia / stiffness), friction / stiffness),
                 control->max_dt);
    }
  }
}

void analyse_free_motion(FreeMotion *motion) {
  Domain *domain = motion->domain;
  const Case *spec = domain->spec;
  FreeModel *models = arena_array(&domain->arena, (size_t)motion->free.count, sizeof *models);
  size_t capacity = 0;
  motion->host.models = models;
  for (int b = 0; b < spec->body_count; b++) {
    BodyModel *rigid = &motion->bodies->host.models[b];
    if (spec->bodies[b].is_free) {
      rigid->place = motion->host.count++;
      FreeModel *model = &models[rigid->place];
      *model = free_model(spec, b, rigid->cell);
      if (spec->bodies[b].deforms) {
        add_mass_points(motion, &capacity, model);
      }
      for (int k = 0; k < 3; k++) {
        rigid->free[k] = spec->bodies[b].freedoms[k].free;
        rigid->start_velocity[k] = spec->bodies[b].freedoms[k].velocity;
      }
      /* It is the body's size, not the domain's, over which it gathers speed. */
      rigid->fall = hypot(model->weight[0], model->weight[1]) /
                    qs_min(model->virtual_mass[0], model->virtual_mass[1]) *
                    qs_min(model->size / domain->control.length, 1);
      limit_step(&domain->control, model, rigid->free);
    }
  }
}
