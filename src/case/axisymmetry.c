/* What a flow round an axis asks of the rest of its case. */
#include "case/reader.h"

#include <string.h>

Formula as_swirl(Reader *reader, const Setting *setting, unsigned allowed) {
  if (setting && !reader->spec->axisymmetric) {
    refuse(reader, setting, "is the swirl about the axis, and needs grid.axisymmetric = true");
  }
  reader->spec->swirls |= setting != NULL;
  return as_formula(reader, setting, allowed);
}

bool swirl_varies(const Case *spec) {
  unsigned uses = 0;
  for (int k = 0; k < spec->part_count + spec->body_count; k++) {
    uses |= k < spec->part_count ? spec->parts[k].velocity[2].uses
                                 : spec->bodies[k - spec->part_count].swirl.uses;
  }
  return uses & USES_T;
}

/* By Green's theorem, and the theorems of Pappus. */
Revolved revolved(const Body *body) {
  const Outline *outline = &body->shape.outline;
  Revolved sums = {0};
  for (const Vertex *v = outline->vertices; v < outline->vertices + outline->count; v++) {
    const double *to = outline->vertices[v->next].at, run = to[0] - v->at[0];
    const double start = body->shape.centre[1] + v->at[1], end = body->shape.centre[1] + to[1];
    const double a = qs_max(start, 0), b = qs_max(end, 0);
    const double above = start != end ? (b - a) / (end - start) : 1;
    sums.volume -= M_PI / 3 * above * run * (a * a + a * b + b * b);
    sums.area += M_PI * above * hypot(run, end - start) * (a + b);
  }
  return sums;
}

/* An edge on the axis is no wall. It is moved below, where the grid cannot see it. */
static void sink_edges_on_axis(const Case *spec, Shape *shape) {
  const Outline drawn = shape->outline;
  const double cell = spec->grid[1].faces[1], on_axis = -shape->centre[1];
  Outline *outline = &shape->outline;
  *outline = (Outline){.arena = drawn.arena};
  for (int k = 0; k < drawn.count; k++) {
    const double *from = drawn.vertices[k].at, *to = drawn.vertices[drawn.vertices[k].next].at;
    add_vertex(outline, from[0], from[1]);
    if (qs_max(fabs(from[1] - on_axis), fabs(to[1] - on_axis)) < 1e-3 * cell &&
        fabs(to[0] - from[0]) > 0.5 * finest_width(spec)) {
      add_vertex(outline, from[0], on_axis - 8 * cell);
      add_vertex(outline, to[0], on_axis - 8 * cell);
    }
    if (drawn.vertices[k].next <= k) {
      close_loop(outline);
    }
  }
}

static void check_sides(Reader *reader, const Setting *root) {
  const Case *spec = reader->spec;
  const double least = spec->grid[1].faces[0];
  for (const Part *part = spec->parts; part < spec->parts + spec->part_count; part++) {
    const Setting *side = member(member(root, "boundary"), side_names[part->side]);
    const bool on_axis = spec->axisymmetric && part->side == BOTTOM && least == 0;
    if (part->type == AXIS && !on_axis) {
      refuse(reader, side,
             "only the bottom can be an \"axis\", with grid.axisymmetric = true and y from 0");
    } else if (part->type != AXIS && on_axis) {
      refuse(reader, side, "lies on the axis, so its type is \"axis\"");
    } else if (part->type == PERIODIC && spec->axisymmetric && part->side >= BOTTOM) {
      refuse(reader, side, "y is the radius of an axisymmetric flow, and cannot be periodic");
    }
  }
}

static void check_body(Reader *reader, const Setting *entry, Body *body) {
  const Setting *motion = member(entry, "motion"), *free = member(entry, "free");
  enum { OFF_AXIS = 4 };
  const Setting *const off_axis[OFF_AXIS] = {member(motion, "y"), member(motion, "angle_degrees"),
                                             member(free, "y"), member(free, "angle")};
  for (int k = 0; k < OFF_AXIS; k++) {
    if (off_axis[k]) {
      refuse(reader, off_axis[k], "an axisymmetric body moves only along x");
    }
  }
  if (!has_rigid_wall(body)) {
    refuse(reader, entry, "'deform' and 'surface' cannot go with grid.axisymmetric");
  } else if (body->moves && reader->spec->swirls) {
    refuse(reader, entry, "a body that moves along the axis cannot go with swirl");
  }
  if (reader->spec->grid[1].faces[0] == 0 && !body->shape.round) {
    sink_edges_on_axis(reader->spec, &body->shape);
  }
}

static void check_scalar(Reader *reader, const Setting *entry, const char *name) {
  const Setting *bottom = member(member(entry, "boundary"), "bottom");
  if (bottom && reader->spec->grid[1].faces[0] == 0) {
    refuse(reader, bottom, "the axis has no area, and takes no condition");
  } else if (strcmp(name, "w") == 0) {
    refuse(reader, member(entry, "name"), "the swirl of an axisymmetric flow is called 'w' too");
  }
}

void check_axisymmetry(Reader *reader, const Setting *root) {
  Case *spec = reader->spec;
  const Setting *grid = member(root, "grid");
  if (!no_error(reader->error)) {
    return;
  }
  if (spec->axisymmetric && spec->reservoir) {
    refuse(reader, member(grid, "axisymmetric"), "a reservoir cannot be axisymmetric");
  } else if (spec->axisymmetric && spec->grid[1].faces[0] < 0) {
    refuse(reader, member(grid, "y"), "is the radius of an axisymmetric flow, but starts at %g",
           spec->grid[1].faces[0]);
  } else if (spec->axisymmetric && spec->gravity[1] != 0) {
    refuse(reader, member(root, "gravity"), "must lie along x in an axisymmetric flow");
  }
  check_sides(reader, root);
  for (int k = 0; k < spec->scalar_count && spec->axisymmetric; k++) {
    check_scalar(reader, &member(root, "scalars")->items[k], spec->scalars[k].name);
  }
  for (int k = 0; k < spec->zone_count && spec->swirls; k++) {
    if (spec->zones[k].forchheimer > 0) {
      refuse(reader, &member(root, "porous")->items[k], "'forchheimer' cannot go with swirl");
    }
  }
  for (int b = 0; b < spec->body_count && spec->axisymmetric; b++) {
    check_body(reader, &member(root, "bodies")->items[b], &spec->bodies[b]);
  }
}
