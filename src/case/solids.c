/* A scalar's conductivity, its capacity and its solids. All that is per unit capacity is divided
 * by the fluid's here, so that the flow sees a diffusivity. */
#include "case/reader.h"

/* With time.steady, a solid that would warm this many times more slowly than the fluid is given the
 * second share of the fluid's time. */
#define SLOW_SOLID 10
#define QUICK_SOLID 0.05
enum { MEAN_SIDE = 64 };

bool depends_on_time(const Case *spec, const Scalar *scalar) {
  unsigned uses = scalar->source.uses;
  for (int b = 0; scalar->solids && b < spec->body_count; b++) {
    uses |= scalar->solids[b].source.uses;
  }
  for (int k = 0; k < spec->part_count + spec->body_count; k++) {
    const ScalarCondition *condition = &scalar->conditions[k];
    uses |= condition->value.uses | condition->flux.uses | condition->transfer.uses;
  }
  return uses & USES_T;
}

/* Over some of the cells. Those in bodies may give anything. */
static double mean_of(const Case *spec, const Formula *formula) {
  double sum = 0, count = 0;
  for (int k = 0; formula->uses && k < MEAN_SIDE * MEAN_SIDE; k++) {
    double at[2];
    for (int d = 0; d < 2; d++) {
      const GridAxis *axis = &spec->grid[d];
      const int64_t step = d == 0 ? k % MEAN_SIDE : k / MEAN_SIDE;
      const double *faces = axis->faces + (2 * step + 1) * axis->cells / (2 * (int64_t)MEAN_SIDE);
      at[d] = (faces[0] + faces[1]) / 2;
    }
    const double value = evaluate(&formula->program, at[0], at[1], 0);
    sum += value > 0 && isfinite(value) ? value : 0;
    count += value > 0 && isfinite(value);
  }
  return formula->uses ? sum / qs_max(count, 1) : formula->program.constant;
}

static void divide(Reader *reader, Formula *formula, double capacity) {
  if (capacity != 1) {
    apply_constant(reader->arena, &formula->program, OP_DIVIDE, capacity);
  }
}

static Formula read_conductivity(Reader *reader, const Setting *setting, double capacity,
                                 bool may_be_zero) {
  Formula formula = as_formula(reader, setting, USES_SPACE);
  if (!formula.uses) {
    (void)(may_be_zero ? as_at_least(reader, setting, 0, 0) : as_positive(reader, setting, 1));
  } else if (no_error(reader->error) && mean_of(reader->spec, &formula) == 0) {
    refuse(reader, setting, "is nowhere positive");
  }
  divide(reader, &formula, capacity);
  return formula;
}

static void read_solid(Reader *reader, const Setting *setting, const Scalar *scalar, Solid *solid) {
  const Setting *group = as_group(reader, setting, NAMES("conductivity", "capacity", "source"));
  *solid =
      (Solid){.conducts = true,
              .conductivity = read_conductivity(reader, required(reader, group, "conductivity"),
                                                scalar->capacity, false),
              .source = as_formula(reader, member(group, "source"), USES_ALL),
              .capacity = as_positive(reader, member(group, "capacity"), 1) / scalar->capacity};
  divide(reader, &solid->source, scalar->capacity);
  solid->better =
      no_error(reader->error) && mean_of(reader->spec, &solid->conductivity) > scalar->diffusivity;
}

/* A steady state does not depend on the capacities, unless the scalar's total is conserved. */
static bool forgets_capacities(const Case *spec, const Scalar *scalar) {
  bool anchored = false;
  for (int k = 0; k < spec->part_count + spec->body_count; k++) {
    anchored = anchored || scalar->conditions[k].fixed || !is_zero(&scalar->conditions[k].transfer);
  }
  return anchored && !depends_on_time(spec, scalar);
}

static void hurry_solids(const Case *spec, Scalar *scalar) {
  for (Solid *solid = scalar->solids; solid < scalar->solids + spec->body_count; solid++) {
    const double even = qs_min(mean_of(spec, &solid->conductivity) / scalar->diffusivity, 1);
    solid->hurried = solid->conducts && solid->capacity > SLOW_SOLID * even;
    solid->capacity = solid->hurried ? QUICK_SOLID * even : solid->capacity;
  }
}

static void read_solids(Reader *reader, const Setting *entry, Scalar *scalar) {
  const Case *spec = reader->spec;
  const char **names = arena_array(reader->arena, (size_t)spec->body_count + 1, sizeof *names);
  for (int b = 0; b < spec->body_count; b++) {
    names[b] = spec->bodies[b].name;
  }
  const Setting *group = as_group(reader, member(entry, "solids"), names);
  if (!group || group->count == 0) {
    return;
  }
  if (!member(entry, "conductivity") || scalar->diffusivity == 0) {
    refuse(reader, group, "needs the fluid's 'conductivity', above 0");
  }
  scalar->solids = arena_array(reader->arena, (size_t)spec->body_count, sizeof(Solid));
  for (int b = 0; b < spec->body_count; b++) {
    const Setting *setting = member(group, names[b]);
    if (!setting) {
      continue;
    }
    if (has_velocity(&spec->bodies[b])) {
      refuse(reader, setting,
             "only a fixed body can conduct, and '%s' moves, spins or has a surface velocity",
             names[b]);
    } else if (member(member(entry, "boundary"), names[b])) {
      refuse(reader, setting, "'%s' has a condition in 'boundary' too; a solid takes none",
             names[b]);
    }
    read_solid(reader, setting, scalar, &scalar->solids[b]);
  }
  if (spec->time.steady > 0 && no_error(reader->error) && forgets_capacities(spec, scalar)) {
    hurry_solids(spec, scalar);
  }
}

void read_conduction(Reader *reader, const Setting *entry, Scalar *scalar) {
  const Case *spec = reader->spec;
  forbid_both(reader, entry, "diffusivity", "conductivity");
  forbid_both(reader, entry, "diffusivity", "capacity");
  const Setting *setting =
      member(entry, member(entry, "diffusivity") ? "diffusivity" : "conductivity");
  scalar->capacity = as_positive(reader, member(entry, "capacity"), 1);
  scalar->conductivity = read_conductivity(reader, setting, scalar->capacity, true);
  if (!no_error(reader->error)) {
    return;
  }
  scalar->diffusivity = mean_of(spec, &scalar->conductivity);
  divide(reader, scalar->reaction.uses ? &scalar->reaction : &scalar->source, scalar->capacity);
  for (int k = 0; k < spec->part_count + spec->body_count; k++) {
    divide(reader, &scalar->conditions[k].flux, scalar->capacity);
    divide(reader, &scalar->conditions[k].transfer, scalar->capacity);
  }
  read_solids(reader, entry, scalar);
  if (scalar->conductivity.uses && has_active_body(spec)) {
    refuse(reader, setting, "must be one number where a body moves or blows");
  }
}
