/* One frame of a picture: a field's value at each pixel of its window, and the ink over it. */
#pragma once

#include "io/render/canvas.h"
#include "io/render/layout.h"

typedef struct {
  const PictureChoice *choice;
  double time;
  Canvas ink;     /* of the bodies and the lines */
  double *values; /* by rows from the top; not a number in a body */
} Frame;

Frame blank_frame(Arena *arena, const PictureChoice *choice, double time);

static inline size_t pixel_count(const Frame *frame) {
  return (size_t)frame->ink.width * (size_t)frame->ink.height;
}

/* A lattice's values at the centres of an image's pixels, by rows from the top. */
void resample(const Lattice *lattice, const Box *window, int width, int height, double *values);

/* The range that the values need, but for those under ink. */
void find_range(const Frame *frame, double range[2]);
