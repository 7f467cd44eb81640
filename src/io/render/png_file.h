/* A canvas as a PNG file, with what is needed to read its colours as values. */
#pragma once

#include "io/render/canvas.h"
#include "io/render/palette.h"

typedef struct {
  const char *data;
  size_t size;
} Bytes;

typedef struct {
  Canvas canvas;
  double time, range[2]; /* in the text chunks "time" and "range" */
  size_t outlier_count;  /* for each pixel BELOW or ABOVE, in a private chunk: ... */
  float *outliers;       /* ... its value as a share of the range */
} PngImage;

Bytes encode_png(Arena *arena, const PngImage *image, const Palette *palette);

/* Fills an image that has room for its pixels and for `outlier_count` outliers. False if the file
 * has another size or palette, or if it has the image's range and so need not be read. */
bool read_png_unless_in_range(Bytes bytes, PngImage *image, const Palette *palette);
