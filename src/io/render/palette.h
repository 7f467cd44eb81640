/* The 256 colours of a picture. One byte a pixel compresses several times as fast as three. */
#pragma once

#include "case/case.h"

#include <stdint.h>

/* Greys from white to black; the colour map, which has a middle level; its two ends again, for the
 * values that lie beyond it; and the map in coarse bands under a quarter, a half and three quarters
 * of ink, for the smooth edges of bodies and lines. */
enum { WHITE = 0, BLACK = 12, FIRST_LEVEL, LEVELS = 193, BELOW = FIRST_LEVEL + LEVELS, ABOVE };
enum { FIRST_BLEND = ABOVE + 1, BANDS = 16, FULL_INK = 4 };

typedef struct {
  uint8_t colours[256][3];
  uint8_t ink; /* the grey of bodies and lines */
} Palette;

Palette make_palette(Colormap map);
