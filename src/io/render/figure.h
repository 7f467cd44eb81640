/* A frame laid out with its title, axes and colour bar, as a PNG file; and the way back. */
#pragma once

#include "io/render/frame.h"

#include <stdio.h>

bool write_figure(FILE *file, const Frame *frame, const double range[2]);

/* Fills a blank frame from its file, to within half a level of the colour map. False if the file
 * has this range already, or has been taken away or changed. */
bool read_figure_unless_in_range(const char *path, const Frame *frame, const double range[2]);
