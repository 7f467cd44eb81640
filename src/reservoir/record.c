#include "reservoir/record.h"

#include "flow/controls.h"
#include "reservoir/kernels.h"

const char *const volume_names[3] = {"water_injected", "water_produced", "oil_produced"};

/* Each open side is an opening, and so is each of its named parts. */
typedef struct {
  const char *name;
  int first, last; /* of the connections */
} Outlet;

/* The next from a cursor that starts at 0, or one with no name. */
static Outlet next_outlet(const Drives *drives, int *cursor) {
  for (; *cursor < 2 * drives->count; ++*cursor) {
    const int first = *cursor / 2;
    const bool whole_side = *cursor % 2 == 0;
    const Part *part = drives->items[first].part,
               *before = first > 0 ? drives->items[first - 1].part : NULL;
    if (part &&
        (whole_side ? !before || before->side != part->side : part->name && before != part)) {
      Outlet outlet = {whole_side ? side_names[part->side] : part->name, first, first};
      while (outlet.last < drives->count &&
             (whole_side ? drives->items[outlet.last].part->side == part->side
                         : drives->items[outlet.last].part == part)) {
        outlet.last++;
      }
      ++*cursor;
      return outlet;
    }
  }
  return (Outlet){0};
}

void add_reservoir_columns(Reservoir *reservoir) {
  static const char *const sampled[VALUES_A_SAMPLE] = {"u", "v", "p", "saturation"};
  const Case *spec = reservoir->spec;
  Domain *domain = &reservoir->domain;
  domain->history.columns = COLUMN_ENERGY;
  for (int k = 0; k < spec->reservoir->well_count * WELL_QUANTITIES; k++) {
    add_column(domain, spec->reservoir->wells[k / WELL_QUANTITIES].name,
               well_quantity_names[k % WELL_QUANTITIES]);
  }
  int cursor = 0;
  for (Outlet outlet = next_outlet(&reservoir->drives, &cursor); outlet.name;
       outlet = next_outlet(&reservoir->drives, &cursor)) {
    add_column(domain, outlet.name, "flow_rate");
    add_column(domain, outlet.name, "mean_pressure");
    add_column(domain, outlet.name, "water_cut");
  }
  add_column(domain, NULL, "oil_in_place");
  for (int k = 0; k < COUNT_OF(volume_names); k++) {
    add_column(domain, NULL, volume_names[k]);
  }
  for (int k = 0; k < spec->probe_count * VALUES_A_SAMPLE; k++) {
    add_column(domain, spec->probes[k / VALUES_A_SAMPLE].name, sampled[k % VALUES_A_SAMPLE]);
  }
  add_control_columns(domain);
}

/* The cut is of what leaves, or 1 if nothing does. */
static double *put_outlet(const Reservoir *reservoir, Outlet outlet, double *next) {
  double rate = 0, out = 0, water = 0, force = 0, length = 0;
  for (int k = outlet.first; k < outlet.last; k++) {
    const Reading *reading = &reservoir->readings[k];
    const int along = 1 - reservoir->drives.connections[k].axis;
    const Axis *axis = &reservoir->domain.mesh.axis[along];
    const double width = axis->width[cell_holding(axis, reservoir->drives.items[k].at[along])];
    rate += reading->rate;
    out += qs_max(-reading->rate, 0);
    water += qs_max(-reading->rate, 0) * reading->water_cut;
    force += reading->pressure * width;
    length += width;
  }
  *next++ = rate;
  *next++ = force / length;
  *next++ = out > 0 ? water / out : 1;
  return next;
}

static void predict(Reservoir *reservoir) {
  const Matching *match = &reservoir->spec->reservoir->match;
  const int first = (int)reservoir->progress.observed;
  int k = first;
  for (;
       k < match->count && match->measurements[k].time <= reservoir->domain.now.time * (1 + 1e-12);
       k++) {
    reservoir->predictions[k] = *quantity_of(&reservoir->readings[match->measurements[k].well],
                                             match->measurements[k].quantity);
  }
  record_measurements(reservoir->tape, first, k);
  reservoir->progress.observed = k;
}

void record_state(Reservoir *reservoir, double courant, int iterations) {
  const Case *spec = reservoir->spec;
  Domain *domain = &reservoir->domain;
  const Equations *equations = &reservoir->equations;
  const Tally *tally = &equations->tally;
  download(domain, reservoir->readings, equations->flood.readings,
           (size_t)equations->connections * sizeof(Reading));
  double *const row = domain->rows + (ptrdiff_t)domain->now.batch.rows++ * domain->history.columns,
                *next = row + COLUMN_ENERGY;
  for (int k = 0; k < equations->connections; k++) {
    reservoir->readings[k].pressure += reservoir->scales.datum;
  }
  row[COLUMN_STEP] = (double)domain->now.step;
  row[COLUMN_TIME] = domain->now.time;
  row[COLUMN_DT] = domain->now.dt[0];
  row[COLUMN_CFL] = courant;
  row[COLUMN_ITERATIONS] = iterations;
  row[COLUMN_RESIDUAL] = tally->drive > 0 ? equations->solve.peak / flow_scale(equations) : 0;
  row[COLUMN_DIVERGENCE] = tally->drive > 0 ? tally->imbalance / flow_scale(equations) : 0;
  for (int k = 0; k < equations->flood.wells * WELL_QUANTITIES; k++) {
    *next++ = *quantity_of(&reservoir->readings[k / WELL_QUANTITIES],
                           (WellQuantity)(k % WELL_QUANTITIES));
  }
  int cursor = 0;
  for (Outlet outlet = next_outlet(&reservoir->drives, &cursor); outlet.name;
       outlet = next_outlet(&reservoir->drives, &cursor)) {
    next = put_outlet(reservoir, outlet, next);
  }
  *next++ = oil_in_place(reservoir);
  for (int k = 0; k < COUNT_OF(volume_names); k++) {
    *next++ = tally->volumes[k];
  }
  if (spec->probe_count > 0) {
    OVER(domain, spec->probe_count * VALUES_A_SAMPLE, sample_reservoir, &domain->fields.mesh,
         &equations->flood, &reservoir->scales, &reservoir->probes);
    download(domain, next, reservoir->probes.values,
             (size_t)spec->probe_count * VALUES_A_SAMPLE * sizeof *next);
  }
  record_controls(domain, row, 1);
  predict(reservoir);
}

void copy_reservoir_field(const Reservoir *reservoir, int field, int component, double *to,
                          int stride) {
  const Domain *domain = &reservoir->domain;
  const QsGrid grid = cells_and(domain, field_overhang(field, 0), field_overhang(field, 1));
  OVER(domain, grid, export_reservoir, &domain->fields.mesh, &reservoir->equations.flood,
       &reservoir->scales, &(FieldCopy){field, component, grid.nx, stride, to});
}

void sample_reservoir_at(const Reservoir *reservoir, const double *points, int count,
                         double *values) {
  const Domain *domain = &reservoir->domain;
  const size_t size = (size_t)count * VALUES_A_SAMPLE;
  QsPool pool = {.backend = domain->backend};
  const PointSamples samples = {qs_pool_upload(&pool, points, 2 * (size_t)count, sizeof *points),
                                qs_pool_device(&pool, size, sizeof *values)};
  OVER(domain, (int)size, sample_reservoir, &domain->fields.mesh, &reservoir->equations.flood,
       &reservoir->scales, &samples);
  download(domain, values, samples.values, size * sizeof *values);
  qs_pool_free(&pool);
}
