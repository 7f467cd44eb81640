#include "io/render/match_report.h"

#include "io/render/chart.h"
#include "io/render/html.h"

/* One quantity of one well: the data, or with predictions a run's values at their times. */
static Series series_of(Arena *arena, const Matching *match, Measurement like, const char *name,
                        const double *predictions) {
  Series series = {name, .scattered = !predictions};
  size_t capacity = 0;
  for (int k = 0; k < match->count; k++) {
    const Measurement *measurement = &match->measurements[k];
    const ChartPoint point = {measurement->time, predictions ? predictions[k] : measurement->value};
    if (measurement->well == like.well && measurement->quantity == like.quantity &&
        isfinite(point.y)) {
      series.points =
          arena_grow(arena, series.points, (size_t)series.count, &capacity, sizeof point);
      series.points[series.count++] = point;
    }
  }
  return series;
}

static Chart well_chart(Arena *arena, const Summary *summary, Measurement like) {
  const ReservoirCase *spec = summary->model->spec->reservoir;
  const Matching *match = &spec->match;
  const double end = match->measurements[match->count - 1].time;
  Chart chart = {
      arena_printf(arena, "%s.%s", spec->wells[like.well].name, well_quantity_names[like.quantity]),
      .shaded_span = qs_max(end - match->until, 0), .shade = "forecast",
      .x_range = {0, end > 0 ? 1.02 * end : 1}};
  chart.shaded_span += chart.shaded_span > 0 ? 0.02 * end : 0;
  chart.series[chart.count++] = series_of(arena, match, like, "data", NULL);
  chart.series[chart.count++] = series_of(arena, match, like, summary->match ? "matched" : "run",
                                          summary->model->reservoir->predictions);
  if (summary->match) {
    chart.series[chart.count++] =
        series_of(arena, match, like, "first", summary->match->first_predictions);
  }
  find_extremes(&chart, true, 0, chart.y_range);
  add_margins(chart.y_range);
  return chart;
}

static void add_chart(FILE *file, Charts *charts, Chart chart) {
  if (charts->count == MAX_CHARTS) {
    write_charts(file, charts);
    charts->count = 0;
  }
  charts->items[charts->count++] = chart;
}

static Chart search_chart(Arena *arena, const MatchRecord *record) {
  Chart chart = {"log10 of the misfit", "iteration",
                 .x_range = {0, qs_max((double)record->count - 1, 1)}, .count = 1};
  chart.series[0] =
      (Series){"", (int)record->count, arena_array(arena, record->count, sizeof(ChartPoint)),
               record->count == 1};
  for (size_t k = 0; k < record->count; k++) {
    chart.series[0].points[k] =
        (ChartPoint){(double)k, log10(qs_max(record->rows[k].misfit, 1e-20))};
  }
  find_extremes(&chart, true, 0, chart.y_range);
  add_margins(chart.y_range);
  return chart;
}

static void write_figures(FILE *file, const Summary *summary) {
  const Case *spec = summary->model->spec;
  const Matching *match = &spec->reservoir->match;
  double figures[MATCH_FIGURES];
  match_figures(summary, figures);
  fputs("<div class='tables'><table id='match'>\n", file);
  for (int k = 0; k < MATCH_FIGURES; k++) {
    if (!isnan(figures[k])) {
      write_row(file, match_figure_names[k], figures[k]);
    }
  }
  for (int k = 0; k < match->parameter_count; k++) {
    const Parameter *parameter = &spec->scope.parameters[match->parameters[k]];
    write_row(file, parameter->name, parameter->value);
  }
  fputs("</table></div>\n", file);
}

void write_match(FILE *file, const Summary *summary) {
  const ReservoirCase *spec = summary->model->spec->reservoir;
  if (!spec || !spec->match.path) {
    return;
  }
  Arena scratch = {0};
  Charts *charts = arena_array(&scratch, 1, sizeof *charts);
  write_element(file, "h2", "", summary->match ? "The match" : "Against the data");
  write_figures(file, summary);
  for (int k = 0; k < spec->well_count * WELL_QUANTITIES; k++) {
    const Chart chart = well_chart(&scratch, summary,
                                   (Measurement){.well = k / WELL_QUANTITIES,
                                                 .quantity = (WellQuantity)(k % WELL_QUANTITIES)});
    if (chart.series[0].count > 0) {
      add_chart(file, charts, chart);
    }
  }
  if (summary->match) {
    add_chart(file, charts, search_chart(&scratch, summary->match));
  }
  write_charts(file, charts);
  if (summary->match && summary->match->has_maps) {
    fputs("<h2>Permeability</h2>\n<p>Many maps fit the same data. This is the most probable under "
          "the prior, "
          "and is smoother than the rock.</p>\n"
          "<figure><img src='" FIRST_MAP_NAME "' alt='the first permeability'></figure>\n"
          "<figure><img src='" MATCHED_MAP_NAME "' alt='the matched permeability'></figure>\n",
          file);
  }
  arena_free(&scratch);
}
