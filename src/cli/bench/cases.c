#include "cli/bench/cases.h"

#include "case/load.h"
#include "io/embedded.h"

#include <stdlib.h>
#include <string.h>

#define UNIT_SQUARE(viscosity)                                                                     \
  "grid = { x = { range = (0, 1); cells = \"N\"; }; y = { range = (0, 1); cells = \"N\"; }; };"    \
  "fluid = { kinematic_viscosity = " viscosity "; }; time = { end = 100; };"

#define CAVITY CAVITY_OF("0.001")
#define CAVITY_OF(viscosity)                                                                       \
  UNIT_SQUARE(viscosity)                                                                           \
  "boundary = { left = { type = \"wall\"; }; right = { type = \"wall\"; };"                        \
  "bottom = { type = \"wall\"; }; top = { type = \"wall\"; u = 1; }; };"

/* A hot lid and a cold floor, at a Prandtl number of 1. */
#define HEAT                                                                                       \
  "scalars = ( { name = \"T\"; diffusivity = 0.001; initial = \"y\";"                              \
  "boundary = { top = { value = 1; }; bottom = { value = 0; }; }; } );"

#define STREAM                                                                                     \
  UNIT_SQUARE("0.001")                                                                             \
  "boundary = { left = { type = \"inflow\"; u = 1; }; right = { type = \"outflow\"; };"            \
  "bottom = { type = \"slip\"; }; top = { type = \"slip\"; }; }; initial = { u = 1; };"

/* A cylinder at Re 100, a tenth of the domain across. */
#define CYLINDER(motion)                                                                           \
  STREAM                                                                                           \
  "bodies = ( { name = \"c\"; shape = \"circle\"; center = (0.3, 0.5); radius = 0.05;"             \
  "reference = { speed = 1; length = 0.1; };" motion " } );"

/* That cylinder heats the stream: through its wall, or from within, as copper would in air. */
#define HEATED_CYLINDER(heating)                                                                   \
  CYLINDER("")                                                                                     \
  "scalars = ( { name = \"T\"; conductivity = 0.001;" heating " } );"
#define COLD_INFLOW "left = { value = 0; };"

/* Discs of a 24th of the box's side settle in it, at a Reynolds number near 50. */
#define TANK                                                                                       \
  UNIT_SQUARE("0.0003")                                                                            \
  "boundary = { left = { type = \"wall\"; }; right = { type = \"wall\"; };"                        \
  "bottom = { type = \"wall\"; }; top = { type = \"wall\"; }; }; gravity = (0, -10);"

/* A shear flow that the grid only just resolves. */
#define PERIODIC                                                                                   \
  UNIT_SQUARE("\"0.2/N\"")                                                                         \
  "boundary = { left = { type = \"periodic\"; }; right = { type = \"periodic\"; };"                \
  "bottom = { type = \"periodic\"; }; top = { type = \"periodic\"; }; };"                          \
  "initial = { u = \"sin(2*pi*y)\"; v = \"0.1*sin(2*pi*x)\"; };"

/* The cavity, with its bottom for an axis. */
#define RING(swirl)                                                                                \
  "grid = { axisymmetric = true; x = { range = (0, 1); cells = \"N\"; }; y = { range = (0, 1); "   \
  "cells = \"N\"; }; };"                                                                           \
  "fluid = { kinematic_viscosity = 0.001; }; time = { end = 100; };"                               \
  "boundary = { left = { type = \"wall\"; }; right = { type = \"wall\"; };"                        \
  "bottom = { type = \"axis\"; }; top = { type = \"wall\"; u = 1;" swirl " }; };"

/* Weak, so that the flow and its steps stay much as they are without it. */
#define FORCING                                                                                    \
  "forcing = { x = \"0.01*sin(2*pi*y + t)*cos(2*pi*x)\"; y = \"0.01*sin(2*pi*x)*y*cos(t)\"; };"

static const BenchKind kinds[] = {
    {"wake-", .from = 2},
    {"convection-", .from = 8},
    {"turbulence-", .from = 0.05},
    {"cavity-re1e5-", .from = 0.5},
    {"grains-", .from = 5},
    {"darcy-", .from = 200},
    {"cavity-", .text = CAVITY},
    {"cavity-scalar-", .text = CAVITY HEAT},
    {"cavity-axisymmetric-", .text = RING("")},
    {"cavity-swirling-", .text = RING("w = 1;")},
    {"cavity-thinning-", .text = CAVITY_OF("\"0.001*(0.5 + 0.5*(1 + shear_rate^2)^-0.25)\"")},
    {"cavity-smagorinsky-", .text = CAVITY_OF("\"0.001 + (0.17*cell_size)^2*shear_rate\"")},
    {"cavity-forced-", .text = CAVITY FORCING},
    {"cavity-baseline-", CAVITY "solver = { preconditioner = \"jacobi\"; matrix = \"cusparse\"; };",
     QS_JACOBI, .cusparse = true},
    {"periodic-", .text = PERIODIC},
    {"cylinder-", .text = CYLINDER("")},
    {"cylinder-scalar-",
     .text = HEATED_CYLINDER("boundary = {" COLD_INFLOW "c = { diffusive_flux = 1; }; };")},
    {"conjugate-",
     .text = HEATED_CYLINDER("boundary = {" COLD_INFLOW "}; solids = { c = { conductivity = 10;"
                             "capacity = 3000; source = 40; }; };")},
    {"moving-cylinder-", .text = CYLINDER("motion = { y = \"0.02*sin(10*t)\"; };")},
    {"free-cylinder-",
     .text = CYLINDER("free = { density = 2; y = { stiffness = 2; velocity = 0.2; }; };")},
    {"crowd-", STREAM, .crowded = true},
    {"disc-", TANK, .discs = 1},
    {"discs-", TANK, .discs = 100},
    {"solve-", CAVITY, .solve_only = true},
    {"solve-jacobi-", CAVITY, QS_JACOBI, .solve_only = true},
    {"solve-baseline-", CAVITY, QS_JACOBI, .solve_only = true, .cusparse = true}};

