#include "reservoir/rock.h"

static const Dual one = {1, 0};

/* At the cells' centres. The range is open below if it starts at the least positive number. */
static Dual *sample_cells(const Domain *domain, const Variation *variation, const Formula *formula,
                          double low, double high, Error *error) {
  const Axis *axis = domain->mesh.axis;
  const Differentiable expression = vary(variation, formula);
  Dual *values = arena_array(variation->arena, (size_t)cell_count(domain->spec), sizeof *values),
       *next = values;
  for (int j = 0; j < axis[1].cells && no_error(error); j++) {
    for (int i = 0; i < axis[0].cells; i++, next++) {
      const double x = axis[0].centre[i], y = axis[1].centre[j];
      *next = differentiate(&expression, x, y, 0);
      if (!(next->value >= low && next->value <= high)) {
        set_error(error, EXIT_BAD_INPUT, "%s: must be %s, but is %g at x = %g, y = %g",
                  formula->origin,
                  high > 1  ? "positive and finite"
                  : low > 0 ? "above 0 and at most 1"
                            : "from 0 to 1",
                  next->value, x, y);
        break;
      }
    }
  }
  return values;
}

/* By golden sections, since Corey's fractional flow has at most one inflection. */
static double find_inflection(const Fluids *fluids) {
  const double golden = 0.6180339887498949;
  double low = 0, high = 1;
  while (high - low > 1e-12) {
    const double left = high - golden * (high - low), right = low + golden * (high - low);
    if (mobility_at(fluids, left).share_slope < mobility_at(fluids, right).share_slope) {
      low = left;
    } else {
      high = right;
    }
  }
  return low == 0 ? 0 : high == 1 ? 1 : low;
}

/* At a maximum, the place's own change does not count. */
static void work_out_fluids(Rock *rock, const FluidPhase *phases, const Variation *variation) {
  Fluids *fluids = &rock->fluids;
  Dual fluidity[PHASES], exponent[PHASES], mobility[PHASES], slope[PHASES];
  fluids->polynomial = true;
  for (int p = 0; p < PHASES; p++) {
    fluidity[p] = dual_quotient(one, vary_number(variation, &phases[p].viscosity));
    exponent[p] = vary_number(variation, &phases[p].exponent);
    fluids->fluidity[p] = fluidity[p].value;
    fluids->exponent[p] = exponent[p].value;
    fluids->polynomial = fluids->polynomial && (exponent[p].value == 1 || exponent[p].value == 2);
    rock->fluids_slope.log_fluidity[p] = fluidity[p].slope / fluidity[p].value;
    rock->fluids_slope.exponent[p] = exponent[p].slope;
  }
  fluids->inflection = find_inflection(fluids);
  for (int p = 0; p < PHASES; p++) {
    const Dual s = {qs_max(p == WATER ? fluids->inflection : 1 - fluids->inflection, 1e-12), 0};
    mobility[p] = dual_product(fluidity[p], dual_power(s, exponent[p]));
    slope[p] = dual_product(mobility[p], dual_quotient(exponent[p], s));
  }
  const Dual total = dual_sum(mobility[WATER], mobility[OIL]);
  const Dual steepest = dual_quotient(dual_sum(dual_product(slope[WATER], mobility[OIL]),
                                               dual_product(slope[OIL], mobility[WATER])),
                                      dual_product(total, total));
  fluids->steepest = steepest.value;
  rock->fluids_slope.log_steepest = steepest.slope / steepest.value;
  rock->residual = vary_number(variation, &phases[WATER].residual);
  rock->range =
      dual_difference(one, dual_sum(rock->residual, vary_number(variation, &phases[OIL].residual)));
}

