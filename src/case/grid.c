/* The four ways to place an axis's faces. */
#include "case/reader.h"

enum { FEWEST_CELLS = 2, MAX_CELLS = 10000000 };

/* The root of a rising function between two bounds. */
static double bisect(double (*function)(double, int), int n, double target, double low,
                     double high) {
  for (int k = 0; k < 100; k++) {
    const double middle = 0.5 * (low + high);
    *(function(middle, n) < target ? &low : &high) = middle;
  }
  return 0.5 * (low + high);
}

/* Face k of n on [-1, 1], drawn towards the ends. */
static double tanh_face(double strength, int k, int n) {
  const double even = (2.0 * k - n) / n;
  return strength > 0 ? tanh(strength * even) / tanh(strength) : even;
}

static double cluster_ratio(double strength, int n) {
  return (tanh_face(strength, n / 2 + 1, n) - tanh_face(strength, n / 2, n)) /
         (tanh_face(strength, 1, n) + 1);
}

/* A flow's stencils need two. */
static int fewest_cells(const Reader *reader) {
  return reader->spec->reservoir ? 1 : FEWEST_CELLS;
}

static double *new_faces(Reader *reader, GridAxis *axis, int cells) {
  double *faces = arena_array(reader->arena, (size_t)cells + 1, sizeof *faces);
  *axis = (GridAxis){.cells = cells, .faces = faces};
  return faces;
}

static void read_interval(Reader *reader, const Setting *setting, double ends[2]) {
  as_pair(reader, setting, ends);
  if (!(ends[0] < ends[1])) {
    refuse(reader, setting, "must rise, but is (%g, %g)", ends[0], ends[1]);
  }
}

static void read_counted(Reader *reader, const Setting *group, GridAxis *axis) {
  double range[2] = {0, 1};
  read_interval(reader, required(reader, group, "range"), range);
  const int n = (int)as_count(reader, required(reader, group, "cells"), fewest_cells(reader),
                              MAX_CELLS, FEWEST_CELLS);
  const double ratio = as_at_least(reader, member(group, "cluster"), 1, 1);
  if (ratio > 1e6 || (ratio > 1 && n < 3)) {
    refuse(reader, member(group, "cluster"), "must be at most 1e6, and needs at least 3 cells");
  }
  const double strength = ratio > 1 ? bisect(cluster_ratio, n, ratio, 1e-9, 40) : 0;
  double *faces = new_faces(reader, axis, n);
  for (int k = 0; k < n; k++) {
    const double share = strength > 0 ? 0.5 * (1 + tanh_face(strength, k, n)) : (double)k / n;
    faces[k] = range[0] + (range[1] - range[0]) * share;
  }
  faces[n] = range[1];
}

/* ratio + ratio^2 + ... + ratio^n */
static double geometric_sum(double ratio, int n) {
  return fabs(ratio - 1) < 1e-12 ? n : ratio * expm1(n * log(ratio)) / (ratio - 1);
}

/* The cells between the fine part and an end of the range. */
typedef struct {
  int cells;
  double ratio;
} GrowthZone;

/* `length` is in fine cells. */
static GrowthZone fit_growth_zone(double length, double growth) {
  const double needed = growth > 1 ? log1p(length * (growth - 1) / growth) / log(growth) : length;
  const int cells = length > 0 ? (int)qs_max(1, qs_min(ceil(needed - 1e-9), MAX_CELLS + 1)) : 0;
  return (GrowthZone){cells, cells > 0 ? bisect(geometric_sum, cells, length, 0, growth) : 1};
}

