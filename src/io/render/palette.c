#include "io/render/palette.h"

#include <string.h>

enum { KNOTS = 17 };

/* Viridis, inferno and plasma are evenly spaced samples of the tables of N. Smith, S. van der Walt
 * and E. Firing (github.com/BIDS/colormap; CC0, in the public domain). Straight lines between them
 * keep within 7 of 255 of those. Blue to red changes evenly in Oklab's lightness from its middle.
 */
static const uint32_t knots[COLORMAPS][KNOTS] = {
    [VIRIDIS] = {0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26818e,
                 0x21908c, 0x1f9f88, 0x28ae80, 0x3ebc74, 0x5dc963, 0x82d34c, 0xabdc32, 0xd5e21a,
                 0xfde725},
    [INFERNO] = {0x000004, 0x0b0724, 0x210c4a, 0x3c0965, 0x57106d, 0x70196e, 0x89226a, 0xa32b61,
                 0xbb3755, 0xd14644, 0xe35932, 0xf1711e, 0xf98d0a, 0xfcab0f, 0xf9ca32, 0xf2e865,
                 0xfcffa4},
    [PLASMA] = {0x0d0887, 0x310596, 0x4c02a1, 0x6600a7, 0x7e03a8, 0x9511a2, 0xa92396, 0xbb3587,
                0xcb4778, 0xd9596a, 0xe66c5c, 0xf07f4f, 0xf89441, 0xfdab33, 0xfdc328, 0xf9dd25,
                0xf0f921},
    [BLUE_RED] = {0x0b499a, 0x205db3, 0x3772c8, 0x5188d9, 0x6e9ee6, 0x8db4ef, 0xaecaf4, 0xd1e0f5,
                  0xf5f5f5, 0xf4d6d2, 0xf0b8b1, 0xe89b92, 0xdd7f74, 0xcd635a, 0xba4a42, 0xa4332d,
                  0x8b1e1c}};

static uint8_t mix(unsigned from, unsigned to, double share) {
  return (uint8_t)lround(from + share * ((double)to - from));
}

Palette make_palette(Colormap map) {
  enum { PER_KNOT = (LEVELS - 1) / (KNOTS - 1), PER_BAND = (LEVELS - 1) / BANDS };
  Palette palette = {.ink = map == BLUE_RED ? 9 : 1};
  uint8_t(*colours)[3] = palette.colours;
  for (int k = WHITE; k <= BLACK; k++) {
    memset(colours[k], 255 - 255 * k / BLACK, 3);
  }
  for (int c = 0; c < 3; c++) {
    const int shift = 16 - 8 * c;
    for (int k = 0; k < LEVELS; k++) {
      const uint32_t *knot = &knots[map][k / PER_KNOT];
      colours[FIRST_LEVEL + k][c] = mix(knot[0] >> shift & 255, knot[k < LEVELS - 1] >> shift & 255,
                                        k % PER_KNOT / (double)PER_KNOT);
    }
    colours[BELOW][c] = colours[FIRST_LEVEL][c];
    colours[ABOVE][c] = colours[FIRST_LEVEL + LEVELS - 1][c];
    for (int ink = 1; ink < FULL_INK; ink++) {
      for (int band = 0; band < BANDS; band++) {
        colours[FIRST_BLEND + (ink - 1) * BANDS + band][c] =
            mix(colours[FIRST_LEVEL + band * PER_BAND + PER_BAND / 2][c], colours[palette.ink][c],
                ink / (double)FULL_INK);
      }
    }
  }
  return palette;
}
