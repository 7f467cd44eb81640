#include "cli/bench/cases.h"

#include "case/load.h"

#include <stdlib.h>
#include <string.h>

#define BOX(length, viscosity)                                                                     \
  "grid = { x = { range = (0, " #length "); cells = \"" #length                                    \
  "*N\"; }; y = { range = (0, 1); cells = \"N\"; }; };"                                            \
  "fluid = { kinematic_viscosity = " viscosity "; }; time = { end = 100; };"
#define UNIT_SQUARE(viscosity) BOX(1, viscosity)

#define BOUNDARY(left, right, bottom, top)                                                         \
  "boundary = { left = {" left "}; right = {" right "}; bottom = {" bottom "}; top = {" top "}; "  \
                                                                                            "};"
#define TYPE(name) "type = \"" #name "\";"
#define ALL_SIDES(type) BOUNDARY(TYPE(type), TYPE(type), TYPE(type), TYPE(type))
#define LID BOUNDARY(TYPE(wall), TYPE(wall), TYPE(wall), TYPE(wall) "u = 1;")
#define CHANNEL                                                                                    \
  BOUNDARY(TYPE(inflow) "u = 1;", TYPE(outflow), TYPE(slip), TYPE(slip)) "initial = { u = 1; };"

#define CAVITY UNIT_SQUARE("0.001") LID

/* A hot lid and a cold floor, at a Prandtl number of 1. */
#define HEAT                                                                                       \
  "scalars = ( { name = \"T\"; diffusivity = 0.001; initial = \"y\";"                              \
  "boundary = { top = { value = 1; }; bottom = { value = 0; }; }; } );"

#define STREAM UNIT_SQUARE("0.001") CHANNEL

/* A cylinder at Re 100, a tenth of the domain across. */
#define CYLINDER(motion)                                                                           \
  STREAM                                                                                           \
  "bodies = ( { name = \"c\"; shape = \"circle\"; center = (0.3, 0.5); radius = 0.05;"             \
  "reference = { speed = 1; length = 0.1; };" motion " } );"

/* Discs of a 24th of the box's side settle in it, at a Reynolds number near 50. */
#define TANK UNIT_SQUARE("0.0003") ALL_SIDES(wall) "gravity = (0, -10);"

/* A shear flow that the grid only just resolves. */
#define PERIODIC                                                                                   \
  UNIT_SQUARE("\"0.2/N\"")                                                                         \
  ALL_SIDES(periodic) "initial = { u = \"sin(2*pi*y)\"; v = \"0.1*sin(2*pi*x)\"; };"

/* Weak, so that the flow and its steps stay much as they are without it. */
#define FORCING                                                                                    \
  "forcing = { x = \"0.01*sin(2*pi*y + t)*cos(2*pi*x)\"; y = \"0.01*sin(2*pi*x)*y*cos(t)\"; };"

/* Developed and stiff flows. Each is timed over a window of its own. */
#define WAKE                                                                                       \
  BOX(2, "1e-4")                                                                                   \
  CHANNEL                                                                                          \
      "bodies = ( { name = \"c\"; shape = \"circle\"; center = (0.4, 0.503); radius = 0.1; } );"

#define CONVECTION                                                                                 \
  BOX(2, "2e-5")                                                                                   \
  BOUNDARY(TYPE(periodic), TYPE(periodic), TYPE(wall),                                             \
           TYPE(wall)) "initial = { noise = { amplitude = 0.1; wavelength = 0.05; }; };"           \
                       "scalars = ( { name = \"T\"; diffusivity = 2e-5; buoyancy = (0, 1);"        \
                       "boundary = { bottom = { value = 0.5; }; top = { value = -0.5; }; }; } );"

#define TURBULENCE                                                                                 \
  UNIT_SQUARE("\"0.05/N\"")                                                                        \
  ALL_SIDES(periodic) "initial = { noise = { amplitude = 1; wavelength = 0.02; }; };"

#define GRAINS                                                                                     \
  UNIT_SQUARE("1")                                                                                 \
  ALL_SIDES(                                                                                       \
      periodic) "forcing = { x = 1; }; bodies = ( { name = \"g\"; shape = \"expression\";"         \
                "inside = \"0.45 - sin(16*pi*x + sin(6*pi*y))*sin(16*pi*y + sin(4*pi*x))\"; } );"

#define DARCY                                                                                      \
  UNIT_SQUARE("0.001")                                                                             \
  BOUNDARY(TYPE(pressure) "pressure = 1e4;", TYPE(pressure) "pressure = 0;", TYPE(slip),           \
           TYPE(slip))                                                                             \
  "porous = ( { shape = \"rectangle\"; center = (0.5, 0.5); size = (1, 1);"                        \
  "permeability = \"1e-9*10^(sin(40*y + 2*sin(13*x)) + sin(31*x - 17*y))\"; } );"                  \
  "scalars = ( { name = \"c\"; boundary = { left = { value = 1; }; }; } );"

static const BenchKind kinds[] = {
    {"wake-", WAKE, .times = {2, 3}},
    {"convection-", CONVECTION, .times = {8, 10}},
    {"turbulence-", TURBULENCE, .times = {0.05, 0.25}},
    {"cavity-re1e5-", UNIT_SQUARE("1e-5") LID, .times = {0.5, 0.75}},
    {"grains-", GRAINS, .steps = {5, 25}},
    {"darcy-", DARCY, .steps = {200, 1200}},
    {"cavity-", .text = CAVITY},
    {"cavity-scalar-", .text = CAVITY HEAT},
    {"cavity-forced-", .text = CAVITY FORCING},
    {"cavity-baseline-", CAVITY "solver = { preconditioner = \"jacobi\"; matrix = \"cusparse\"; };",
     QS_JACOBI, .cusparse = true},
    {"periodic-", .text = PERIODIC},
    {"cylinder-", .text = CYLINDER("")},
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

bool open_bench_case(BenchCase *subject, QsBackend *backend, const char *name, Error *error) {
  int side = 0;
  *subject = (BenchCase){.kind = find_bench_kind(name, &side, error)};
  if (!subject->kind) {
    return false;
  }
  Arena scratch = {0};
  const char *text =
      !subject->kind->text
          ? NULL
          : arena_printf(&scratch, "parameters = { N = %d; }; %s %s", side, subject->kind->text,
                         subject->kind->crowded ? crowd(&scratch)
                         : subject->kind->discs ? discs(&scratch, subject->kind->discs)
                                                : "");
  const bool read = case_read(&subject->spec, &(CaseSource){.path = name, .text = text}, error);
  arena_free(&scratch);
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
