#include "cli/validate/benchmarks.h"

#include "case/table.h"
#include "io/embedded.h"
#include "io/tables/csv.h"
#include "io/tables/period.h"

#include <string.h>

typedef struct {
  int count;
  TableRow *rows;
} Rows;

/* Two columns of one of the run's files; none if it lacks them. */
static Rows read_columns(RunResults *results, const char *stem, const char *at, const char *value) {
  Arena *arena = &results->arena;
  CsvReader table;
  Rows found = {0};
  size_t capacity = 0;
  if (csv_open(&table, arena, arena_printf(arena, "%s/%s.csv", results->folder, stem),
               &(Error){0})) {
    const int columns[] = {csv_column(&table, at), csv_column(&table, value)};
    while (columns[0] >= 0 && columns[1] >= 0 && csv_next_row(&table)) {
      found.rows = arena_grow(arena, found.rows, (size_t)found.count, &capacity, sizeof(TableRow));
      found.rows[found.count++] = (TableRow){table.row[columns[0]], table.row[columns[1]]};
    }
  }
  csv_close(&table);
  return found;
}

static double value_at(Rows curve, double at) {
  for (int k = 1; k < curve.count; k++) {
    const TableRow *a = &curve.rows[k - 1], *b = &curve.rows[k];
    if (at >= a->at && at <= b->at) {
      return a->value + (b->value - a->value) * (at - a->at) / (b->at - a->at);
    }
  }
  return NAN;
}

/* The largest miss of u on the vertical centreline (0), or of v on the horizontal one (1). */
static double centreline_error(RunResults *results, const char *source, int c) {
  const char *component = c == 0 ? "u" : "v";
  const Rows ours = read_columns(results, c == 0 ? "line_vertical" : "line_horizontal",
                                 c == 0 ? "y" : "x", component);
  InputFile table = {
      .path = arena_printf(&results->arena, "configs/reference/%s_%s.csv", source, component)};
  table.bytes = embedded_text(table.path);
  table.size = strlen(table.bytes);
  Scope theirs = {.tables = &(Table){0}};
  const bool read =
      add_table(&results->arena, &theirs, source, &table, (ColumnChoice[2]){0}, &(Error){0});
  double largest = read ? 0 : NAN;
  for (int k = 0; k < theirs.row_count; k++) {
    const double error = fabs(value_at(ours, theirs.rows[k].at) - theirs.rows[k].value);
    largest = error > largest || isnan(error) ? error : largest;
  }
  return largest;
}

/* Where a curve changes sign past x = 1, clear of a corner's or a body's small eddies; but only if
 * it does so just `count` times. */
static double sign_change(Rows curve, int which, int count) {
  double found = NAN;
  int seen = 0;
  for (int k = 1; k < curve.count; k++) {
    const TableRow *a = &curve.rows[k - 1], *b = &curve.rows[k];
    if (a->at > 1 && (a->value < 0) != (b->value < 0) && seen++ == which) {
      found = a->at - a->value * (b->at - a->at) / (b->value - a->value);
    }
  }
  return seen == count ? found : NAN;
}

static double reattachment(RunResults *results, const char *wall, int which) {
  return sign_change(read_columns(results, wall, "x", "shear"), which, 1);
}

static double bubble_end(RunResults *results, const char *wall, int which) {
  return sign_change(read_columns(results, wall, "x", "shear"), which, 2);
}

/* From the rear of a cylinder of unit diameter at the origin. */
static double wake_length(RunResults *results, const char *line, int which) {
  return sign_change(read_columns(results, line, "x", "u"), which, 1) - 0.5;
}

static double last_value(RunResults *results, const char *column, UNUSED int which) {
  const Rows history = read_columns(results, "history", "time", column);
  return history.count > 0 ? history.rows[history.count - 1].value : NAN;
}

/* Of u on the vertical centreline (0), or of v on the horizontal one (1). */
static double line_maximum(RunResults *results, const char *line, int c) {
  const Rows curve = read_columns(results, line, "x", c == 0 ? "u" : "v");
  double maximum = NAN;
  for (int k = 0; k < curve.count; k++) {
    maximum = fmax(curve.rows[k].value, maximum);
  }
  return maximum;
}

