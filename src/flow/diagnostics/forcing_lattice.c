#include "flow/diagnostics/forcing_lattice.h"

#include "expr/tiles.h"
#include "quadsparse/cpu_loops.h"

enum { MAX_TIMES = 4 };

/* With one time it gives the DriveTotals, and with those of curvature_of the Curvature. */
typedef struct {
  const Program *forcing;
  TilePoints lattice;
  double times[MAX_TIMES];
  int time_count;
} Look;

QS_INLINE DriverSample sample_in(const Tile tiles[2], int i, int j) {
  return (DriverSample){.values = {[SPEEDS] = tiles[0].values[j][i], tiles[1].values[j][i]}};
}

static void look_at_tile(const Look *look, TilePoints points, QsTotals *totals) {
  Tile tiles[MAX_TIMES][2];
  for (int k = 0; k < 2 * look->time_count; k++) {
    evaluate_tile(&look->forcing[k % 2], points, look->times[k / 2], &tiles[k / 2][k % 2]);
  }
  for (int j = 0; j < points.ny; j++) {
    for (int i = 0; i < points.nx && look->time_count == 1; i++) {
      const DriveTotals drive = drive_of(sample_in(tiles[0], i, j));
      const QsTotals term = qs_pack_totals(&drive, 1, QS_MAXIMA(DriveTotals, 1));
      qs_combine(totals, &term, 1, QS_MAXIMA(DriveTotals, 1));
    }
    for (int i = 0; i < points.nx && look->time_count == MAX_TIMES; i++) {
      const Curvature curvature =
          curvature_of(sample_in(tiles[0], i, j), sample_in(tiles[1], i, j),
                       sample_in(tiles[2], i, j), sample_in(tiles[3], i, j));
      const QsTotals term = qs_pack_totals(&curvature, 0, QS_MAXIMA(Curvature, 0));
      qs_combine(totals, &term, 0, QS_MAXIMA(Curvature, 0));
    }
  }
}

static void look_at_tiles(const void *shared, QsShare share, QsTotals *totals) {
  const Look *look = shared;
  for (int row = share.first; row < share.last; row++) {
    for (int left = 0; left < look->lattice.nx; left += TILE_WIDTH) {
      look_at_tile(look, tile_at(look->lattice, left, row * TILE_HEIGHT), totals);
    }
  }
}

static QsTotals look_at_lattice(QsBackend *backend, const Drivers *drivers, const char *name,
                                Look look) {
  const Axis *axis = drivers->mesh.axis;
  double positions[2][SAMPLE_SIDE];
  for (int d = 0; d < 2; d++) {
    for (int k = 0; k < sample_count(&axis[d]); k++) {
      positions[d][k] = sample_position(&axis[d], k);
    }
  }
  look.forcing = drivers->forcing;
  look.lattice =
      (TilePoints){positions[0], positions[1], sample_count(&axis[0]), sample_count(&axis[1])};
  QsTotals totals;
  qs_cpu_run(backend, name, look_at_tiles, &look, rows_of_tiles(look.lattice), &totals);
  return totals;
}

Curvature lattice_curvature(QsBackend *backend, const Drivers *drivers) {
  const double t = drivers->control.integrator->time, dt = coming_step(&drivers->control);
  const Look look = {.times = {0, t, t + GOLDEN_SHARE * dt, t + dt}, .time_count = MAX_TIMES};
  const QsTotals totals = look_at_lattice(backend, drivers, "gauge_curvature", look);
  Curvature curvature;
  qs_unpack_totals(&totals, 0, QS_MAXIMA(Curvature, 0), &curvature);
  return curvature;
}

DriveTotals lattice_drive(QsBackend *backend, const Drivers *drivers) {
  const double end = drivers->control.integrator->time + coming_step(&drivers->control);
  const QsTotals totals =
      look_at_lattice(backend, drivers, "gauge_drive", (Look){.times = {end}, .time_count = 1});
  DriveTotals drive;
  qs_unpack_totals(&totals, 1, QS_MAXIMA(DriveTotals, 1), &drive);
  return drive;
}
