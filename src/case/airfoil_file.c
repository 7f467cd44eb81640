#include "case/airfoil_file.h"

#include "case/shape_checks.h"
#include "case/sheet.h"

/* As shares of the chord: how far the surfaces may cross, and how far they are then parted. */
#define MAX_OVERLAP_DEPTH 1e-3
#define PARTING 1e-7

typedef struct {
  double at[3];
  int numbers;
  const SheetRow *row;
} Point;

typedef struct {
  Sheet sheet;
  Point *points;
  int count;
  const SheetRow *slip; /* a doubtful row just after the last point, or NULL */
  double nose, chord;
  Error *error;
} Section;

/* `numbers` is 0 unless the row holds nothing else. */
static Point point_of(const SheetRow *row) {
  Point point = {.row = row};
  for (int k = 0; k < row->count; k++) {
    double number = 0;
    if (*row->cells[k] && !read_number(row->cells[k], &number)) {
      return (Point){.row = row};
    }
    if (*row->cells[k] && point.numbers++ < 3) {
      point.at[point.numbers - 1] = number;
    }
  }
  return point;
}

/* Before the points may come a title, headers, a count, or the box of an MSES grid; between them,
 * labels; and after them, any note. */
static void gather_points(Section *s) {
  bool title = true;
  for (const SheetRow *row = s->sheet.rows; row < s->sheet.rows + s->sheet.count; row++) {
    if (row->comment) {
      continue;
    }
    const Point point = point_of(row);
    if (point.numbers == 2 || point.numbers == 3) {
      if (s->slip) {
        refuse_row(&s->sheet, s->slip, s->error);
      } else if (point.at[0] == 999 && point.at[1] == 999) {
        set_error(s->error, EXIT_BAD_INPUT,
                  "%s:%d: another element starts here; give each its own file and body",
                  s->sheet.path, row->line);
      }
      s->points[s->count++] = point;
    } else if (!s->slip && !title && (s->count > 0 || point.numbers == 0) &&
               !holds_labels(row, filled_column(row, 0), filled_column(row, 1))) {
      s->slip = row;
    }
    title = false;
  }
  if (s->count < 3) {
    if (s->slip) {
      refuse_row(&s->sheet, s->slip, s->error);
    }
    set_error(s->error, EXIT_BAD_INPUT, "%s holds fewer than three rows of x and y", s->sheet.path);
  }
}

/* Of three columns, the constant one is the span. The first row may be a pair of counts. */
static void drop_span(Section *s) {
  const Point *last = &s->points[s->count - 1];
  bool varies[3] = {false, false, false};
  for (const Point *point = s->points + (s->points[0].numbers == 2); point <= last; point++) {
    if (point->numbers != s->points[1].numbers) {
      refuse_row(&s->sheet, point->row, s->error);
    }
    for (int d = 0; d < 3; d++) {
      varies[d] = varies[d] || point->at[d] != last->at[d];
    }
  }
  const int span = !varies[2] ? 2 : !varies[1] ? 1 : 0;
  if (varies[span]) {
    set_error(s->error, EXIT_BAD_INPUT,
              "%s:%d: expected x, y and at most a constant z, with a point as the decimal mark, "
              "but all three columns vary",
              s->sheet.path, s->points[1].row->line);
  }
  for (Point *point = s->points; point <= last; point++) {
    for (int d = span; d < 2 && point->numbers == 3; d++) {
      point->at[d] = point->at[d + 1];
    }
  }
}

static void measure_chord(Section *s, int from) {
  double tail = -INFINITY;
  s->nose = INFINITY;
  for (int k = from; k < s->count; k++) {
    s->nose = qs_min(s->points[k].at[0], s->nose);
    tail = qs_max(s->points[k].at[0], tail);
  }
  s->chord = tail - s->nose;
}

/* Two whole numbers count each surface's points, or a curve's points and the curves. But in
 * millimetres they may be the trailing edge, which the next point or the last one lies beside. */
static void drop_counts(Section *s) {
  measure_chord(s, 1);
  const double *first = s->points[0].at, *next = s->points[1].at;
  const double a = first[0], b = first[1], rest = s->count - 1;
  const bool is_tail = next[0] > s->nose + s->chord / 2 && next[0] <= a &&
                       hypot(a - s->points[s->count - 1].at[0], b - next[1]) < 0.1 * s->chord;
  if (!is_tail && a >= 2 && b >= 1 && a == floor(a) && b == floor(b)) {
    if (a + b == rest || a * b == rest) {
      s->points++;
      s->count--;
    } else if (b >= 2) {
      set_error(s->error, EXIT_BAD_INPUT, "%s: line %d promises %g + %g points, but %g follow",
                s->sheet.path, s->points[0].row->line, a, b, rest);
    }
  }
  measure_chord(s, 0);
}

/* The distance in x between the first and the last point, in chords. */
static double opening(const Section *s) {
  return fabs(s->points[s->count - 1].at[0] - s->points[0].at[0]) / s->chord;
}

