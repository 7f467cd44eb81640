#include "case/outline.h"

#include <math.h>
#include <string.h>

static bool same_point(const double *a, const double *b) {
  return a[0] == b[0] && a[1] == b[1];
}

void add_vertex(Outline *outline, double x, double y) {
  const Vertex vertex = {{x, y}, outline->count + 1};
  if (outline->count > outline->loop_start &&
      same_point(vertex.at, outline->vertices[outline->count - 1].at)) {
    return;
  }
  if (outline->count == outline->capacity) {
    outline->capacity = 2 * outline->count + 16;
    Vertex *vertices = arena_array(outline->arena, (size_t)outline->capacity, sizeof *vertices);
    for (int k = 0; k < outline->count; k++) {
      vertices[k] = outline->vertices[k];
    }
    outline->vertices = vertices;
  }
  outline->vertices[outline->count++] = vertex;
}

void close_loop(Outline *outline) {
  const int first = outline->loop_start;
  if (outline->count > first + 1) {
    const double *start = outline->vertices[first].at, *second = outline->vertices[first + 1].at;
    const double *end = outline->vertices[outline->count - 1].at;
    outline->count -= hypot(end[0] - start[0], end[1] - start[1]) <=
                      1e-9 * hypot(second[0] - start[0], second[1] - start[1]);
  }
  if (outline->count < first + 3) {
    outline->count = first;
  } else {
    outline->vertices[outline->count - 1].next = first;
  }
  outline->loop_start = outline->count;
}

