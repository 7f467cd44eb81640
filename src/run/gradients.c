#include "run/gradients.h"

#include "base/wall_clock.h"
#include "run/results.h"

static bool host_goes_on(void *context) {
  Simulation *sim = context;
  const Integrator *now = &sim->gradients.trial.reservoir.domain.now;
  if (wall_seconds() - sim->gradients.host_asked < 0.1) {
    return true;
  }
  const bool goes_on = report_progress(
      &sim->host, &(rsbflow_progress){now->step, now->time, now->dt[0], .steps_left = NAN});
  qs_backend_make_current(&sim->backend);
  sim->gradients.host_asked = wall_seconds();
  return goes_on;
}

/* Also gives what turns a derivative of N misfit^2 / 2 into one of the misfit. */
static bool run_taped(Simulation *sim, double *misfit, double *factor, Error *error) {
  Trial *trial = &sim->gradients.trial;
  const Reservoir *own = &sim->run.reservoir;
  trial->goes_on = host_goes_on;
  trial->context = sim;
  sim->gradients.host_asked = wall_seconds();
  if (!trial->reservoir.spec && !trial_create(trial, &sim->spec, &sim->backend, error)) {
    trial_free(trial);
    return false;
  }
  const Matching *match = &sim->spec.reservoir->match;
  copy_permeability(&trial->reservoir, own);
  if (run_trial(trial, true, error)) {
    *misfit = misfit_of(match, trial->reservoir.predictions, false);
    *factor = *misfit > 0 ? 1 / (match->fitted * *misfit) : 0;
  }
  return no_error(error);
}

bool get_misfit_gradient(Simulation *sim, double *misfit, rsbflow_array *gradient, Error *error) {
  const size_t nx = (size_t)sim->spec.grid[0].cells, ny = (size_t)sim->spec.grid[1].cells;
  double factor = 0;
  if (run_taped(sim, misfit, &factor, error)) {
    double *values = allocate_array(gradient, (rsbflow_array){NULL, nx * ny, 2, {ny, nx}});
    adjoint_gradient(&sim->gradients.adjoint, &sim->gradients.trial, values, error);
    for (size_t k = 0; k < nx * ny; k++) {
      values[k] *= factor;
    }
  }
  return no_error(error);
}

static int find_case_parameter(const Scope *scope, const char *name, Error *error) {
  Arena scratch = {0};
  const char **names = arena_array(&scratch, (size_t)scope->parameter_count + 1, sizeof *names);
  for (int k = 0; k < scope->parameter_count; k++) {
    names[k] = scope->parameters[k].name;
  }
  const int found = find_name("parameter", name, names, error);
  arena_free(&scratch);
  return found;
}

bool get_misfit_sensitivities(Simulation *sim, const char *const *parameters, double *misfit,
                              double *slopes, Error *error) {
  double factor = 0;
  for (int k = 0; parameters[k]; k++) {
    find_case_parameter(&sim->spec.scope, parameters[k], error);
  }
  if (no_error(error) && run_taped(sim, misfit, &factor, error)) {
    for (int k = 0; parameters[k] && no_error(error); k++) {
      Sensitivity found;
      forward_sensitivity(&sim->gradients.tangent, &sim->gradients.trial,
                          find_case_parameter(&sim->spec.scope, parameters[k], error), &found,
                          error);
      slopes[k] = found.slope * factor;
    }
  }
  return no_error(error);
}