/* Two surfaces that run the same way show by a leap back between them. The first is turned round.
 */
static void join_surfaces(Section *s) {
  Point *p = s->points;
  const SheetRow *last = p[s->count - 1].row;
  const double way = p[0].at[0] < s->nose + s->chord / 2 ? 1 : -1;
  int second = 1;
  while (second < s->count && way * (p[second - 1].at[0] - p[second].at[0]) < s->chord / 2) {
    second++;
  }
  const bool leaps = opening(s) > 0.1 && second + 1 < s->count;
  for (int a = 0, b = second - 1; leaps && a < b; a++, b--) {
    const Point kept = p[a];
    p[a] = p[b];
    p[b] = kept;
  }
  if (s->slip && s->slip->count <= 3 && opening(s) > 1e-3) { /* it is the missing last point */
    refuse_row(&s->sheet, s->slip, s->error);
  } else if (opening(s) > 0.1) {
    set_error(s->error, EXIT_BAD_INPUT,
              "%s: the points stop at line %d without going round; is the file cut short?",
              s->sheet.path, last->line);
  }
}

/* Leaves out the points that repeat one of the two before, so that vertex k is point k. */
static void add_points(Section *s, Outline *outline) {
  for (int k = 0; k < s->count; k++) {
    const double x = (s->points[k].at[0] - s->nose) / s->chord, y = s->points[k].at[1] / s->chord;
    const double *back = outline->count > 1 ? outline->vertices[outline->count - 2].at : NULL;
    const int place = outline->count;
    if (!back || back[0] != x || back[1] != y) {
      add_vertex(outline, x, y);
      s->points[place] = s->points[k];
    }
  }
  close_loop(outline);
}

/* Rounded digits let the surfaces touch or cross where they are close, as at a cusped trailing
 * edge. On an anticlockwise loop, the upper one runs towards the nose and the lower one away from
 * it. */
static void part_surfaces(Outline *outline) {
  Vertex *v = outline->vertices;
  const double turn = moments_of(outline).area > 0 ? 1 : -1;
  for (int k = 0, before = outline->count - 1; k < outline->count; before = k++) {
    double *at = v[k].at;
    const double in = at[0] - v[before].at[0], out = v[v[k].next].at[0] - at[0];
    const double way = in * out >= 0 ? in + out : 0, up = way < 0 ? turn : -turn;
    for (int e = 0; way != 0 && e < outline->count; e++) {
      const double *a = v[e].at, *b = v[v[e].next].at;
      if (e != k && e != before && (b[0] - a[0]) * way < 0 &&
          (at[0] - a[0]) * (at[0] - b[0]) <= 0) {
        const double other = a[1] + (b[1] - a[1]) * (at[0] - a[0]) / (b[0] - a[0]);
        const double depth = up * (other - at[1]);
        at[1] = depth > -PARTING / 2 && depth < MAX_OVERLAP_DEPTH ? other + up * PARTING : at[1];
      }
    }
  }
}

static void check_loop(const Section *s, Outline *outline) {
  if (moments_of(outline).area == 0) {
    set_error(s->error, EXIT_BAD_INPUT, "%s: the points enclose no area", s->sheet.path);
  } else if (find_self_crossing(outline) >= 0) {
    part_surfaces(outline);
    const int crossing = find_self_crossing(outline);
    if (crossing >= 0) {
      const Point *from = &s->points[crossing], *to = &s->points[outline->vertices[crossing].next];
      set_error(s->error, EXIT_BAD_INPUT,
                "%s:%d: the outline crosses or touches itself, on the edge from (%.15g, %.15g) to "
                "(%.15g, %.15g) on line %d",
                s->sheet.path, from->row->line, from->at[0], from->at[1], to->at[0], to->at[1],
                to->row->line);
    }
  }
  orient_loops(outline);
}

bool read_airfoil_file(const InputFile *input, Outline *outline, Error *error) {
  Arena scratch = {0};
  Section s = {.sheet = read_sheet(&scratch, input, error), .error = error};
  s.points = arena_array(&scratch, (size_t)s.sheet.count, sizeof *s.points);
  gather_points(&s);
  if (no_error(error)) {
    drop_span(&s);
    drop_counts(&s);
  }
  if (!(s.chord > 0 && isfinite(s.chord))) {
    set_error(error, EXIT_BAD_INPUT, "%s: the points span no chord in x", input->path);
  }
  if (no_error(error)) {
    join_surfaces(&s);
    add_points(&s, outline);
  }
  if (outline->count > MAX_POLYGON_POINTS) {
    set_error(error, EXIT_BAD_INPUT, "%s has more than the limit of %d points", input->path,
              MAX_POLYGON_POINTS);
  }
  if (no_error(error)) {
    check_loop(&s, outline);
  }
  arena_free(&scratch);
  return no_error(error);
}
