/* Where the parts of a picture lie, in pixels from its top left corner. */
#pragma once

#include "case/case.h"

typedef struct {
  int left, top, width, height;
} Area;

typedef struct {
  int width, height;
  double zoom; /* by which the picture's `width` magnifies all, text and lines too */
  Area field, bar;
} Layout;

static inline double window_side(const PictureChoice *choice, int d) {
  return choice->window.high[d] - choice->window.low[d];
}

/* The field has its window's aspect. */
Layout lay_out(const PictureChoice *choice);