static double drop_from_front(RunResults *results, const char *back, int which) {
  return last_value(results, "front.p", which) - last_value(results, back, which);
}

static double body_figure(RunResults *results, const char *name, UNUSED int which) {
  void *first = json_object_iter(json_object_get(results->summary, "bodies"));
  const json_t *figure = json_object_get(json_object_iter_value(first), name);
  return json_is_number(figure) ? json_number_value(figure) : NAN;
}

/* Morison's cd (0) and ci (1), from the force's fundamental over the last period. The cylinder has
 * unit diameter, and moves at -cos(2 pi t / 5). */
static double morison(RunResults *results, const char *column, int which) {
  const double period = 5, w = 2 * M_PI / period;
  const Rows force = read_columns(results, "history", "time", column);
  double sum = 0, span = 0;
  for (int k = 1; k < force.count; k++) {
    const double t = force.rows[k].at, dt = t - force.rows[k - 1].at;
    if (t > force.rows[force.count - 1].at - period + 1e-9) {
      sum += dt * force.rows[k].value * (which == 0 ? cos(w * t) : sin(w * t));
      span += dt;
    }
  }
  return span > 0 ? sum / span * (which == 0 ? 3 * M_PI / 2 : -8 / (M_PI * w)) : NAN;
}

/* Of a column, over the last quarter of the run. */
static double late_frequency(RunResults *results, const char *column, UNUSED int which) {
  const Rows curve = read_columns(results, "history", "time", column);
  const int count = curve.count / 4;
  TimedValue *series = arena_array(&results->arena, (size_t)count, sizeof *series);
  double mean = 0;
  for (int k = 0; k < count; k++) {
    const TableRow row = curve.rows[curve.count - count + k];
    series[k] = (TimedValue){row.at, row.value};
    mean += row.value / count;
  }
  return count > 0 ? main_frequency(series, (size_t)count, mean) : NAN;
}

/* The mean rate at which a column falls, over the second half of the run. */
static double settling_speed(RunResults *results, const char *column, UNUSED int which) {
  const Rows curve = read_columns(results, "history", "time", column);
  const TableRow end = curve.count > 0 ? curve.rows[curve.count - 1] : (TableRow){NAN, NAN};
  return (value_at(curve, end.at / 2) - end.value) / (end.at / 2);
}

static double match_figure(RunResults *results, const char *name, UNUSED int which) {
  const json_t *figure = json_object_get(json_object_get(results->summary, "match"), name);
  return json_is_number(figure) ? json_number_value(figure) : NAN;
}

/* The pore volumes injected when the cut reaches half the front's (0), or the cut after one (1). */
static double core_figure(RunResults *results, const char *column, int which) {
  const double pores = 0.004, front_cut = 0.7041;
  return which == 0
             ? value_at(read_columns(results, "history", column, "water_injected"), front_cut / 2) /
                   pores
             : value_at(read_columns(results, "history", "water_injected", column), pores);
}

#define OPM "OPM Flow 2022.10"
#define BUCKLEY "Buckley and Leverett (1942)"
#define GHIA "Ghia, Ghia and Shin (1982)"
#define BOTELLA "Botella and Peyret (1998)"
#define GARTLING "Gartling (1990)"
#define NABH "Schaefer and Turek (1996); value of Nabh (1998)"
#define FEATFLOW "Schaefer and Turek (1996); value of FeatFlow (2014)"
#define HORTMANN "Hortmann, Peric and Scheuerer (1990)"
#define ITERATION "Iteration-CFD, on 80 x 80 cells; not published"
#define DUETSCH "Duetsch, Durst, Becker and Lienhart (1998)"
#define SHIELS "Shiels, Leonard and Roshko (2001)"
#define WACHS "Wachs (2009)"

// clang-format off
#define CENTRELINES(table, tolerance, source)                                  \
  {{"largest miss of u", centreline_error, table, 0, 0, 0, tolerance, source}, \
   {"largest miss of v", centreline_error, table, 1, 0, 0, tolerance, source}}
