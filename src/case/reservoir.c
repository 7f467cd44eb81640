/* The `reservoir` and `wells` sections. */
#include "base/text.h"
#include "case/reader.h"

enum { MAX_WELLS = 1000 };

static Formula number_or(Reader *reader, const Setting *setting, double fallback) {
  Formula formula = as_formula(reader, setting, 0);
  formula.program.constant = setting ? formula.program.constant : fallback;
  return formula;
}

static Formula positive_number(Reader *reader, const Setting *setting) {
  as_positive(reader, setting, 1);
  return number_or(reader, setting, 1);
}

static FluidPhase read_phase(Reader *reader, const Setting *setting, bool alone) {
  const Setting *group = as_group(reader, setting, NAMES("viscosity", "residual", "exponent"));
  const Setting *residual = member(group, "residual"), *exponent = member(group, "exponent");
  as_at_least(reader, residual, 0, 0);
  if (as_at_least(reader, exponent, 1, 1) > 20) {
    refuse(reader, exponent, "must be at most 20");
  }
  return (FluidPhase){positive_number(reader, required(reader, group, "viscosity")),
                      number_or(reader, alone ? NULL : residual, 0),
                      number_or(reader, alone ? NULL : exponent, alone ? 1 : 2)};
}

/* One phase is water, with no residual and a relative permeability of 1. */
static void read_fluids(Reader *reader, const Setting *group, ReservoirCase *reservoir) {
  const Setting *oil = member(group, "oil"), *initial = member(group, "initial_saturation");
  FluidPhase *phases = reservoir->phases;
  reservoir->has_oil = oil;
  phases[WATER] = read_phase(reader, required(reader, group, "water"), !oil);
  phases[OIL] = oil ? read_phase(reader, oil, false) : phases[WATER];
  const double held =
      phases[WATER].residual.program.constant + phases[OIL].residual.program.constant;
  if (held >= 1) {
    refuse(reader, oil, "the residuals of water and oil add up to %g, so nothing could move", held);
  }
  reservoir->has_initial_saturation = initial;
  reservoir->initial_saturation = as_formula(reader, initial, USES_SPACE);
  if (initial && !oil &&
      (reservoir->initial_saturation.uses || as_number(reader, initial, 1) != 1)) {
    refuse(reader, initial, "without 'oil', water fills the pores");
  }
}

static void read_rock(Reader *reader, const Setting *group, ReservoirCase *reservoir) {
  const Setting *permeability = required(reader, group, "permeability");
  const bool paired = permeability && permeability->kind == LIST;
  if (paired && permeability->count != 2) {
    refuse(reader, permeability, "expected one value, or a pair (along x, along y)");
    return;
  }
  for (int d = 0; d < 2; d++) {
    reservoir->permeability[d] =
        as_formula(reader, paired ? &permeability->items[d] : permeability, USES_SPACE);
  }
  const Setting *thickness = member(group, "thickness");
  reservoir->thickness =
      thickness ? as_formula(reader, thickness, USES_SPACE) : number_or(reader, NULL, 1);
  reservoir->porosity = as_formula(reader, required(reader, group, "porosity"), USES_SPACE);
}

/* On a face, or within rounding of it, the cell beyond. */
static int cell_at(const GridAxis *axis, double at) {
  int cell = 0;
  while (cell + 1 < axis->cells &&
         axis->faces[cell + 1] <= at + 1e-9 * (axis->faces[cell + 1] - axis->faces[cell])) {
    cell++;
  }
  return cell;
}

static void check_well(Reader *reader, const Setting *group, const Well *well) {
  const Case *spec = reader->spec;
  for (int d = 0; d < 2; d++) {
    const double *face = spec->grid[d].faces + well->cell[d];
    if (2 * well->radius.program.constant > face[1] - face[0]) {
      refuse(reader, member(group, "radius"),
             "the well is %g across, which is wider than its cell of %g",
             2 * well->radius.program.constant, face[1] - face[0]);
    }
  }
  for (const Well *other = spec->reservoir->wells; other < well; other++) {
    if (other->cell[0] == well->cell[0] && other->cell[1] == well->cell[1]) {
      refuse(reader, group, "it shares its cell with the well %s; use smaller cells there",
             other->name);
    }
  }
  bool taken = find_word(well->name, side_names) >= 0;
  for (const Part *part = spec->parts; part < spec->parts + spec->part_count; part++) {
    taken = taken || (part->name && find_word(well->name, NAMES(part->name)) == 0);
  }
  if (taken) {
    refuse(reader, member(group, "name"), "a side or a part is called '%s' too", well->name);
  }
}

static void read_well(Reader *reader, const Setting *setting, Well *well) {
  const Setting *group =
      as_group(reader, setting, NAMES("name", "at", "radius", "skin", "rate", "pressure"));
  const Setting *rate = member(group, "rate"), *pressure = member(group, "pressure");
  well->name = entry_name(reader, group);
  well->origin = origin_of(reader, group);
  read_point(reader, required(reader, group, "at"), well->at);
  well->radius = positive_number(reader, required(reader, group, "radius"));
  well->skin = number_or(reader, member(group, "skin"), 0);
  if (!rate == !pressure) {
    refuse(reader, group, "give exactly one of 'rate' and 'pressure'");
  }
  well->by_rate = rate;
  well->given = as_formula(reader, rate ? rate : pressure, USES_T);
  for (int d = 0; d < 2; d++) {
    well->cell[d] = cell_at(&reader->spec->grid[d], well->at[d]);
  }
  if (no_error(reader->error)) {
    check_well(reader, group, well);
  }
}

void read_reservoir(Reader *reader, const Setting *root) {
  ReservoirCase *reservoir = reader->spec->reservoir;
  const Setting *group = as_group(
      reader, member(root, "reservoir"),
      NAMES("thickness", "porosity", "permeability", "water", "oil", "initial_saturation"));
  const Setting *wells = member(root, "wells");
  read_rock(reader, group, reservoir);
  read_fluids(reader, group, reservoir);
  reservoir->well_count = as_list(reader, wells, MAX_WELLS);
  reservoir->wells = arena_array(reader->arena, (size_t)reservoir->well_count, sizeof(Well));
  for (int k = 0; k < reservoir->well_count && no_error(reader->error); k++) {
    read_well(reader, &wells->items[k], &reservoir->wells[k]);
  }
}
