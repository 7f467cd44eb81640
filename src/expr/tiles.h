/* Evaluates a program over a tile of a lattice at once, on a CPU. A part that uses only one of x
 * and y is worked out once a column or a row. The values have the bits of `evaluate`. */
#pragma once

#include "expr/program.h"

enum { TILE_WIDTH = 32, TILE_HEIGHT = 16 };

typedef struct {
  const double *x, *y;
  int nx, ny;
} TilePoints;

typedef struct {
  double values[TILE_HEIGHT][TILE_WIDTH];
} Tile;

/* The tile of a lattice that starts at its point (i, j). */
static inline TilePoints tile_at(TilePoints lattice, int i, int j) {
  const int nx = lattice.nx - i, ny = lattice.ny - j;
  return (TilePoints){lattice.x + i, lattice.y + j, nx < TILE_WIDTH ? nx : TILE_WIDTH,
                      ny < TILE_HEIGHT ? ny : TILE_HEIGHT};
}

/* The lattice as a loop over whole rows of tiles. */
static inline QsGrid rows_of_tiles(TilePoints lattice) {
  return (QsGrid){.nx = lattice.nx * TILE_HEIGHT, .ny = (lattice.ny - 1) / TILE_HEIGHT + 1};
}

void evaluate_tile(const Program *program, TilePoints points, double t, Tile *tile);
