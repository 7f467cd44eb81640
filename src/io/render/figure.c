#include "io/render/figure.h"

#include "io/render/png_file.h"
#include "io/render/ticks.h"

enum { LEFT_MARGIN = 84, RIGHT_MARGIN = 44, TOP_MARGIN = 40, BOTTOM_MARGIN = 92, TICK = 5 };
enum { BAR_WIDTH = 2 * LEVELS, BAR_HEIGHT = 16, BAR_FROM_BOTTOM = 50 };

typedef struct {
  int left, top, width, height;
} Area;

/* Video encoders want even sides. */
static Canvas make_page(Arena *arena, const Frame *frame) {
  const int width = LEFT_MARGIN + (int)qs_max(frame->bodies.width, BAR_WIDTH) + RIGHT_MARGIN;
  const int height = TOP_MARGIN + frame->bodies.height + BOTTOM_MARGIN;
  return white_canvas(arena, width + width % 2, height + height % 2);
}

static Area centred(const Canvas *page, int top, int width, int height) {
  return (Area){LEFT_MARGIN + (page->width - LEFT_MARGIN - RIGHT_MARGIN - width) / 2, top, width,
                height};
}

static Area field_area(const Canvas *page, const Frame *frame) {
  return centred(page, TOP_MARGIN, frame->bodies.width, frame->bodies.height);
}

static void blacken(const Canvas *page, Area area) {
  for (int k = 0; k < area.width * area.height; k++) {
    *pixel_at(page, area.left + k % area.width, area.top + k / area.width) = BLACK;
  }
}

static void draw_border(const Canvas *page, Area area) {
  blacken(page, (Area){area.left - 1, area.top - 1, area.width + 2, 1});
  blacken(page, (Area){area.left - 1, area.top + area.height, area.width + 2, 1});
  blacken(page, (Area){area.left - 1, area.top, 1, area.height});
  blacken(page, (Area){area.left + area.width, area.top, 1, area.height});
}

static void mark_below(const Canvas *page, Area area, double low, double high) {
  const Ticks ticks = choose_ticks(low, high, (int)qs_max(area.width / 80.0, 1));
  for (int k = 0; k < ticks.count; k++) {
    const int x = area.left - 1 + (int)lround(ticks.share[k] * (area.width + 1));
    blacken(page, (Area){x, area.top + area.height, 1, TICK});
    draw_text(page, x, area.top + area.height + TICK + 4 + LETTER_HEIGHT, 0.5, ticks.label[k]);
  }
}

static void mark_beside(const Canvas *page, Area area, double low, double high) {
  const Ticks ticks = choose_ticks(low, high, (int)qs_max(area.height / 70.0, 1));
  for (int k = 0; k < ticks.count && (k == 0 || area.height > 2 * LETTER_HEIGHT); k++) {
    const int y = area.top + area.height - (int)lround(ticks.share[k] * (area.height + 1));
    blacken(page, (Area){area.left - TICK, y, TICK, 1});
    draw_text(page, area.left - TICK - 5, y + LETTER_HEIGHT / 2, 1, ticks.label[k]);
  }
}

static void draw_surroundings(const Canvas *page, const Frame *frame, const double range[2]) {
  const PictureChoice *choice = frame->choice;
  const Area field = field_area(page, frame);
  const Area bar = centred(page, page->height - BAR_FROM_BOTTOM, BAR_WIDTH, BAR_HEIGHT);
  for (int k = 0; k < BAR_WIDTH * BAR_HEIGHT; k++) {
    *pixel_at(page, bar.left + k % BAR_WIDTH, bar.top + k / BAR_WIDTH) =
        (uint8_t)(FIRST_LEVEL + k % BAR_WIDTH * LEVELS / BAR_WIDTH);
  }
  draw_border(page, field);
  draw_border(page, bar);
  mark_below(page, field, choice->window.low[0], choice->window.high[0]);
  mark_beside(page, field, choice->window.low[1], choice->window.high[1]);
  mark_below(page, bar, range[0], range[1]);
  char text[96];
  snprintf(text, sizeof text, "%.26s%s", choice->label,
           field_components(choice->field) > 1 ? " magnitude" : "");
  draw_text(page, LEFT_MARGIN, TOP_MARGIN - 14, 0, text);
  snprintf(text, sizeof text, "t = %.5g", frame->time);
  draw_text(page, page->width - RIGHT_MARGIN - 13 * LETTER_WIDTH, TOP_MARGIN - 14, 0, text);
}

bool write_figure(FILE *file, const Frame *frame, const double range[2]) {
  Arena scratch = {0};
  PngImage image = {make_page(&scratch, frame), frame->time, .range = {range[0], range[1]},
                    .outliers = arena_array(&scratch, pixel_count(frame), sizeof(float))};
  const Area area = field_area(&image.canvas, frame);
  const bool scale_is_fixed = frame->choice->range[0] < frame->choice->range[1];
  for (int k = 0; k < area.width * area.height; k++) {
    const double share = (frame->values[k] - range[0]) / (range[1] - range[0]);
    const double level = share * (LEVELS - 1) + 0.5;
    uint8_t *pixel = pixel_at(&image.canvas, area.left + k % area.width, area.top + k / area.width);
    if (frame->bodies.pixels[k] != WHITE) {
      *pixel = frame->bodies.pixels[k];
    } else if (level >= 0 && level < LEVELS) {
      *pixel = (uint8_t)(FIRST_LEVEL + (int)level);
    } else {
      *pixel = level < 0 ? BELOW : ABOVE;
      image.outliers[image.outlier_count] = (float)share;
      image.outlier_count += !scale_is_fixed;
    }
  }
  draw_surroundings(&image.canvas, frame, range);
  const Palette palette = make_palette(is_diverging(frame->choice));
  const bool written = write_png(file, &image, &palette);
  arena_free(&scratch);
  return written;
}

bool read_figure_unless_in_range(const char *path, const Frame *frame, const double range[2]) {
  Arena scratch = {0};
  PngImage image = {.canvas = make_page(&scratch, frame), .range = {range[0], range[1]}};
  const Area area = field_area(&image.canvas, frame);
  bool good = read_png_unless_in_range(&scratch, path, &image);
  size_t used = 0;
  for (int k = 0; good && k < area.width * area.height; k++) {
    const int pixel =
        *pixel_at(&image.canvas, area.left + k % area.width, area.top + k / area.width);
    double share = (pixel - FIRST_LEVEL) / (LEVELS - 1.0);
    if (pixel >= BELOW) {
      good = used < image.outlier_count;
      share = good ? (double)image.outliers[used++] : 0;
    }
    frame->bodies.pixels[k] = pixel < FIRST_LEVEL ? (uint8_t)pixel : WHITE;
    frame->values[k] = image.range[0] + share * (image.range[1] - image.range[0]);
  }
  arena_free(&scratch);
  return good;
}