#define EXACTLY(value) value, value
#define HEATED(nusselt, u, v)  \
  {{"Nusselt number", last_value, "T.diffusive_flux.left", 0, EXACTLY(nusselt), 0.003, HORTMANN}, \
   {"largest u", line_maximum, "line_vertical", 0, EXACTLY(u), 0.01, HORTMANN}, \
   {"largest v", line_maximum, "line_horizontal", 1, EXACTLY(v), 0.01, HORTMANN}}
#define CONJUGATE(nusselt) \
  {{"Nusselt number", last_value, "T.diffusive_flux.left", 0, EXACTLY(nusselt), 0.01, ITERATION}}
#define SHEDDING(cd, cl, strouhal) \
  {{"cd_max", body_figure, "cd_max", 0, EXACTLY(3.22739), cd, FEATFLOW}, \
   {"cl_max", body_figure, "cl_max", 0, EXACTLY(0.98657), cl, FEATFLOW}, \
   {"strouhal", body_figure, "strouhal", 0, EXACTLY(0.30184), strouhal, FEATFLOW}}
#define VIBRATION(amplitude, frequency) \
  {{"amplitude", body_figure, "y_amplitude", 0, EXACTLY(amplitude), 0.05, SHIELS}, \
   {"frequency", late_frequency, "cyl.y", 0, EXACTLY(frequency), 0.03, SHIELS}}
#define WACHS_NU 0.008088
#define FALLING "parameters.nu=0.008088", "parameters.height=64", "parameters.start=1"
#define TERMINAL(reynolds) \
  {{"settling speed", settling_speed, "cyl.y", 0, EXACTLY((reynolds) * WACHS_NU), 0.03, WACHS}}

