#include "flow/grid/sampling_on_cpu.h"

#include "expr/tiles.h"
#include "quadsparse/cpu_loops.h"

typedef struct {
  const SampledFormula *formula;
  TilePoints lattice;
  double time;
} TiledSampling;

static void sample_tiles(const void *shared, QsShare share, UNUSED QsTotals *totals) {
  const TiledSampling *a = shared;
  for (int bottom = share.first * TILE_HEIGHT; bottom < share.last * TILE_HEIGHT;
       bottom += TILE_HEIGHT) {
    for (int left = 0; left < a->lattice.nx; left += TILE_WIDTH) {
      const TilePoints points = tile_at(a->lattice, left, bottom);
      Tile tile;
      evaluate_tile(&a->formula->program, points, a->time, &tile);
      for (int j = 0; j < points.ny; j++) {
        for (int i = 0; i < points.nx; i++) {
          store_sample(a->formula, left + i, bottom + j, tile.values[j][i]);
        }
      }
    }
  }
}

void sample_by_tiles(QsBackend *backend, const Fields *f, const Sampling *sampling, QsGrid extent) {
  if (backend->status == QS_OK) {
    const Axis *x = &f->mesh.axis[0], *y = &f->mesh.axis[1];
    const int c = sampling->component;
    const TilePoints lattice = {c == 0 ? x->face : x->centre, c == 1 ? y->face : y->centre,
                                extent.nx, extent.ny};
    const TiledSampling tiled = {&sampling->formula, lattice, sampling_time(f, sampling)};
    QsTotals none;
    qs_cpu_run(backend, "sample_forcing", sample_tiles, &tiled, rows_of_tiles(lattice), &none);
  }
}
