#include "case/shapes.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SETTINGS = 24, MAX_PERIODS = 100 };

/* The chords stay within a thousandth of a cell of the curve, and enclose the same area. Up to
 * a point they are shorter than half a cell, or their corners would show in the wall shear. */
static void add_ellipse(Reader *reader, Shape *shape, const double radii[2]) {
  const double cells = qs_max(radii[0], radii[1]) / finest_width(reader->spec);
  const double quarter = qs_max(M_PI / 4 * sqrt(500 * fabs(cells)), qs_min(M_PI * cells, 512));
  const int count = 4 * (int)qs_min(qs_max(ceil(quarter), 8), 16384);
  const double swell = sqrt(2 * M_PI / count / sin(2 * M_PI / count));
  for (int k = 0; k < count; k++) {
    const double angle = 2 * M_PI * k / count;
    add_vertex(&shape->outline, swell * radii[0] * cos(angle), swell * radii[1] * sin(angle));
  }
  close_loop(&shape->outline);
  shape->round = radii[0] == radii[1];
}

static void build_circle(Reader *reader, const Setting *group, Shape *shape) {
  const double radius = as_positive(reader, required(reader, group, "radius"), 1);
  add_ellipse(reader, shape, (double[]){radius, radius});
}

static void build_ellipse(Reader *reader, const Setting *group, Shape *shape) {
  double radii[2];
  read_size(reader, required(reader, group, "radii"), radii);
  add_ellipse(reader, shape, radii);
}

static void build_rectangle(Reader *reader, const Setting *group, Shape *shape) {
  double size[2];
  read_size(reader, required(reader, group, "size"), size);
  for (int corner = 0; corner < 4; corner++) {
    add_vertex(&shape->outline, size[0] * (corner < 2 ? 0.5 : -0.5),
               size[1] * (corner == 1 || corner == 2 ? 0.5 : -0.5));
  }
  close_loop(&shape->outline);
}

static void move_outline(Outline *outline, const double by[2], double sign) {
  for (int k = 0; k < outline->count; k++) {
    outline->vertices[k].at[0] += sign * by[0];
    outline->vertices[k].at[1] += sign * by[1];
  }
}

static double expression_value(const void *program, double x, double y) {
  return evaluate(program, x, y, 0);
}

/* The grid's faces, with its centres if it is small, and lines beyond each end out to about the
 * domain's length. */
static int search_lines(Arena *arena, const GridAxis *axis, bool beyond, const double **lines) {
  enum { MARGIN = 256, FINE_LIMIT = 2048 };
  const int split = axis->cells <= FINE_LIMIT ? 2 : 1, margin = beyond ? MARGIN : 0;
  const int last = margin + split * axis->cells;
  double *at = arena_array(arena, (size_t)last + (size_t)margin + 1, sizeof *at);
  for (int k = 0; k <= split * axis->cells; k++) {
    at[margin + k] = 0.5 * (axis->faces[k / split] + axis->faces[(k + split - 1) / split]);
  }
  for (int k = 1; k <= margin; k++) {
    const double reach = axis_length(axis) * k * k / (MARGIN * MARGIN);
    at[margin - k] = at[margin] - reach;
    at[last + k] = at[last] + reach;
  }
  *lines = at;
  return last + margin + 1;
}

/* The mean number of times that the outline crosses a cell's width along one axis. The samples are
 * scattered, since a lattice would take a fine pattern for a coarse one. */
static double crossings_a_cell(const GridAxis grid[2], const Program *program, int d) {
  enum { CELLS = 512, SAMPLES = 16 };
  unsigned short seed[3] = {1, 2, 3};
  int crossings = 0;
  for (int n = 0; n < CELLS; n++) {
    const double *along = grid[d].faces + (int)(erand48(seed) * grid[d].cells);
    const double *across = grid[1 - d].faces + (int)(erand48(seed) * grid[1 - d].cells);
    double at[2];
    at[1 - d] = across[0] + erand48(seed) * (across[1] - across[0]);
    bool was_inside = false;
    for (int k = 0; k < SAMPLES; k++) {
      at[d] = along[0] + (k + erand48(seed)) / SAMPLES * (along[1] - along[0]);
      const bool inside = expression_value(program, at[0], at[1]) < 0;
      crossings += k > 0 && inside != was_inside;
      was_inside = inside;
    }
  }
  return (double)crossings / CELLS * SAMPLES / (SAMPLES - 1);
}

