/* The `bodies` section. */
#include "case/shapes.h"

#include <string.h>

enum { MAX_BODIES = 10000 };

bool has_moving_body(const Case *spec) {
  bool moves = false;
  for (int b = 0; b < spec->body_count; b++) {
    moves = moves || spec->bodies[b].moves;
  }
  return moves;
}

Outline deformed_outline(Arena *arena, const Body *body, double time) {
  Outline outline = body->shape.outline;
  outline.arena = arena;
  outline.capacity = outline.count;
  outline.vertices = arena_array(arena, (size_t)outline.count, sizeof(Vertex));
  for (int k = 0; k < outline.count; k++) {
    const Vertex *rest = &body->shape.outline.vertices[k];
    outline.vertices[k] = *rest;
    for (int d = 0; d < 2; d++) {
      outline.vertices[k].at[d] +=
          evaluate(&body->deform[d].program, body->shape.centre[0] + rest->at[0],
                   body->shape.centre[1] + rest->at[1], time);
    }
  }
  return outline;
}

static void check_name(Reader *reader, const Setting *group, const char *name) {
  const Case *spec = reader->spec;
  for (const Part *part = spec->parts; part < spec->parts + spec->part_count; part++) {
    if (strcmp(name, side_names[part->side]) == 0 ||
        (part->name && strcmp(name, part->name) == 0)) {
      refuse(reader, member(group, "name"), "a side or a part is called '%s' too", name);
    }
  }
}

/* A deformation that does not change is part of the shape. */
static void read_deformation(Reader *reader, const Setting *setting, Body *body) {
  const Setting *group = as_group(reader, setting, NAMES("x", "y"));
  Outline *outline = &body->shape.outline;
  body->deform[0] = as_formula(reader, member(group, "x"), USES_ALL);
  body->deform[1] = as_formula(reader, member(group, "y"), USES_ALL);
  if (!group || !no_error(reader->error)) {
    return;
  }
  subdivide(outline, finest_width(reader->spec));
  body->deforms = (body->deform[0].uses | body->deform[1].uses) & USES_T;
  body->shape.round = false;
  const Outline first = deformed_outline(reader->arena, body, 0);
  if (!isfinite(moments_of(&first).area)) {
    refuse(reader, group, "is not a number at some of the outline");
  } else if (!body->deforms) {
    *outline = first;
    body->deform[0] = body->deform[1] = (Formula){0};
  }
}

static void read_surface(Reader *reader, const Setting *setting, Body *body) {
  const char *const *parts = NAMES("normal", "tangential");
  const Setting *group = as_group(reader, setting, parts);
  for (int k = 0; k < 2; k++) {
    body->surface[k] = as_formula(reader, member(group, parts[k]), USES_ALL);
    body->has_surface |= !is_zero(&body->surface[k]);
  }
}

/* The mass lies about the shape's centroid. */
static void read_inertia(Reader *reader, const Setting *group, Body *body) {
  const Moments moments = moments_of(&body->shape.outline);
  forbid_both(reader, group, "density", "mass");
  forbid_both(reader, group, "density", "inertia");
  if (!member(group, "density") && !member(group, "mass")) {
    refuse(reader, group, "needs 'density' or 'mass'");
  }
  const double volume = reader->spec->axisymmetric ? revolved(body).volume : moments.area;
  const Setting *given = member(group, "inertia");
  if (member(group, "mass") && body->freedoms[2].free && !given) {
    refuse(reader, group, "a body that turns needs 'inertia' beside its 'mass'");
  }
  body->mass = as_at_least(reader, member(group, "mass"), 0,
                           volume * as_at_least(reader, member(group, "density"), 0, 0));
  const double arm = hypot(moments.centroid[0], moments.centroid[1]),
               least = body->mass * arm * arm;
  const double even = body->mass * moments.polar / moments.area;
  body->inertia = as_at_least(reader, given, 0, least + even) - least;
  if (body->inertia < -1e-6 * even) {
    refuse(reader, given,
           "is about 'center', so it is at least %g: the mass times the squared distance to the "
           "shape's centroid",
           least);
  }
  body->inertia = qs_max(body->inertia, 0);
}

static void read_freedom(Reader *reader, const Setting *entry, Body *body) {
  const char *const *motions = NAMES("x", "y", "angle");
  const Setting *group = as_group(reader, member(entry, "free"),
                                  NAMES("density", "mass", "inertia", "x", "y", "angle"));
  for (int k = 0; k < 3; k++) {
    const Setting *own =
        as_group(reader, member(group, motions[k]), NAMES("stiffness", "damping", "velocity"));
    body->freedoms[k] = (Freedom){own, as_at_least(reader, member(own, "stiffness"), 0, 0),
                                  as_at_least(reader, member(own, "damping"), 0, 0),
                                  as_number(reader, member(own, "velocity"), 0)};
    body->is_free |= body->freedoms[k].free;
    if (own && body->motion[k].uses) {
      refuse(reader, own, "this motion is given in 'motion' too; it cannot be both given and free");
    } else if (own && k == 2 && !is_zero(&body->spin)) {
      refuse(reader, own,
             "a free angle does not go with 'spin'; to start it turning, give its 'velocity'");
    }
  }
  if (group && !body->is_free) {
    refuse(reader, group, "names no free motion; add any of x = {}, y = {} and angle = {}");
  } else if (group && body->shape.invert) {
    refuse(reader, group, "does not go with 'invert'; for a free vessel, draw its wall as a shape");
  } else if (group && no_error(reader->error)) {
    read_inertia(reader, group, body);
  }
  body->moves |= body->is_free;
}

static void read_body(Reader *reader, const Setting *setting, Body *body) {
  const Setting *group = as_group(reader, setting, NULL);
  if (!group) {
    return;
  }
  body->name = entry_name(reader, group);
  body->origin = origin_of(reader, group);
  check_name(reader, group, body->name);
  read_shape(reader, group,
             NAMES("name", "reference", "spin", "motion", "deform", "surface", "free"),
             &body->shape);
  read_deformation(reader, member(group, "deform"), body);
  read_surface(reader, member(group, "surface"), body);
  body->moves = body->deforms;
  if (reader->spec->axisymmetric) {
    body->swirl = as_swirl(reader, member(group, "spin"), USES_T);
  } else {
    body->spin = as_formula(reader, member(group, "spin"), USES_T);
  }

  const char *const *offsets = NAMES("x", "y", "angle_degrees");
  const Setting *motion = as_group(reader, member(group, "motion"), offsets);
  for (int k = 0; k < 3; k++) {
    body->motion[k] = as_formula(reader, member(motion, offsets[k]), USES_T);
    body->moves = body->moves || body->motion[k].uses;
  }
  read_freedom(reader, group, body);
  const Setting *reference = as_group(reader, member(group, "reference"), NAMES("speed", "length"));
  if (reference) {
    body->reference_speed = as_positive(reader, required(reader, reference, "speed"), 1);
    body->reference_length = as_positive(reader, required(reader, reference, "length"), 1);
  }
}

void read_bodies(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  spec->body_count = as_list(reader, list, MAX_BODIES);
  spec->bodies = arena_array(reader->arena, (size_t)spec->body_count, sizeof(Body));
  for (int k = 0; k < spec->body_count && no_error(reader->error); k++) {
    read_body(reader, &list->items[k], &spec->bodies[k]);
  }
}
