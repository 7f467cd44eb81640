#include "io/render/body_charts.h"

#include "io/render/ticks.h"
#include "io/tables/csv.h"

#include <complex.h>

enum { HARMONICS = 4, MAX_PERIODS = 100, POINTS_A_CYCLE = 4, BINS = 2048 };

static void read_pressure(Series *series, Arena *arena, const char *path, double dynamic_pressure) {
  CsvReader table;
  size_t capacity = 0;
  if (csv_open(&table, arena, path, &(Error){0})) {
    const int x = csv_column(&table, "x"), p = csv_column(&table, "p");
    while (x >= 0 && p >= 0 && csv_next_row(&table)) {
      series->points =
          arena_grow(arena, series->points, (size_t)series->count, &capacity, sizeof(ChartPoint));
      series->points[series->count] = (ChartPoint){table.row[x], table.row[p] / dynamic_pressure};
      series->count += isfinite(table.row[p]);
    }
  }
  csv_close(&table);
}

/* The amplitude of each frequency over the last periods, under a Hann window. The steps differ in
 * length, so the Fourier integral is summed over equal bins of time. */
static void find_spectrum(Series *series, Arena *arena, const TimedValue *lift, size_t count,
                          double frequency, double strouhal) {
  const double end = lift[count - 1].time;
  const double span = qs_min(end - lift[0].time, MAX_PERIODS / frequency);
  double *sums = arena_array(arena, BINS, sizeof *sums);
  double *weights = arena_array(arena, BINS, sizeof *weights), sum = 0, total = 0;
  for (size_t k = count - 1; k > 0 && end - lift[k].time < span; k--) {
    const double share = (end - lift[k].time) / span;
    const double weight = pow(sin(M_PI * share), 2) * (lift[k].time - lift[k - 1].time);
    const int bin = (int)qs_min(BINS * share, BINS - 1);
    sums[bin] += weight * lift[k].value;
    weights[bin] += weight;
    sum += weight * lift[k].value;
    total += weight;
  }
  const double cycles = HARMONICS * frequency * span, mean = sum / total;
  series->count = total > 0 ? 1 + (int)qs_max(POINTS_A_CYCLE * cycles, CHART_WIDTH) : 0;
  series->points = arena_array(arena, (size_t)series->count, sizeof(ChartPoint));
  for (int n = 0; n < series->count; n++) {
    const double share = n / (series->count - 1.0);
    const double complex turn = cexp(2 * M_PI * I * share * cycles / BINS);
    double complex integral = 0;
    for (int bin = 0; bin < BINS; bin++) { /* Horner's rule */
      integral = integral * turn + (sums[bin] - mean * weights[bin]);
    }
    series->points[n] = (ChartPoint){share * HARMONICS * strouhal, 2 * cabs(integral) / total};
  }
}

static void add_spectrum(Charts *charts, Arena *arena, const Summary *summary, int b) {
  const Body *body = &summary->model->spec->bodies[b];
  const Statistics *statistics = &summary->history->statistics;
  double figures[BODY_FIGURES];
  body_figures(statistics, summary->model->flow, b, summary->steady, figures);
  const double strouhal = figures[FORCE_FIGURES - 1];
  Series *series = strouhal > 0 ? add_series(charts, "spectrum of cl", body->name) : NULL;
  if (series) {
    size_t count = 0;
    const TimedValue *lift = lift_series(statistics, b, &count);
    find_spectrum(series, arena, lift, count,
                  strouhal * body->reference_speed / body->reference_length, strouhal);
    find_chart(charts, "spectrum of cl")->x_label = "Strouhal number";
  }
}

void add_body_charts(Charts *charts, Arena *arena, Folder *folder, const Summary *summary) {
  const Case *spec = summary->model->spec;
  const int first = charts->count;
  for (int b = 0; b < spec->body_count && !summary->failure; b++) {
    const Body *body = &spec->bodies[b];
    Series *series =
        body->reference_length > 0 ? add_series(charts, "pressure coefficient", body->name) : NULL;
    if (series) {
      read_pressure(series, arena,
                    folder_path(folder, arena_printf(arena, "surface_%s.csv", body->name)),
                    spec->density * body->reference_speed * body->reference_speed / 2);
      find_chart(charts, "pressure coefficient")->x_label = "x, at the last state";
    }
    if (body->reference_length > 0) {
      add_spectrum(charts, arena, summary, b);
    }
  }
  for (Chart *chart = charts->items + first; chart < charts->items + charts->count; chart++) {
    find_extremes(chart, false, -INFINITY, chart->x_range);
    find_extremes(chart, true, -INFINITY, chart->y_range);
    if (chart->x_range[0] > chart->x_range[1]) { /* no part of the body is wet */
      chart->x_range[0] = chart->x_range[1] = chart->y_range[0] = chart->y_range[1] = 0;
    }
    widen_if_flat(chart->x_range);
    add_margins(chart->y_range);
  }
}
