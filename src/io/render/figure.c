#include "io/render/figure.h"

#include "io/render/ticks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICK = 5, MARK_SIZE = 17, LABEL_SIZE = 20 }; /* in pixels, before the zoom */

typedef struct {
  Canvas canvas;
  Layout layout;
  int rule;          /* the width of borders and ticks */
  bool saturated[2]; /* whether any value lies below, or above, the bar */
} Page;

static Page blank_page(Arena *arena, const PictureChoice *choice) {
  const Layout layout = lay_out(choice);
  return (Page){blank_canvas(arena, layout.width, layout.height), layout,
                .rule = (int)qs_max(round(layout.zoom), 1)};
}

static void blacken(const Page *page, Area area) {
  cairo_t *pen = begin_drawing(&page->canvas);
  cairo_rectangle(pen, area.left, area.top, area.width, area.height);
  cairo_fill(pen);
  end_drawing(pen);
}

/* The inside is painted over later. */
static void draw_border(const Page *page, Area area) {
  const int rule = page->rule;
  blacken(page,
          (Area){area.left - rule, area.top - rule, area.width + 2 * rule, area.height + 2 * rule});
}

static void draw_axis_below(const Page *page, Area area, double low, double high,
                            const char *label) {
  const double zoom = page->layout.zoom, middle = area.left + area.width / 2.0;
  const int floor = area.top + area.height, rule = page->rule;
  Ticks ticks = choose_ticks(low, high, (int)qs_max(area.width / (80 * zoom), 1));
  if (ticks.count > 1 && strlen(ticks.label[0]) + strlen(ticks.label[1]) > 13) { /* would touch */
    ticks = choose_ticks(low, high, (int)qs_max(area.width / (140 * zoom), 1));
  }
  for (int k = 0; k < ticks.count && (k == 0 || area.width > 70 * zoom); k++) {
    const int x = area.left - rule + (int)lround(ticks.share[k] * (area.width + rule));
    blacken(page, (Area){x, floor, rule, (int)ceil(zoom * TICK)});
    draw_text(&page->canvas, x, floor + zoom * 23, (Lettering){zoom * MARK_SIZE, .align = 0.5},
              ticks.label[k]);
  }
  draw_text(&page->canvas, middle, floor + zoom * 47,
            (Lettering){zoom * LABEL_SIZE, 1.95 * (page->layout.width - middle), .align = 0.5},
            label);
}

static void draw_axis_beside(const Page *page, Area area, double low, double high) {
  const double zoom = page->layout.zoom;
  const int length = (int)ceil(zoom * TICK);
  const Ticks ticks = choose_ticks(low, high, (int)qs_max(area.height / (60 * zoom), 1));
  double letters = 0;
  for (int k = 0; k < ticks.count && (k == 0 || area.height > 24 * zoom); k++) {
    const int y = area.top + area.height - (int)lround(ticks.share[k] * (area.height + page->rule));
    blacken(page, (Area){area.left - length, y, length, page->rule});
    draw_text(&page->canvas, area.left - zoom * 9, y + zoom * 6,
              (Lettering){zoom * MARK_SIZE, zoom * 72, .align = 1}, ticks.label[k]);
    letters = qs_max(letters, (double)strlen(ticks.label[k]));
  }
  draw_text(&page->canvas, area.left - zoom * qs_min(24 + 10 * letters, 86),
            area.top + area.height / 2.0 + zoom * 5, (Lettering){zoom * LABEL_SIZE, .align = 1},
            "y");
}

/* Turns the cover of text and lines into greys. */
static void shade(const Canvas *canvas) {
  const size_t count = (size_t)canvas->stride * (size_t)canvas->height;
  uint8_t *pixels = canvas->pixels;
  for (size_t k = 0; k < count; k++) {
    pixels[k] = (uint8_t)((pixels[k] * BLACK + 128) >> 8);
  }
}

