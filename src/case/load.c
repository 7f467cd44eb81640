#include "case/load.h"

#include "base/text.h"
#include "case/overrides.h"
#include "case/reader.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const int64_t largest_count = INT64_C(1) << 53;

static void read_fluid(Reader *reader, const Setting *setting) {
  const char *which = "give exactly one of 'kinematic_viscosity' and 'dynamic_viscosity'";
  if (member(setting, "viscosity")) {
    refuse(reader, member(setting, "viscosity"), "is ambiguous; %s", which);
  }
  const Setting *group =
      as_group(reader, setting, NAMES("kinematic_viscosity", "dynamic_viscosity", "density"));
  const Setting *kinematic = member(group, "kinematic_viscosity");
  const Setting *dynamic = member(group, "dynamic_viscosity");
  if (!kinematic == !dynamic) {
    refuse(reader, group, "%s", which);
  }
  Case *spec = reader->spec;
  spec->density = as_positive(reader, member(group, "density"), 1);
  const Setting *given = kinematic ? kinematic : dynamic;
  spec->law_density = kinematic ? 1 : spec->density;
  spec->viscosity_law =
      as_formula(reader, given, USES_SPACE | USES_SCALARS | USES_SHEAR_RATE | USES_CELL_SIZE);
  spec->viscosity =
      spec->viscosity_law.uses ? 0 : as_at_least(reader, given, 0, 0) / spec->law_density;
}

static void check_viscosity_law(Reader *reader, const Setting *root) {
  const Case *spec = reader->spec;
  if (spec->viscosity_law.uses && spec->zone_count > 0) {
    refuse(reader, member(root, "porous"), "porous zones cannot go with a viscosity that varies");
  }
  for (int b = 0; b < spec->body_count && spec->viscosity_law.uses; b++) {
    if (!has_rigid_wall(&spec->bodies[b])) {
      refuse(reader, &member(root, "bodies")->items[b],
             "'deform' and 'surface' cannot go with a viscosity that varies");
    }
  }
}

/* The run's copy of the case lies elsewhere, so it names the snapshot by its full path. */
static void read_start_path(Reader *reader, const Setting *group) {
  Setting *from = member(group, "from");
  Initial *initial = &reader->spec->initial;
  forbid_both(reader, group, "u", "from");
  forbid_both(reader, group, "v", "from");
  forbid_both(reader, group, "vorticity", "from");
  if (from) {
    char full[PATH_MAX];
    const char *path = as_path(reader, from);
    from->text = initial->from =
        realpath(path, full) ? arena_printf(reader->arena, "%s", full) : path;
    initial->from_origin = origin_of(reader, from);
  }
}

static void read_initial(Reader *reader, const Setting *setting) {
  const Setting *group =
      as_group(reader, setting, NAMES("u", "v", "w", "vorticity", "from", "noise"));
  Initial *initial = &reader->spec->initial;
  read_start_path(reader, group);
  forbid_both(reader, group, "u", "vorticity");
  forbid_both(reader, group, "v", "vorticity");
  initial->velocity[0] = as_formula(reader, member(group, "u"), USES_ALL);
  initial->velocity[1] = as_formula(reader, member(group, "v"), USES_ALL);
  initial->velocity[2] = as_swirl(reader, member(group, "w"), USES_ALL);
  initial->vorticity = as_formula(reader, member(group, "vorticity"), USES_ALL);
  initial->from_vorticity = member(group, "vorticity");

  const Setting *noise =
      as_group(reader, member(group, "noise"), NAMES("amplitude", "wavelength", "seed"));
  if (noise) {
    const GridAxis *grid = reader->spec->grid;
    const double side = qs_min(axis_length(&grid[0]), axis_length(&grid[1]));
    initial->noise_amplitude = as_at_least(reader, required(reader, noise, "amplitude"), 0, 0);
    initial->noise_wavelength =
        as_at_least(reader, member(noise, "wavelength"), 1e-7 * side, side / 4);
    initial->noise_seed = as_count(reader, member(noise, "seed"), 0, largest_count, 1);
  }
}

static void read_forcing(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting, NAMES("x", "y"));
  Case *spec = reader->spec;
  for (int c = 0; c < 2; c++) {
    const Formula formula = as_formula(reader, member(group, c == 0 ? "x" : "y"),
                                       USES_ALL | USES_VELOCITY | USES_SCALARS);
    spec->forcing[c] = formula;
    if (formula.uses & USES_FIELDS) {
      spec->field_forcing[c] = formula;
      spec->forcing[c] = formula.uses & USES_SCALARS ? (Formula){.origin = formula.origin}
                                                     : without_fields(reader->arena, formula);
    }
  }
}

/* Pressures leave out the hydrostatic part, which balances gravity, except along a periodic axis.
 */
static void read_gravity(Reader *reader, const Setting *setting) {
  Case *spec = reader->spec;
  double *gravity = spec->gravity;
  as_pair(reader, setting, gravity);
  for (int d = 0; d < 2; d++) {
    if (spec->grid[d].periodic && gravity[d] != 0) {
      add_constant(reader->arena, &spec->forcing[d].program, gravity[d]);
    }
  }
}

