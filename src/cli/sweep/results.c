#include "cli/sweep/results.h"

#include "base/text.h"
#include "io/escape.h"
#include "io/json.h"
#include "io/render/chart.h"
#include "io/render/html.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const Sweep *sweep;
  Arena arena;
  json_t *figures; /* by dotted path, in the summary's order: each an array, by run */
  Charts charts;
} Results;

static void gather(Results *results, int run, const char *path, json_t *value) {
  const char *key = NULL;
  json_t *member = NULL;
  json_object_foreach(value, key, member) {
    Arena scratch = {0};
    gather(results, run, arena_printf(&scratch, "%s%s%s", path, *path ? "." : "", key), member);
    arena_free(&scratch);
  }
  if (json_is_number(value) || json_is_null(value)) {
    if (!json_object_get(results->figures, path)) {
      json_put(&results->figures, path, json_array());
    }
    json_t *column = json_object_get(results->figures, path);
    for (size_t k = json_array_size(column); k <= (size_t)run; k++) {
      json_array_append(column, k < (size_t)run ? json_null() : value);
    }
  }
}

static double figure_of(const json_t *column, int run) {
  const json_t *value = json_array_get(column, (size_t)run);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *status_of(const SweepRun *run) {
  return run->status ? run->status : "stopped";
}

static void write_table(FILE *file, const void *subject) {
  const Results *results = subject;
  const Sweep *sweep = results->sweep;
  const char *path = NULL;
  json_t *column = NULL;
  for (int run = -1; run < sweep->run_count; run++) { /* the header first */
    for (const SweptSetting *setting = sweep->settings;
         setting < sweep->settings + sweep->setting_count; setting++) {
      write_csv_text(file, run < 0 ? setting->key : setting->values[place_in(setting, run)]);
      fputc(',', file);
    }
    fputs(run < 0 ? "status" : status_of(&sweep->runs[run]), file);
    json_object_foreach(results->figures, path, column) {
      const double value = figure_of(column, run);
      fprintf(file, ",%s", run < 0 ? path : isnan(value) ? "" : decimal(value).text);
    }
    fputc('\n', file);
  }
}

static bool is_numeric(const SweptSetting *setting) {
  bool numeric = true;
  for (int k = 0; k < setting->count; k++) {
    numeric = numeric && !isnan(number_in(setting->values[k]));
  }
  return numeric;
}

/* The one with the most values, and numbers before words. */
static const SweptSetting *choose_abscissa(const Sweep *sweep) {
  const SweptSetting *best = sweep->settings;
  for (const SweptSetting *other = best; other < sweep->settings + sweep->setting_count; other++) {
    const int lead =
        (is_numeric(other) && other->count > 1) - (is_numeric(best) && best->count > 1);
    best = lead > 0 || (lead == 0 && other->count > best->count) ? other : best;
  }
  return best;
}

static int by_x(const void *a, const void *b) {
  const double first = ((const ChartPoint *)a)->x, second = ((const ChartPoint *)b)->x;
  return (first > second) - (first < second);
}

/* The other settings' values in a run. */
static const char *series_name(Results *results, const SweptSetting *along, int run) {
  const Sweep *sweep = results->sweep;
  const char *name = "";
  for (const SweptSetting *other = sweep->settings; other < sweep->settings + sweep->setting_count;
       other++) {
    const char *dot = strrchr(other->key, '.');
    if (other != along) {
      name = arena_printf(&results->arena, "%s %s=%s", name, dot ? dot + 1 : other->key,
                          other->values[place_in(other, run)]);
    }
  }
  return name;
}

/* The runs along the abscissa from `first`, in its order. `across` replaces it, if given. */
static void fill_series(Results *results, Series *series, const SweptSetting *along, int first,
                        const json_t *across, const json_t *up) {
  ChartPoint *points = series->points =
      arena_array(&results->arena, (size_t)along->count, sizeof *points);
  const bool numeric = is_numeric(along);
  for (int k = 0; k < along->count; k++) {
    points[k] =
        (ChartPoint){numeric ? number_in(along->values[k]) : k + 1, first + k * along->stride};
  }
  qsort(points, (size_t)along->count, sizeof *points, by_x);
  for (int k = 0; k < along->count; k++) {
    const int run = (int)points[k].y;
    const ChartPoint point = {across ? figure_of(across, run) : points[k].x, figure_of(up, run)};
    points[series->count] = point;
    series->count += !isnan(point.x + point.y);
  }
}

static bool varies(const json_t *column) {
  double low = INFINITY, high = -INFINITY;
  for (int run = 0; run < (int)json_array_size(column); run++) {
    low = fmin(figure_of(column, run), low);
    high = fmax(figure_of(column, run), high);
  }
  return low < high;
}

/* One figure against another, or with no other against the abscissa. */
static void add_chart(Results *results, const char *up, const char *across) {
  const SweptSetting *along = choose_abscissa(results->sweep);
  const json_t *x = across ? json_object_get(results->figures, across) : NULL,
               *y = json_object_get(results->figures, up);
  Charts *charts = &results->charts;
  if (charts->count == MAX_CHARTS || !varies(y) || (across && !varies(x))) {
    return;
  }
  const char *title = across ? arena_printf(&results->arena, "%s: the polar", up) : up;
  for (int run = 0; run < results->sweep->run_count; run++) {
    Series *series = place_in(along, run) == 0
                         ? add_series(charts, title, series_name(results, along, run))
                         : NULL;
    if (series) {
      fill_series(results, series, along, run, x, y);
    }
  }
  Chart *chart = &charts->items[charts->count - 1];
  chart->marks_points = true;
  chart->x_label =
      across ? across
      : is_numeric(along)
          ? along->key
          : arena_printf(&results->arena, "%s, by the value's place in its list", along->key);
  for (int d = 0; d < 2; d++) {
    double *range = d == 0 ? chart->x_range : chart->y_range;
    find_extremes(chart, d == 1, -INFINITY, range);
    if (range[0] > range[1]) { /* it varies only among the series that are left out */
      range[0] = range[1] = 0;
    }
    add_margins(range);
  }
}

/* What the flow did, as against what the run took. */
static bool is_result(const char *path) {
  return strchr(path, '.') && strncmp(path, "parameters.", strlen("parameters.")) != 0;
}

static void add_charts(Results *results) {
  const char *path = NULL;
  json_t *column = NULL;
  json_object_foreach(results->figures, path, column) {
    if (is_result(path)) {
      add_chart(results, path, NULL);
    }
    const char *dot = strrchr(path, '.');
    if (is_result(path) && strcmp(dot, ".cl_mean") == 0) {
      add_chart(results, path,
                arena_printf(&results->arena, "%.*s.cd_mean", (int)(dot - path), path));
    }
  }
  json_object_foreach(results->figures, path, column) {
    if (find_word(path, (const char *const[]){"time", "steps", "loop_seconds", NULL}) >= 0) {
      add_chart(results, path, NULL);
    }
  }
}

static void write_runs(FILE *file, const Results *results) {
  const char *path = NULL;
  json_t *column = NULL;
  fputs("<div class='wide'><table id='runs'>\n<tr><th>run</th><th>status</th><th>warnings</th>\n",
        file);
  json_object_foreach(results->figures, path, column) {
    if (is_result(path)) {
      write_element(file, "th", "", path);
    }
  }
  for (int k = 0; k < results->sweep->run_count; k++) {
    const SweepRun *run = &results->sweep->runs[k];
    fputs("</tr>\n<tr><th>", file);
    if (run->summary) {
      fputs("<a href='", file);
      write_url_segment(file, run->label);
      fputs("/report.html'>", file);
    }
    write_markup_text(file, run->label);
    fprintf(file, "%s</th><td>%s</td><td>%zu</td>", run->summary ? "</a>" : "", status_of(run),
            json_array_size(json_object_get(run->summary, "warnings")));
    json_object_foreach(results->figures, path, column) {
      if (is_result(path)) {
        write_number(file, figure_of(column, k));
      }
    }
  }
  fputs("</tr>\n</table></div>\n", file);
}

static void write_page(FILE *file, const void *subject) {
  const Results *results = subject;
  const Sweep *sweep = results->sweep;
  Arena scratch = {0};
  begin_page(file, arena_printf(&scratch, "%s: a sweep", sweep->name));
  for (const SweepRun *run = sweep->runs; run < sweep->runs + sweep->run_count; run++) {
    if (run->failure) {
      write_element(file, "p", " class='failure'",
                    arena_printf(&scratch, "%s: %s", run->label, run->failure));
    }
  }
  write_charts(file, &results->charts);
  fputs("<h2>Runs</h2>\n<p><a href='" SWEEP_TABLE_NAME "'>" SWEEP_TABLE_NAME
        "</a> has all their figures.</p>\n",
        file);
  write_runs(file, results);
  fputs("</html>\n", file);
  arena_free(&scratch);
}

bool write_results(Folder *folder, const Sweep *sweep, Error *error) {
  Results results = {sweep, .figures = json_object()};
  for (int k = 0; k < sweep->run_count; k++) {
    if (has_ended_well(&sweep->runs[k])) {
      gather(&results, k, "", sweep->runs[k].summary);
    }
  }
  if (!results.figures) {
    out_of_memory(sizeof(json_t));
  }
  for (int k = 0; k < sweep->setting_count; k++) {
    json_object_del(results.figures, sweep->settings[k].key);
  }
  add_charts(&results);
  if (folder_write(folder, SWEEP_TABLE_NAME, write_table, &results, error)) {
    folder_write(folder, "report.html", write_page, &results, error);
  }
  json_decref(results.figures);
  arena_free(&results.arena);
  return no_error(error);
}
