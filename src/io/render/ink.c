#include "io/render/ink.h"

/* Cairo's coordinates have 24 bits before the point. */
static double within_reach(double at) {
  return qs_min(qs_max(at, -2e6), 2e6);
}

static void add_outline(cairo_t *pen, const Frame *frame, const Outline *outline, double right,
                        double up) {
  const PictureChoice *choice = frame->choice;
  for (int k = 0; k < outline->count; k++) {
    const Vertex *vertex = &outline->vertices[k];
    const double x = (vertex->at[0] + right - choice->window.low[0]) / window_side(choice, 0),
                 y = (choice->window.high[1] - vertex->at[1] - up) / window_side(choice, 1);
    cairo_line_to(pen, within_reach(x * frame->ink.width), within_reach(y * frame->ink.height));
    if (vertex->next <= k) {
      cairo_close_path(pen);
      cairo_new_sub_path(pen);
    }
  }
}

/* With its periodic images. */
static void add_body(cairo_t *pen, const Frame *frame, const Scene *scene, const Shape *body) {
  const int across = scene->period[0] > 0, up = scene->period[1] > 0;
  for (int y = -up; y <= up; y++) {
    for (int x = -across; x <= across; x++) {
      add_outline(pen, frame, &body->outline, x * scene->period[0], y * scene->period[1]);
    }
  }
}

/* It hides the bodies before it, as it does from the flow. */
static void outline_body(cairo_t *pen, const Frame *frame, const Scene *scene, const Shape *body) {
  cairo_save(pen);
  cairo_set_operator(pen, CAIRO_OPERATOR_CLEAR);
  if (body->invert) {
    cairo_set_fill_rule(pen, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_rectangle(pen, 0, 0, frame->ink.width, frame->ink.height);
  }
  add_body(pen, frame, scene, body);
  cairo_fill(pen);
  cairo_restore(pen);
  add_body(pen, frame, scene, body);
  cairo_stroke(pen);
}

void draw_bodies(const Frame *frame, const Scene *scene) {
  cairo_t *pen = begin_drawing(&frame->ink);
  cairo_set_line_width(pen, 1.5); /* for the parts that are thinner than a pixel */
  cairo_set_line_join(pen, CAIRO_LINE_JOIN_BEVEL);
  for (const Shape *body = scene->bodies; body < scene->bodies + scene->body_count; body++) {
    if (scene->scalar && conducts_in(scene->scalar, (int)(body - scene->bodies))) {
      outline_body(pen, frame, scene, body);
    } else if (body->invert) {
      cairo_push_group(pen);
      cairo_paint(pen);
      cairo_set_operator(pen, CAIRO_OPERATOR_CLEAR);
      add_body(pen, frame, scene, body);
      cairo_fill(pen);
      cairo_pop_group_to_source(pen);
      cairo_paint(pen);
      cairo_set_source_rgb(pen, 0, 0, 0);
    } else {
      add_body(pen, frame, scene, body);
      cairo_fill_preserve(pen);
      cairo_stroke(pen);
    }
  }
  for (const Well *well = scene->wells; well && well < scene->wells + scene->well_count; well++) {
    const Box *window = &frame->choice->window;
    const double x = (well->at[0] - window->low[0]) / window_side(frame->choice, 0),
                 y = (window->high[1] - well->at[1]) / window_side(frame->choice, 1);
    cairo_new_path(pen);
    cairo_arc(pen, within_reach(x * frame->ink.width), within_reach(y * frame->ink.height), 4, 0,
              2 * M_PI);
    cairo_fill(pen);
  }
  end_drawing(pen);
}

typedef struct {
  int width, height;
  double *values;
  double step[2]; /* in pixels. The first value lies at the frame's corner. */
} Raster;

/* Marching squares. A saddle's four crossings are joined in pairs as they come. */
static void add_crossings(cairo_t *pen, const Raster *grid, int i, int j, double level) {
  static const int corners[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
  const double *first = grid->values + j * grid->width + i;
  const double values[5] = {first[0], first[1], first[grid->width + 1], first[grid->width], *first};
  for (int k = 0, crossings = 0; k < 4; k++) {
    if ((values[k] < level) != (values[k + 1] < level) &&
        !isnan(values[0] + values[1] + values[2] + values[3])) {
      const double share = (level - values[k]) / (values[k + 1] - values[k]);
      const int *from = corners[k], *to = corners[k + 1];
      (crossings++ % 2 ? cairo_line_to : cairo_move_to)(
          pen, grid->step[0] * (i + from[0] + share * (to[0] - from[0])),
          grid->step[1] * (j + from[1] + share * (to[1] - from[1])));
    }
  }
}

static Raster sample_coarsely(Arena *arena, const Frame *frame, const Lattice *lattice,
                              double spacing) {
  const int pixels[2] = {frame->ink.width, frame->ink.height};
  Box window = frame->choice->window;
  Raster grid = {0};
  for (int d = 0; d < 2; d++) {
    const double squares = ceil(pixels[d] / spacing);
    *(d == 0 ? &grid.width : &grid.height) = (int)squares + 1;
    grid.step[d] = pixels[d] / squares;
    window.low[d] -= window_side(frame->choice, d) / squares / 2;
    window.high[d] += window_side(frame->choice, d) / squares / 2;
  }
  grid.values = arena_array(arena, (size_t)grid.width, (size_t)grid.height * sizeof(double));
  resample(lattice, &window, grid.width, grid.height, grid.values);
  return grid;
}

void draw_contours(const Frame *frame, const Lattice *lattice, const Levels *levels,
                   const double *range) {
  Arena scratch = {0};
  const double zoom = lay_out(frame->choice).zoom;
  const Raster grid = sample_coarsely(&scratch, frame, lattice, 3 * zoom);
  double low = range ? range[0] : INFINITY, high = range ? range[1] : -INFINITY;
  for (int k = 0; !range && k < grid.width * grid.height; k++) {
    low = fmin(low, grid.values[k]);
    high = fmax(high, grid.values[k]);
  }
  /* The contours of a uniform field would show only its rounding. */
  const bool varies = levels->values || high - low > 1e-9 * fabs(high + low);
  cairo_t *pen = begin_drawing(&frame->ink);
  cairo_set_line_width(pen, 1.1 * zoom);
  cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
  for (int n = 0; varies && n < levels->count; n++) {
    const double level =
        levels->values ? levels->values[n] : low + (high - low) * (n + 0.5) / levels->count;
    for (int j = 0; j + 1 < grid.height; j++) {
      for (int i = 0; i + 1 < grid.width; i++) {
        add_crossings(pen, &grid, i, j, level);
      }
    }
    cairo_stroke(pen);
  }
  end_drawing(pen);
  arena_free(&scratch);
}