static void read_time(Reader *reader, const Setting *setting) {
  const Setting *group =
      as_group(reader, setting, NAMES("end", "steps", "cfl", "dt", "max_dt", "steady"));
  if (!member(group, "end") && !member(group, "steps")) {
    refuse(reader, group, "needs 'end' or 'steps'");
  }
  forbid_both(reader, group, "dt", "cfl");
  forbid_both(reader, group, "dt", "max_dt");
  Timing *time = &reader->spec->time;
  time->end = as_positive(reader, member(group, "end"), INFINITY);
  time->steps = as_count(reader, member(group, "steps"), 0, largest_count, INT64_MAX);
  time->cfl = as_positive(reader, member(group, "cfl"), 0);
  time->dt = as_positive(reader, member(group, "dt"), 0);
  time->max_dt = as_positive(reader, member(group, "max_dt"), INFINITY);
  time->steady = as_positive(reader, member(group, "steady"), 0);
}

static void read_solver(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting,
                                  NAMES("convection", "steady_flow", "preconditioner", "matrix",
                                        "tolerance", "max_iterations"));
  Case *spec = reader->spec;
  SolverChoice *solver = &spec->solver;
  solver->preconditioner = (QsPreconditioner)as_choice(reader, member(group, "preconditioner"),
                                                       NAMES("multigrid", "jacobi", "none"));
  solver->cusparse = as_choice(reader, member(group, "matrix"), NAMES("rsb", "cusparse")) == 1;
  solver->central = as_choice(reader, member(group, "convection"), NAMES("auto", "central")) == 1;
  solver->freeze = as_choice(reader, member(group, "steady_flow"), NAMES("frozen", "solved")) == 0;
  /* The solver's noise must stay below what the test for a steady state looks for. */
  const double steady = spec->time.steady > 0 ? qs_max(spec->time.steady / 100, 1e-15) : 1;
  solver->tolerance = as_positive(reader, member(group, "tolerance"), qs_min(5e-8, steady));
  const int64_t slow = 1000 + 100 * ((int64_t)spec->grid[0].cells + spec->grid[1].cells);
  solver->max_iterations =
      (int)as_count(reader, member(group, "max_iterations"), 1, INT32_MAX,
                    solver->preconditioner == QS_MULTIGRID && !spec->reservoir ? 200 : slow);
}

static void refuse_other_models(Reader *reader, const Setting *root) {
  const bool reservoir = reader->spec->reservoir;
  const char *const *names = reservoir ? NAMES("fluid", "initial", "forcing", "gravity", "bodies",
                                               "scalars", "porous", "monitors")
                                       : NAMES("wells", "match");
  for (; *names; names++) {
    if (member(root, *names)) {
      refuse(reader, member(root, *names),
             reservoir ? "a case with a 'reservoir' cannot have this" : "needs a 'reservoir'");
    }
  }
  const Setting *convection = member(member(root, "solver"), "convection");
  if (reservoir && convection) {
    refuse(reader, convection, "a reservoir's transport is always upwind");
  }
}

static void read_flow(Reader *reader, const Setting *root) {
  read_fluid(reader, required(reader, root, "fluid"));
  read_boundary(reader, required(reader, root, "boundary"));
  read_initial(reader, member(root, "initial"));
  read_forcing(reader, member(root, "forcing"));
  read_gravity(reader, member(root, "gravity"));
  read_time(reader, required(reader, root, "time"));
  read_solver(reader, member(root, "solver"));
  read_bodies(reader, member(root, "bodies"));
  read_scalars(reader, member(root, "scalars"));
  read_zones(reader, member(root, "porous"));
  check_viscosity_law(reader, root);
  read_monitors(reader, member(root, "monitors"));
}

static void read_flood(Reader *reader, const Setting *root) {
  read_boundary(reader, member(root, "boundary"));
  read_time(reader, required(reader, root, "time"));
  read_solver(reader, member(root, "solver"));
  read_reservoir(reader, root);
  read_scalars(reader, NULL);
  read_match(reader, member(root, "match"));
}

bool case_read(Case *spec, const CaseSource *source, Error *error) {
  *spec = (Case){.path = source->path};
  Arena *arena = &spec->arena;
  spec->name = file_stem(arena, source->path);
  if (!is_plain_name(spec->name)) {
    return set_error(error, EXIT_BAD_INPUT,
                     "a case file's name is UTF-8 text with no control characters; rename %s",
                     source->path);
  }
  const char *given = source->original ? source->original->text : source->text;
  const char *text = spec->text =
      given ? arena_printf(arena, "%s", given) : read_text_file(arena, source->path, error);
  Setting *root = text ? parse_settings(arena, text, source->path, error) : NULL;
  for (int k = 0; source->overrides && source->overrides[k] && no_error(error); k++) {
    override_case(arena, root, source->overrides[k], error);
  }
  if (!no_error(error)) {
    return false;
  }
  Reader *reader =
      &(Reader){spec, arena, error, source->original ? source->original->inputs : NULL};
  spec->settings =
      as_group(reader, root,
               NAMES("parameters", "controls", "tables", "maps", "grid", "fluid", "boundary",
                     "initial", "forcing", "gravity", "time", "solver", "probes", "lines", "output",
                     "bodies", "scalars", "porous", "reservoir", "wells", "match", "monitors"));
  spec->reservoir = member(root, "reservoir") ? arena_array(arena, 1, sizeof(ReservoirCase)) : NULL;
  spec->scope.fields = field_names_in(arena, root);
  spec->scope.scalars = spec->reservoir ? NULL : spec->scope.fields + FIELD_COUNT;
  refuse_other_models(reader, root);
  read_scope(reader, root);
  read_grid(reader, required(reader, root, "grid"));
  if (!no_error(error)) {
    return false;
  }
  (spec->reservoir ? read_flood : read_flow)(reader, root);
  check_axisymmetry(reader, root);
  read_outputs(reader, root);
  return no_error(error);
}

void case_free(Case *spec) {
  arena_free(&spec->arena);
}