/* A shape that runs on without end along a periodic axis is cut off at one period. */
static void build_expression(Reader *reader, const Setting *group, Shape *shape) {
  const GridAxis *grid = reader->spec->grid;
  const Setting *setting = required(reader, group, "inside");
  const Formula formula = as_formula(reader, setting, USES_SPACE);
  Implicit implicit = {.value = expression_value, .context = &formula.program};
  for (int d = 0; d < 2; d++) {
    const double crossings = crossings_a_cell(grid, &formula.program, d);
    if (crossings > 2) {
      refuse(reader, setting,
             "has far more outline than the grid can hold: along %c, it crosses each cell %.2g "
             "times or more; refine the grid, or give so fine a structure as a porous zone's "
             "permeability",
             "xy"[d], crossings);
    }
  }
  bool beyond[2] = {true, true};
  for (bool settled = !no_error(reader->error); !settled;) {
    for (int d = 0; d < 2; d++) {
      implicit.counts[d] = search_lines(reader->arena, &grid[d], beyond[d], &implicit.lines[d]);
    }
    shape->outline = (Outline){.arena = reader->arena};
    const bool sound = trace_implicit(&shape->outline, &implicit);
    if (!sound && !beyond[0] && !beyond[1]) {
      refuse(reader, setting, "the value is not a number in some of the domain");
    }
    const Box box = bounding_box(&shape->outline);
    settled = true;
    for (int d = 0; d < 2; d++) {
      const bool endless = box.low[d] <= implicit.lines[d][0] ||
                           box.high[d] >= implicit.lines[d][implicit.counts[d] - 1];
      if (beyond[d] && (!sound || (endless && grid[d].periodic))) {
        beyond[d] = settled = false;
      }
    }
  }
  move_outline(&shape->outline, shape->centre, -1);
}

typedef struct {
  const char *name;
  void (*build)(Reader *reader, const Setting *group, Shape *shape);
  bool needs_centre;
  const char *settings[5];
} ShapeKind;

static const ShapeKind kinds[] = {
    {"circle", build_circle, true, {"radius"}},
    {"rectangle", build_rectangle, true, {"size"}},
    {"ellipse", build_ellipse, true, {"radii"}},
    {"polygon", build_polygon, false, {"points", "file", "scale"}},
    {"airfoil", build_airfoil, true, {"file", "naca", "chord", "angle_of_attack"}},
    {"expression", build_expression, false, {"inside"}},
    {"image", build_image, true, {"file", "size"}}};

static void turn_outline(Outline *outline, double degrees) {
  const double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
  for (int k = 0; k < outline->count; k++) {
    double *at = outline->vertices[k].at;
    const double x = at[0];
    at[0] = c * x - s * at[1];
    at[1] = s * x + c * at[1];
  }
}

/* The solid grows by a hair, so that a wall drawn on a grid line covers it whatever the rounding.
 * But fluid that is drawn up to a
 * side of the domain still reaches it. */
static void settle_on_grid(const Case *spec, Shape *shape) {
  const double hair = 1e-6 * finest_width(spec);
  Outline *outline = &shape->outline;
  const size_t bytes = (size_t)outline->count * sizeof(Vertex);
  shape->drawn = *outline;
  shape->drawn.vertices = memcpy(arena_array(outline->arena, bytes, 1), outline->vertices, bytes);
  widen(outline, shape->invert ? -hair : hair);
  for (int k = 0; shape->invert && k < outline->count; k++) {
    for (int side = 0; side < SIDES; side++) {
      const GridAxis *axis = &spec->grid[side / 2];
      const double edge = axis->faces[side & 1 ? axis->cells : 0] - shape->centre[side / 2];
      double *at = &outline->vertices[k].at[side / 2];
      *at = fabs(*at - edge) < 3 * hair ? edge + (side & 1 ? hair : -hair) : *at;
    }
  }
  subdivide(outline, 16 * finest_width(spec));
}

static void check_periods(Reader *reader, const Setting *group, const Outline *outline) {
  const Box box = bounding_box(outline);
  for (int d = 0; d < 2; d++) {
    const GridAxis *axis = &reader->spec->grid[d];
    const double periods = (box.high[d] - box.low[d]) / axis_length(axis);
    if (axis->periodic && periods > MAX_PERIODS) {
      refuse(reader, group,
             "it spans %.5g periods of the domain in %c, and the limit is %d; a shape wraps round, "
             "so one period is enough",
             periods, "xy"[d], MAX_PERIODS);
    }
  }
}

static const ShapeKind *read_kind(Reader *reader, const Setting *group, const char *const *others) {
  const char *choices[COUNT_OF(kinds) + 1] = {0};
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    choices[k] = kinds[k].name;
  }
  const ShapeKind *kind = &kinds[as_choice(reader, required(reader, group, "shape"), choices)];
  const char *names[MAX_SETTINGS] = {"shape", "center", "angle_degrees", "invert"};
  int count = 4;
  for (int k = 0; kind->settings[k]; k++) {
    names[count++] = kind->settings[k];
  }
  for (int k = 0; others[k]; k++) {
    names[count++] = others[k];
  }
  as_group(reader, group, names);
  return kind;
}

void read_shape(Reader *reader, const Setting *group, const char *const *others, Shape *shape) {
  const ShapeKind *kind = read_kind(reader, group, others);
  shape->outline.arena = reader->arena;
  as_pair(reader, kind->needs_centre ? required(reader, group, "center") : member(group, "center"),
          shape->centre);
  shape->invert = as_boolean(reader, member(group, "invert"));
  const double degrees = as_number(reader, member(group, "angle_degrees"), 0) -
                         as_number(reader, member(group, "angle_of_attack"), 0);
  if (no_error(reader->error)) {
    kind->build(reader, group, shape);
  }
  if (shape->outline.count == 0) {
    refuse(reader, group, "the grid cannot see this shape: it has no inside near the domain");
  }
  turn_outline(&shape->outline, degrees);
  check_periods(reader, group, &shape->outline);
  if (no_error(reader->error)) {
    settle_on_grid(reader->spec, shape);
  }
}