const Benchmark benchmarks[] = {
    {"cavity-re100", "cavity_re100", .steady = true,
     .figures = CENTRELINES("ghia1982", 0.012, GHIA)},
    {"cavity-re1000", "cavity", .steady = true,
     .figures = CENTRELINES("botella1998", 0.012, BOTELLA)},
    {"dfg-2d-1", "dfg_steady",
     .figures = {{"cd", last_value, "cyl.cd", 0, EXACTLY(5.57953523384), 0.003, NABH},
                 {"cl", last_value, "cyl.cl", 0, EXACTLY(0.010618948146), 0.05, NABH},
                 {"pressure drop", drop_from_front, "back.p", 0, EXACTLY(0.11752016697), 0.01, NABH}}},
    /* Each tolerance is this grid's own error, rounded up to a whole per cent. */
    {"dfg-2d-2-coarse", "dfg_shedding", {"parameters.N=20", "time.end=6", "output.average_from=4.5"},
     .figures = SHEDDING(0.02, 0.03, 0.01)},
    {"heated-cavity-ra1e4", "heated_cavity", {"parameters.Ra=1e4", "parameters.N=48"},
     .steady = true, .figures = HEATED(2.24475, 16.1802, 19.6295)},
    {"heated-cavity-ra1e5", "heated_cavity", {"parameters.Ra=1e5", "parameters.N=96"},
     .slow = true, .steady = true, .figures = HEATED(4.52164, 34.7399, 68.6396)},
    {"heated-cavity-ra1e6", "heated_cavity", {"parameters.Ra=1e6", "parameters.N=128"},
     .slow = true, .steady = true, .figures = HEATED(8.82513, 64.8367, 220.461)},
    {"conjugate-kr0.1", "conjugate_cavity", {"parameters.Kr=0.1"}, .slow = true, .steady = true,
     .figures = CONJUGATE(0.42507)},
    {"conjugate-kr1", "conjugate_cavity", {"parameters.N=40"}, .steady = true,
     .figures = CONJUGATE(2.24840)},
    {"conjugate-kr10", "conjugate_cavity", {"parameters.Kr=10"},
     .slow = true, .steady = true, .figures = CONJUGATE(4.21565)},
    {"cavity-re1000-fine", "cavity", {"parameters.N=256"}, .slow = true, .steady = true,
     .figures = CENTRELINES("botella1998", 0.003, BOTELLA)},
    {"step", "step", .slow = true, .steady = true,
     .figures = {{"lower reattachment", reattachment, "surface_bottom", 0, EXACTLY(6.10), 0.02, GARTLING},
                 {"upper separation", bubble_end, "surface_top", 0, EXACTLY(4.85), 0.02, GARTLING},
                 {"upper reattachment", bubble_end, "surface_top", 1, EXACTLY(10.48), 0.02, GARTLING}}},
    {"dfg-2d-2", "dfg_shedding", .slow = true, .figures = SHEDDING(0.005, 0.02, 0.005)},
    {"cylinder-re40", "cylinder", {"parameters.Re=40"}, .slow = true,
     .figures = {{"cd", last_value, "cyl.cd", 0, 1.498, 1.565, 0.02,
                  "Fornberg (1980) to Wu and Shu (2009)"},
                 {"wake length", wake_length, "line_wake", 0, 2.13, 2.35, 0.02,
                  "Coutanceau and Bouard (1977) to Dennis and Chang (1970)"}}},
    {"cylinder-re100", "cylinder", .slow = true,
     .figures = {{"cd_mean", body_figure, "cd_mean", 0, 1.319, 1.364, 0.02,
                  "Qu et al. (2013) to Wu and Shu (2009)"},
                 {"strouhal", body_figure, "strouhal", 0, 0.1643, 0.165, 0.02,
                  "Williamson (1989) to Park, Kwon and Choi (1998)"}}},
    {"sphere-re20", "sphere", {"parameters.Re=20", "parameters.N=32"},
     .figures = {{"cd", last_value, "sphere.cd", 0, EXACTLY(2.73), 0.015, "Dennis and Walker (1971)"}}},
    {"sphere-re100", "sphere",
     .figures = {{"cd", last_value, "sphere.cd", 0, EXACTLY(1.087), 0.015, "Johnson and Patel (1999)"},
                 {"wake length", wake_length, "line_wake", 0, EXACTLY(0.8683), 0.015, "Popinet's test of Gerris"}}},
    {"oscillating-cylinder", "oscillating_cylinder", .slow = true,
     .figures = {{"Morison's cd", morison, "cyl.fx", 0, EXACTLY(2.09), 0.05, DUETSCH},
                 {"Morison's ci", morison, "cyl.fx", 1, EXACTLY(1.45), 0.05, DUETSCH}}},
    {"settling-stokes", "settling_cylinder", {"parameters.N=12"},
     .figures = {{"settling speed", settling_speed, "cyl.y", 0, EXACTLY(0.017879), 0.01, "Faxen (1946)"}}},
    {"settling-re260", "settling_cylinder", {FALLING, "parameters.span=25"}, .slow = true,
     .figures = TERMINAL(259.5)},
    {"viv-locked", "vortex_induced_vibration", .slow = true, .figures = VIBRATION(0.57, 0.198)},
    {"viv-soft", "vortex_induced_vibration", {"parameters.k=4.74"}, .slow = true,
     .figures = VIBRATION(0.46, 0.156)},
    {"buckley-leverett", "buckley_leverett",
     .figures = {{"breakthrough", core_figure, "right.water_cut", 0, EXACTLY(0.34788), 0.01, BUCKLEY},
                 {"later water cut", core_figure, "right.water_cut", 1, EXACTLY(0.92238), 0.001, BUCKLEY}}},
    {"five-spot", "five_spot", .inputs = {"five_spot_wells.csv", "five_spot_permeability.csv"},
     .figures = {{"misfit", match_figure, "misfit", 0, 0, 0, 0.4, OPM}}},
    {"five-spot-match", "five_spot_match", .slow = true, .match = true, .inputs = {"five_spot_wells.csv"},
     .figures = {{"misfit", match_figure, "misfit", 0, 0, 0, 1, OPM},
                 {"forecast's misfit", match_figure, "forecast_misfit", 0, 0, 0, 1.5, OPM}}}};
// clang-format on

const int benchmark_count = COUNT_OF(benchmarks);
