#include "io/render/plots.h"

#include "io/tables/csv.h"
#include "io/tables/history_file.h"

#include <string.h>

/* Each pixel's column keeps its lowest and highest point, so that no spike is lost. */
typedef struct {
  Series *series;
  int column;
  bool filled[CHART_WIDTH];
  ChartPoint extremes[CHART_WIDTH][2];
} Curve;

typedef struct {
  Arena *arena;
  Charts *charts;
  int count;
  Curve *curves[MAX_CHARTS * MAX_SERIES];
} Plots;

static void add_curve(Plots *plots, const char *title, const char *owner, int column) {
  Series *series = add_series(plots->charts, title, owner);
  if (series) {
    Curve *curve = plots->curves[plots->count++] = arena_array(plots->arena, 1, sizeof *curve);
    curve->series = series;
    curve->column = column;
  }
}

/* A body's coefficients come three columns after its forces, and say the same. */
static bool has_coefficient(const CsvReader *table, int column) {
  static const char *const coefficients[] = {".cd", ".cl", ".cm"};
  const char *later =
      column + FORCE_PARTS < table->columns ? table->names[column + FORCE_PARTS] : "";
  const size_t owner = strcspn(table->names[column], ".");
  bool found = false;
  for (int k = 0; k < FORCE_PARTS && strncmp(later, table->names[column], owner) == 0; k++) {
    found = found || strcmp(later + owner, coefficients[k]) == 0;
  }
  return found;
}

/* Columns are called OWNER.QUANTITY, SCALAR.QUANTITY.OWNER, or CONTROL. */
static void choose_curves(Plots *plots, const CsvReader *table) {
  static const int fixed[] = {COLUMN_ENERGY, COLUMN_ENSTROPHY, COLUMN_DT, COLUMN_ITERATIONS};
  for (int k = 0; k < COUNT_OF(fixed) && fixed[k] < table->columns; k++) {
    add_curve(plots, table->names[fixed[k]], "", fixed[k]);
  }
  for (int k = FIXED_COLUMNS; k < table->columns; k++) {
    char *name = arena_printf(plots->arena, "%s", table->names[k]), *dot = strrchr(name, '.');
    if (!dot) {
      add_curve(plots, arena_printf(plots->arena, "the control %s", name), "", k);
    } else if (!has_coefficient(table, k)) {
      const bool owner_first = dot == strchr(name, '.');
      *dot = '\0';
      add_curve(plots, owner_first ? dot + 1 : name, owner_first ? name : dot + 1, k);
    }
  }
}

static void add_point(Curve *curve, int place, ChartPoint point) {
  ChartPoint *extremes = curve->extremes[place];
  if (isfinite(point.y)) {
    extremes[0] = !curve->filled[place] || point.y < extremes[0].y ? point : extremes[0];
    extremes[1] = !curve->filled[place] || point.y > extremes[1].y ? point : extremes[1];
    curve->filled[place] = true;
  }
}

static void fill_series(Arena *arena, const Curve *curve) {
  Series *series = curve->series;
  series->points = arena_array(arena, CHART_WIDTH, sizeof *curve->extremes);
  for (int place = 0; place < CHART_WIDTH; place++) {
    const ChartPoint *extremes = curve->extremes[place];
    const int count = curve->filled[place] ? 1 + (extremes[0].x != extremes[1].x) : 0;
    for (int k = 0; k < count; k++) {
      series->points[series->count++] = extremes[k ^ (extremes[0].x > extremes[1].x)];
    }
  }
}

/* The spike of a sudden start may run off the plot. */
static void choose_ranges(Chart *chart, double end) {
  double later[2], *range = chart->y_range;
  chart->x_range[1] = end;
  find_extremes(chart, true, 0, range);
  find_extremes(chart, true, end / 20, later);
  if (!(later[0] <= later[1])) {
    later[0] = range[0] = range[0] <= range[1] ? range[0] : 0;
    later[1] = range[1] = qs_max(range[0], range[1]);
  }
  const double reach = qs_max(later[1] - later[0], 0.1 * qs_max(fabs(later[0]), fabs(later[1])));
  range[0] = qs_max(range[0], later[0] - reach);
  range[1] = qs_min(range[1], later[1] + reach);
  add_margins(range);
}

bool read_plots(Charts *charts, Arena *arena, Folder *folder, double end, Error *error) {
  Plots plots = {.arena = arena, .charts = charts};
  end = end > 0 && isfinite(end) ? end : 1;
  CsvReader table;
  if (csv_open(&table, arena, folder_path(folder, HISTORY_NAME), error)) {
    choose_curves(&plots, &table);
    while (plots.count > 0 && csv_next_row(&table)) {
      const double time = table.row[COLUMN_TIME];
      const int place = (int)qs_min(qs_max(CHART_WIDTH * time / end, 0), CHART_WIDTH - 1);
      for (int k = 0; k < plots.count; k++) {
        add_point(plots.curves[k], place, (ChartPoint){time, table.row[plots.curves[k]->column]});
      }
    }
  }
  csv_close(&table);
  for (int k = 0; k < plots.count; k++) {
    fill_series(arena, plots.curves[k]);
  }
  for (int k = 0; k < charts->count; k++) {
    choose_ranges(&charts->items[k], end);
  }
  return no_error(error);
}