/* Twice the area of the triangle a b c: positive if it turns left. */
static double turn(const double *a, const double *b, const double *c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

Moments moments_of(const Outline *outline) {
  const Vertex *v = outline->vertices;
  Moments sums = {0};
  for (int k = 0; k < outline->count; k++) {
    const double *from = v[k].at, *to = v[v[k].next].at, area = 0.5 * turn(v[0].at, from, to);
    sums.area += area;
    sums.perimeter += hypot(to[0] - from[0], to[1] - from[1]);
    for (int d = 0; d < 2; d++) {
      const double a = from[d] - v[0].at[d], b = to[d] - v[0].at[d];
      sums.centroid[d] += area * (a + b) / 3;
      sums.polar += area * (a * a + a * b + b * b) / 6;
    }
  }
  for (int d = 0; d < 2 && outline->count > 0; d++) {
    sums.polar -= sums.centroid[d] * sums.centroid[d] / sums.area;
    sums.centroid[d] = v[0].at[d] + sums.centroid[d] / sums.area;
  }
  return sums;
}

static int loop_end(const Outline *outline, int first) {
  int last = first;
  while (outline->vertices[last].next > last) {
    last++;
  }
  return last + 1;
}

/* Twice the signed area. */
static double loop_area(const Vertex *v, int first, int end) {
  double area = 0;
  for (int k = first; k < end; k++) {
    area += turn(v[first].at, v[k].at, v[v[k].next].at);
  }
  return area;
}

int find_flat_loop(const Outline *outline) {
  for (int first = 0; first < outline->count; first = loop_end(outline, first)) {
    if (loop_area(outline->vertices, first, loop_end(outline, first)) == 0) {
      return first;
    }
  }
  return -1;
}

/* Whether a ray from the loop towards +x crosses the other loops an odd number of times. */
static bool is_hole(const Outline *outline, int first, int end) {
  const Vertex *v = outline->vertices;
  const double *at = v[first].at;
  bool odd = false;
  for (int k = 0; k < outline->count; k++) {
    const double *a = v[k].at, *b = v[v[k].next].at;
    if ((a[1] > at[1]) != (b[1] > at[1]) && (k < first || k >= end)) {
      odd ^= (turn(a, b, at) > 0) == (b[1] > a[1]);
    }
  }
  return odd;
}

void orient_loops(Outline *outline) {
  Vertex *v = outline->vertices;
  for (int first = 0, end = 0; first < outline->count; first = end) {
    end = loop_end(outline, first);
    const bool backwards = (loop_area(v, first, end) < 0) != is_hole(outline, first, end);
    for (int a = first + 1, b = end - 1; backwards && a < b; a++, b--) {
      double kept[2];
      memcpy(kept, v[a].at, sizeof kept);
      memcpy(v[a].at, v[b].at, sizeof kept);
      memcpy(v[b].at, kept, sizeof kept);
    }
  }
}

static bool edges_meet(const double *a, const double *b, const double *c, const double *d) {
  for (int axis = 0; axis < 2; axis++) {
    if ((a[axis] < c[axis] && a[axis] < d[axis] && b[axis] < c[axis] && b[axis] < d[axis]) ||
        (a[axis] > c[axis] && a[axis] > d[axis] && b[axis] > c[axis] && b[axis] > d[axis])) {
      return false;
    }
  }
  return turn(a, b, c) * turn(a, b, d) <= 0 && turn(c, d, a) * turn(c, d, b) <= 0;
}

static Box run_box(const Outline *outline, int first, int end) {
  Box box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (int k = first; k < end && k < outline->count; k++) {
    const double *a = outline->vertices[k].at, *b = outline->vertices[outline->vertices[k].next].at;
    for (int d = 0; d < 2; d++) {
      box.low[d] = fmin(box.low[d], fmin(a[d], b[d]));
      box.high[d] = fmax(box.high[d], fmax(a[d], b[d]));
    }
  }
  return box;
}

/* Whether a box lies clear of the edge's own box, or of its line. */
static bool misses_box(const double *a, const double *b, const Box *box) {
  int left = 0, right = 0;
  for (int d = 0; d < 2; d++) {
    if ((a[d] < box->low[d] && b[d] < box->low[d]) ||
        (a[d] > box->high[d] && b[d] > box->high[d])) {
      return true;
    }
  }
  for (int corner = 0; corner < 4; corner++) {
    const double at[2] = {corner & 1 ? box->high[0] : box->low[0],
                          corner & 2 ? box->high[1] : box->low[1]};
    left += turn(a, b, at) > 0;
    right += turn(a, b, at) < 0;
  }
  return left == 4 || right == 4;
}

/* Each edge is held against the boxes of runs of edges first. */
int find_self_crossing(const Outline *outline) {
  enum { RUN = 64 };
  const Vertex *v = outline->vertices;
  const int runs = (outline->count + RUN - 1) / RUN;
  Arena scratch = {0};
  Box *boxes = arena_array(&scratch, (size_t)runs, sizeof *boxes);
  for (int run = 0; run < runs; run++) {
    boxes[run] = run_box(outline, run * RUN, (run + 1) * RUN);
  }
  int found = -1;
  for (int a = 0; a < outline->count && found < 0; a++) {
    for (int b = a + 1; b < outline->count; b++) {
      if (b % RUN == 0 && misses_box(v[a].at, v[v[a].next].at, &boxes[b / RUN])) {
        b += RUN - 1;
      } else if (v[a].next != b && v[b].next != a &&
                 edges_meet(v[a].at, v[v[a].next].at, v[b].at, v[v[b].next].at)) {
        found = a;
      }
    }
  }
  arena_free(&scratch);
  return found;
}

void widen(Outline *outline, double distance) {
  Arena scratch = {0};
  Vertex *v = outline->vertices;
  double(*shift)[2] = arena_array(&scratch, (size_t)outline->count, sizeof *shift);
  for (int k = 0; k < outline->count; k++) {
    const double dx = v[v[k].next].at[0] - v[k].at[0], dy = v[v[k].next].at[1] - v[k].at[1];
    const double scale = distance / fmax(hypot(dx, dy), 1e-300);
    const int ends[] = {k, v[k].next};
    for (int end = 0; end < 2; end++) {
      shift[ends[end]][0] += scale * dy;
      shift[ends[end]][1] -= scale * dx;
    }
  }
  for (int k = 0; k < outline->count; k++) {
    v[k].at[0] += shift[k][0];
    v[k].at[1] += shift[k][1];
  }
  arena_free(&scratch);
}

void subdivide(Outline *outline, double longest) {
  enum { MAX_PIECES = 1024 };
  const Outline coarse = *outline;
  *outline = (Outline){.arena = coarse.arena};
  for (int k = 0; k < coarse.count; k++) {
    const double *a = coarse.vertices[k].at, *b = coarse.vertices[coarse.vertices[k].next].at;
    const int pieces = (int)fmin(ceil(hypot(b[0] - a[0], b[1] - a[1]) / longest), MAX_PIECES);
    for (int piece = 0; piece < pieces; piece++) {
      add_vertex(outline, a[0] + (b[0] - a[0]) * piece / pieces,
                 a[1] + (b[1] - a[1]) * piece / pieces);
    }
    if (coarse.vertices[k].next < k) {
      close_loop(outline);
    }
  }
}

Box bounding_box(const Outline *outline) {
  return run_box(outline, 0, outline->count);
}

double outline_reach(const Outline *outline) {
  double reach = 0;
  for (int k = 0; k < outline->count; k++) {
    reach = fmax(hypot(outline->vertices[k].at[0], outline->vertices[k].at[1]), reach);
  }
  return reach;
}
