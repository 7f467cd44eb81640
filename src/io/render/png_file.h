/* A canvas as a PNG file, with what is needed to read its colours as values. */
#pragma once

#include "io/render/canvas.h"

#include <stdio.h>

typedef struct {
  Canvas canvas;
  double time, range[2]; /* in the text chunks "time" and "range" */
  size_t outlier_count;  /* for each pixel BELOW or ABOVE, in a private chunk: ... */
  float *outliers;       /* ... its value as a share of the range */
} PngImage;

bool write_png(FILE *file, const PngImage *image, const Palette *palette);

/* Fills an image whose canvas is of the right size already. False if the file is not such a one,
 * or if it has the image's range and so need not be read. */
bool read_png_unless_in_range(Arena *arena, const char *path, PngImage *image);