/* Peaceman (1983), SPE J. 23, 531: the cell's pressure is that of radial flow at the radius r0. */
static Dual well_index(const Rock *rock, const Domain *domain, const Variation *variation,
                       const Well *well, Error *error) {
  const Axis *axis = domain->mesh.axis;
  const int cell = well->cell[1] * axis[0].cells + well->cell[0];
  const Dual ratio = dual_quotient(rock->conductivity[1][cell], rock->conductivity[0][cell]);
  const Dual root = dual_power(ratio, (Dual){0.5, 0});
  const double dx = axis[0].width[well->cell[0]], dy = axis[1].width[well->cell[1]];
  const Dual diagonal =
      dual_power(dual_sum(dual_scaled(ratio, dx * dx), (Dual){dy * dy, 0}), (Dual){0.5, 0});
  const Dual r0 = dual_quotient(dual_scaled(diagonal, 0.28), dual_sum(root, one));
  const Dual resistance =
      dual_sum(dual_log(dual_quotient(r0, vary_number(variation, &well->radius))),
               vary_number(variation, &well->skin));
  if (!(resistance.value > 0)) {
    set_error(
        error, EXIT_BAD_INPUT,
        "%s: the well is too wide for its cell: its radius times exp(-skin) is %g, and must be "
        "below Peaceman's radius of %g; use larger cells there",
        well->origin, r0.value * exp(-resistance.value), r0.value);
  }
  return dual_quotient(dual_scaled(dual_product(rock->conductivity[0][cell], root), 2 * M_PI),
                       resistance);
}

bool work_out_rock(Rock *rock, const Domain *domain, const Variation *variation, Error *error) {
  const ReservoirCase *spec = domain->spec->reservoir;
  const Axis *axis = domain->mesh.axis;
  const double least = 1 / ROCK_RANGE, most = ROCK_RANGE;
  work_out_fluids(rock, spec->phases, variation);
  rock->thickness = sample_cells(domain, variation, &spec->thickness, least, most, error);
  rock->porosity = sample_cells(domain, variation, &spec->porosity, least, 1, error);
  rock->saturation = sample_cells(domain, variation, &spec->initial_saturation, 0, 1, error);
  for (int d = 0; d < 2; d++) {
    rock->conductivity[d] =
        sample_cells(domain, variation, &spec->permeability[d], least, most, error);
  }
  rock->volume = arena_array(variation->arena, (size_t)cell_count(domain->spec), sizeof(Dual));
  for (int k = 0; k < cell_count(domain->spec) && no_error(error); k++) {
    const Dual pores =
        dual_scaled(dual_product(rock->thickness[k], rock->porosity[k]),
                    axis[0].width[k % axis[0].cells] * axis[1].width[k / axis[0].cells]);
    rock->volume[k] = dual_product(pores, rock->range);
    rock->saturation[k] =
        !spec->has_oil ? one
        : spec->has_initial_saturation
            ? dual_quotient(dual_difference(rock->saturation[k], rock->residual), rock->range)
            : (Dual){0, 0};
    for (int d = 0; d < 2; d++) {
      rock->conductivity[d][k] = dual_product(rock->conductivity[d][k], rock->thickness[k]);
    }
  }
  rock->well_index = arena_array(variation->arena, (size_t)spec->well_count, sizeof(Dual));
  for (int w = 0; w < spec->well_count && no_error(error); w++) {
    rock->well_index[w] = well_index(rock, domain, variation, &spec->wells[w], error);
  }
  return no_error(error);
}

static double part_of(Dual number, DualPart part) {
  return part == VALUE ? number.value : part == SLOPE ? number.slope : number.slope / number.value;
}

void upload_duals(const Domain *domain, double *to, const Dual *from, int count, DualPart part) {
  Arena scratch = {0};
  double *values = arena_array(&scratch, (size_t)count, sizeof *values);
  for (int k = 0; k < count; k++) {
    values[k] = part_of(from[k], part);
  }
  upload(domain, to, values, (size_t)count * sizeof *values);
  arena_free(&scratch);
}

void upload_cells(const Domain *domain, double *to, const Dual *from, DualPart part) {
  Arena scratch = {0};
  double *values = fetch_padded(domain, &scratch, NULL, sizeof *values);
  for (int j = 0; j < domain->mesh.axis[1].cells; j++) {
    for (int i = 0; i < domain->mesh.axis[0].cells; i++) {
      values[place(&domain->mesh, i, j)] = part_of(*from++, part);
    }
  }
  upload_padded(domain, to, values);
  arena_free(&scratch);
}
