#include "reservoir/objective.h"

#include "base/text.h"
#include "reservoir/record.h"

#include <string.h>

static void create_map(Objective *objective) {
  const Reservoir *reservoir = &objective->trial.reservoir;
  const size_t cells = (size_t)cell_count(objective->spec);
  objective->prior = prior_create(&objective->arena, &reservoir->domain.mesh,
                                  objective->match->deviation, objective->match->length);
  objective->count = prior_unknowns(&objective->prior);
  objective->first_permeability = arena_array(&objective->arena, cells, sizeof(double));
  objective->permeability = arena_array(&objective->arena, cells, sizeof(double));
  objective->by_cells = arena_array(&objective->arena, cells, sizeof(double));
  copy_reservoir_field(reservoir, FIELD_PERMEABILITY, 0, reservoir->staging, 1);
  download(&reservoir->domain, objective->first_permeability, reservoir->staging,
           cells * sizeof(double));
}

static void create_assignments(Objective *objective) {
  size_t given = 0;
  while (objective->source.overrides && objective->source.overrides[given]) {
    given++;
  }
  objective->count = objective->match->parameter_count;
  const char **overrides =
      arena_array(&objective->arena, given + (size_t)objective->count + 1, sizeof *overrides);
  for (size_t k = 0; k < given; k++) {
    overrides[k] = objective->source.overrides[k];
  }
  objective->source.overrides = overrides;
  objective->assignments = overrides + given;
}

static const Parameter *first_parameter(const Objective *objective, int k) {
  return &objective->spec->scope.parameters[objective->match->parameters[k]];
}

/* A parameter that starts at 0 has no size of its own. Its unit is the amount that would move the
 * predictions as far as they are from the data. */
static void find_units(Objective *objective, Error *error) {
  const Matching *match = objective->match;
  Trial *trial = &objective->trial;
  objective->units = arena_array(&objective->arena, (size_t)objective->count, sizeof(double));
  for (int k = 0; k < objective->count; k++) {
    Sensitivity found = {0};
    if (first_parameter(objective, k)->value == 0 && no_error(error) &&
        (trial->tape.stage_count > 0 || run_trial(trial, true, error))) {
      forward_sensitivity(&objective->tangent, trial, match->parameters[k], &found, error);
    }
    objective->units[k] = found.curvature > 0
                              ? qs_max(misfit_of(match, trial->reservoir.predictions, false), 1) *
                                    sqrt(match->fitted / found.curvature)
                              : 1;
  }
}

bool objective_create(Objective *objective, const Case *spec, CaseSource source, QsBackend *backend,
                      Error *error) {
  if (trial_create(&objective->trial, spec, backend, error)) {
    objective->spec = spec;
    objective->match = &spec->reservoir->match;
    objective->backend = backend;
    objective->source = source;
    objective->source.original = spec;
    if (objective->match->parameter_count > 0) {
      create_assignments(objective);
      find_units(objective, error);
    } else {
      create_map(objective);
    }
  }
  return no_error(error);
}

void objective_free(Objective *objective) {
  trial_free(&objective->trial);
  case_free(&objective->varied);
  arena_free(&objective->arena);
}

/* Any setting may use a parameter, so the case is read again. */
static bool set_parameters(Objective *objective, const double *unknowns, Error *error) {
  for (int k = 0; k < objective->count; k++) {
    const Parameter *first = first_parameter(objective, k);
    objective->assignments[k] = arena_printf(&objective->arena, "parameters.%s=%.17e", first->name,
                                             first->value != 0 ? first->value * exp(unknowns[k])
                                                               : objective->units[k] * unknowns[k]);
  }
  trial_free(&objective->trial);
  case_free(&objective->varied);
  objective->tangent = (TangentPass){0};
  return case_read(&objective->varied, &objective->source, error) &&
         trial_create(&objective->trial, &objective->varied, objective->backend, error);
}

bool set_unknowns(Objective *objective, const double *unknowns, Error *error) {
  if (objective->assignments) {
    return set_parameters(objective, unknowns, error);
  }
  prior_field(&objective->prior, unknowns, objective->permeability);
  for (int k = 0; k < cell_count(objective->spec); k++) {
    objective->permeability[k] = objective->first_permeability[k] * exp(objective->permeability[k]);
  }
  const Strided source = stage_cells(&objective->trial.reservoir, objective->permeability);
  reservoir_import(&objective->trial.reservoir, FIELD_PERMEABILITY, &source);
  return true;
}

bool evaluate_misfit(Objective *objective, const double *unknowns, double *value, double *gradient,
                     Error *error) {
  const Matching *match = objective->match;
  Trial *trial = &objective->trial;
  if (!set_unknowns(objective, unknowns, error) || !run_trial(trial, true, error)) {
    return false;
  }
  *value = match->fitted * pow(misfit_of(match, trial->reservoir.predictions, false), 2) / 2;
  for (int k = 0; k < match->parameter_count; k++) {
    const double first = first_parameter(objective, k)->value;
    Sensitivity found;
    if (forward_sensitivity(&objective->tangent, trial, match->parameters[k], &found, error)) {
      gradient[k] = found.slope * (first != 0 ? first * exp(unknowns[k]) : objective->units[k]);
    }
  }
  if (match->parameter_count == 0 &&
      adjoint_gradient(&objective->adjoint, trial, objective->by_cells, error)) {
    prior_gradient(&objective->prior, objective->by_cells, gradient);
  }
  return no_error(error);
}

double add_prior(const Objective *objective, const double *unknowns, double *gradient) {
  double prior = 0;
  for (int k = 0; k < objective->count; k++) {
    const double precision =
        objective->assignments ? pow(objective->units[k] / objective->match->deviation, 2) : 1;
    prior += precision * unknowns[k] * unknowns[k] / 2;
    if (gradient) {
      gradient[k] += precision * unknowns[k];
    }
  }
  return prior;
}
