/* A frame with its time, axes and colour bar, as a PNG file; and the way back. */
#pragma once

#include "io/render/frame.h"
#include "io/render/png_file.h"

Bytes encode_figure(Arena *arena, const Frame *frame, const double range[2]);

/* Fills a blank frame from its file, to within half a level of the colour map. False if the file
 * has this range already, or is not laid out and coloured as the frame would be. */
bool read_figure_unless_in_range(Bytes png, const Frame *frame, const double range[2]);
