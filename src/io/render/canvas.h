/* An image of one byte a pixel. Cairo draws on it how much of each pixel is covered, up to 255. */
#pragma once

#include "base/arena.h"

#include <cairo.h>
#include <stdint.h>

typedef struct {
  int width, height, stride;
  uint8_t *pixels; /* by rows from the top */
} Canvas;

Canvas blank_canvas(Arena *arena, int width, int height);

static inline uint8_t *pixel_at(const Canvas *canvas, int x, int y) {
  return canvas->pixels + (size_t)y * (size_t)canvas->stride + (size_t)x;
}

/* Take nothing from an arena in between. The second reports a lack of memory as an arena does. */
cairo_t *begin_drawing(const Canvas *canvas);
void end_drawing(cairo_t *pen);

typedef struct {
  double size, room; /* in pixels. The text shrinks to fit its room, unless that is zero. */
  double align;      /* the share of the text that lies before its place */
} Lettering;

/* UTF-8, in the system's sans-serif font or else in cairo's own. */
void draw_text(const Canvas *canvas, double x, double baseline, Lettering style, const char *text);