static void read_graded(Reader *reader, const Setting *group, GridAxis *axis) {
  double range[2] = {0, 1}, fine[2] = {0, 1};
  read_interval(reader, required(reader, group, "range"), range);
  read_interval(reader, required(reader, group, "fine"), fine);
  const double spacing = as_positive(reader, required(reader, group, "spacing"), 1);
  const double growth = as_at_least(reader, member(group, "growth"), 1, 1.05);
  if (fine[0] < range[0] || fine[1] > range[1]) {
    refuse(reader, member(group, "fine"), "must lie within the range (%g, %g)", range[0], range[1]);
  }
  GrowthZone zones[2] = {{0}};
  double cells = 0, width = 0;
  /* A zone too short to fill without breaking the bound on growth joins the fine part. */
  for (bool settled = false; !settled && no_error(reader->error);) {
    cells = qs_max(ceil((fine[1] - fine[0]) / spacing * (1 - 1e-12)), FEWEST_CELLS);
    width = (fine[1] - fine[0]) / cells;
    settled = true;
    for (int end = 0; end < 2; end++) {
      zones[end] = fit_growth_zone(fabs(range[end] - fine[end]) / width, growth);
      if (zones[end].ratio * growth < 1 - 1e-9) {
        fine[end] = range[end];
        settled = false;
      }
    }
  }
  if (cells + zones[0].cells + zones[1].cells > MAX_CELLS) {
    refuse(reader, member(group, "spacing"), "gives more than the limit of %d cells", MAX_CELLS);
  }
  if (!no_error(reader->error)) {
    return;
  }
  const int first = zones[0].cells, last = first + (int)cells;
  double *faces = new_faces(reader, axis, last + zones[1].cells);
  for (int k = 1; k < axis->cells; k++) {
    faces[k] = k < first  ? fine[0] - width * geometric_sum(zones[0].ratio, first - k)
               : k < last ? fine[0] + width * (k - first)
                          : fine[1] + width * geometric_sum(zones[1].ratio, k - last);
  }
  faces[0] = range[0];
  faces[axis->cells] = range[1];
}

static void read_listed(Reader *reader, const Setting *list, GridAxis *axis) {
  const int count = as_list(reader, list, MAX_CELLS + 1);
  if (count <= fewest_cells(reader)) {
    refuse(reader, list, "needs at least %d faces", fewest_cells(reader) + 1);
    return;
  }
  double *faces = new_faces(reader, axis, count - 1);
  for (int k = 0; k < count; k++) {
    faces[k] = as_number(reader, &list->items[k], 0);
    if (k > 0 && faces[k] <= faces[k - 1]) {
      refuse(reader, &list->items[k], "faces must rise, but %g follows %g", faces[k], faces[k - 1]);
    }
  }
}

static void read_axis(Reader *reader, const Setting *setting, GridAxis *axis) {
  const char *const *names =
      NAMES("faces", "range", "cells", "cluster", "fine", "spacing", "growth");
  enum { FIRST_COUNTED = 2, FIRST_GRADED = 4 };
  const Setting *group = as_group(reader, setting, names);
  bool graded = false;
  for (int k = 1; names[k]; k++) {
    forbid_both(reader, group, "faces", names[k]);
    for (int other = FIRST_COUNTED; k >= FIRST_GRADED && other < FIRST_GRADED; other++) {
      forbid_both(reader, group, names[other], names[k]);
      graded = graded || member(group, names[k]);
    }
  }
  if (member(group, "faces")) {
    read_listed(reader, member(group, "faces"), axis);
  } else if (graded) {
    read_graded(reader, group, axis);
  } else {
    read_counted(reader, group, axis);
  }
  for (int k = 0; k < axis->cells && no_error(reader->error); k++) {
    const double width = axis->faces[k + 1] - axis->faces[k];
    if (!(width > 1e-11 * fabs(axis->faces[k]) && width > 1e-40 && width < 1e40)) {
      refuse(reader, group, "the cell at %g is %g wide, which doubles cannot work with",
             axis->faces[k], width);
    }
  }
}

void read_grid(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting, NAMES("x", "y", "axisymmetric"));
  reader->spec->axisymmetric = reader->spec->scope.axisymmetric =
      as_boolean(reader, member(group, "axisymmetric"));
  read_axis(reader, required(reader, group, "x"), &reader->spec->grid[0]);
  read_axis(reader, required(reader, group, "y"), &reader->spec->grid[1]);
}

static double extreme_width(const GridAxis *axis, double (*pick)(double, double)) {
  double width = axis->faces[1] - axis->faces[0];
  for (int k = 1; k < axis->cells; k++) {
    width = pick(width, axis->faces[k + 1] - axis->faces[k]);
  }
  return width;
}

double smallest_width(const GridAxis *axis) {
  return extreme_width(axis, fmin);
}

double largest_width(const GridAxis *axis) {
  return extreme_width(axis, fmax);
}