static void paint_field(Page *page, const Frame *frame, uint8_t full_ink, PngImage *image) {
  const Area area = page->layout.field;
  const double low = image->range[0], per_value = 1 / (image->range[1] - low);
  const double *values = frame->values;
  for (int y = 0; y < area.height; y++) {
    uint8_t *pixels = pixel_at(&page->canvas, area.left, area.top + y);
    const uint8_t *cover = pixel_at(&frame->ink, 0, y);
    for (int x = 0; x < area.width; x++) {
      const double share = (*values++ - low) * per_value, level = share * (LEVELS - 1) + 0.5;
      const int ink = (cover[x] * FULL_INK + 127) / 255;
      if (ink == 0 && level >= 0 && level < LEVELS) {
        pixels[x] = (uint8_t)(FIRST_LEVEL + (int)level);
      } else if (ink == FULL_INK || isnan(share)) {
        pixels[x] = full_ink;
      } else if (ink > 0) {
        const int band = (int)qs_min(qs_max(share * BANDS, 0), BANDS - 1);
        pixels[x] = (uint8_t)(FIRST_BLEND + (ink - 1) * BANDS + band);
      } else {
        pixels[x] = level < 0 ? BELOW : ABOVE;
        page->saturated[level >= 0] = true;
        if (image->outliers) {
          image->outliers[image->outlier_count++] = (float)share;
        }
      }
    }
  }
}

/* An end beyond which there are values gets a point. */
static void paint_bar(const Page *page) {
  const Area bar = page->layout.bar;
  for (int y = 0; y < bar.height; y++) {
    uint8_t *row = pixel_at(&page->canvas, bar.left, bar.top + y);
    for (int x = 0; x < bar.width; x++) {
      row[x] = (uint8_t)(FIRST_LEVEL + lround((x + 0.5) * (LEVELS - 1) / bar.width));
    }
    const size_t reach = (size_t)(bar.height - abs(2 * y + 1 - bar.height));
    memset(row - page->rule - reach, BELOW, page->saturated[0] ? reach : 0);
    memset(row + bar.width + page->rule, ABOVE, page->saturated[1] ? reach : 0);
  }
}

Bytes encode_figure(Arena *arena, const Frame *frame, const double range[2]) {
  const PictureChoice *choice = frame->choice;
  const Palette palette = make_palette(choice->colormap);
  Arena scratch = {0};
  Page page = blank_page(&scratch, choice);
  const Area field = page.layout.field;
  const double zoom = page.layout.zoom;
  draw_border(&page, field);
  draw_border(&page, page.layout.bar);
  draw_axis_below(&page, field, choice->window.low[0], choice->window.high[0], "x");
  draw_axis_beside(&page, field, choice->window.low[1], choice->window.high[1]);
  draw_axis_below(&page, page.layout.bar, range[0], range[1], choice->label);
  draw_text(&page.canvas, field.left, field.top - zoom * 13, (Lettering){.size = zoom * LABEL_SIZE},
            arena_printf(&scratch, "t = %.5g", frame->time));
  shade(&page.canvas);
  PngImage image = {page.canvas, frame->time, .range = {range[0], range[1]}};
  if (!has_fixed_range(choice)) {
    image.outliers = arena_array(&scratch, pixel_count(frame), sizeof(float));
  }
  paint_field(&page, frame, palette.ink, &image);
  paint_bar(&page);
  const Bytes png = encode_png(arena, &image, &palette);
  arena_free(&scratch);
  return png;
}

bool read_figure_unless_in_range(Bytes png, const Frame *frame, const double range[2]) {
  const Palette palette = make_palette(frame->choice->colormap);
  Arena scratch = {0};
  const Page page = blank_page(&scratch, frame->choice);
  const Area area = page.layout.field;
  PngImage image = {page.canvas, .range = {range[0], range[1]}, .outlier_count = pixel_count(frame),
                    .outliers = arena_array(&scratch, pixel_count(frame), sizeof(float))};
  bool good = read_png_unless_in_range(png, &image, &palette);
  double *values = frame->values;
  size_t used = 0;
  for (int y = 0; good && y < area.height; y++) {
    for (int x = 0; good && x < area.width; x++) {
      const int pixel = *pixel_at(&page.canvas, area.left + x, area.top + y);
      double share = (pixel - FIRST_LEVEL) * (1 / (LEVELS - 1.0));
      int ink = pixel < FIRST_LEVEL ? FULL_INK : 0;
      if (pixel >= FIRST_BLEND) {
        ink = 1 + (pixel - FIRST_BLEND) / BANDS;
        share = ((pixel - FIRST_BLEND) % BANDS + 0.5) / BANDS;
      } else if (pixel >= BELOW) {
        good = used < image.outlier_count;
        share = good ? (double)image.outliers[used++] : 0;
      }
      *pixel_at(&frame->ink, x, y) = (uint8_t)(255 * ink / FULL_INK);
      *values++ = image.range[0] + share * (image.range[1] - image.range[0]);
    }
  }
  arena_free(&scratch);
  return good;
}