static const char *crowd(Arena *arena) {
  enum { ACROSS = 40, HIGH = 25, ROOM = 100 };
  char *text = arena_array(arena, ACROSS * HIGH + 1, ROOM), *end = text;
  for (int k = 0; k < ACROSS * HIGH; k++) {
    const int column = k % ACROSS, row = k / ACROSS;
    end += snprintf(end, ROOM,
                    "%s { name = \"c%d\"; shape = \"circle\"; center = (%g, %g); radius = 0.004; }",
                    k == 0 ? "bodies = (" : ",", k, 0.11 + 0.02 * column, (row + 0.5) / HIGH);
  }
  snprintf(end, ROOM, " );");
  return text;
}

static const char *discs(Arena *arena, int count) {
  const char *text = "bodies = (";
  for (int k = 0; k < count; k++) {
    const int column = k % 10, row = k / 10;
    text = arena_printf(
        arena,
        "%s%s { name = \"d%d\"; shape = \"circle\"; center = (%g, %g); radius = 0.0208;"
        "free = { density = 1.5; x = {}; y = {}; angle = {}; }; }",
        text, k > 0 ? "," : "", k, 0.11 + 0.083 * column + 0.04 * (row % 2), 0.92 - 0.055 * row);
  }
  return arena_printf(arena, "%s );", text);
}

const BenchKind *find_bench_kind(const char *name, int *side, Error *error) {
  static const BenchKind own_case = {0};
  if (strchr(name, '.')) {
    return &own_case;
  }
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    const size_t length = strlen(kinds[k].prefix);
    char *end = NULL;
    const long cells =
        strncmp(name, kinds[k].prefix, length) == 0 ? strtol(name + length, &end, 10) : 0;
    if (cells >= 2 && cells <= 1000000 && *end == '\0') {
      *side = (int)cells;
      return &kinds[k];
    }
  }
  set_error(error, EXIT_BAD_INPUT, "unknown benchmark '%s'; rsbflow --help lists the names", name);
  return NULL;
}

/* NULL for a user's file. */
static const char *text_of(Arena *arena, const BenchKind *kind) {
  if (kind->from > 0) {
    return embedded_text(
        arena_printf(arena, "configs/bench/%.*s.cfg", (int)strlen(kind->prefix) - 1, kind->prefix));
  }
  const char *bodies = kind->crowded ? crowd(arena) : kind->discs ? discs(arena, kind->discs) : "";
  return kind->text ? arena_printf(arena, "parameters = { N = 2; }; %s %s", kind->text, bodies)
                    : NULL;
}

bool open_bench_case(BenchCase *subject, QsBackend *backend, const char *name, Error *error) {
  int side = 0;
  *subject = (BenchCase){.kind = find_bench_kind(name, &side, error)};
  if (!subject->kind) {
    return false;
  }
  Arena scratch = {0};
  const char *size[] = {side > 0 ? arena_printf(&scratch, "parameters.N=%d", side) : NULL, NULL};
  const bool read = case_read(
      &subject->spec, &(CaseSource){name, text_of(&scratch, subject->kind), size, NULL}, error);
  arena_free(&scratch);
  if (read && subject->spec.reservoir) {
    return set_error(error, EXIT_BAD_INPUT,
                     "%s: bench times flows; a reservoir's run gives its loop_seconds", name);
  }
  return read && flow_analyse(&subject->flow, &subject->spec, backend, error) &&
         flow_create(&subject->flow, error);
}

void close_bench_case(BenchCase *subject) {
  if (subject->kind) {
    flow_free(&subject->flow);
    case_free(&subject->spec);
  }
}

double *random_vector(QsPool *pool, size_t count) {
  Arena scratch = {0};
  double *values = arena_array(&scratch, count, sizeof *values);
  unsigned short seed[3] = {1, 2, 3};
  for (size_t k = 0; k < count; k++) {
    values[k] = erand48(seed) - 0.5;
  }
  double *copy = qs_pool_upload(pool, values, count, sizeof *values);
  arena_free(&scratch);
  return copy;
}
