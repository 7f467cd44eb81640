#include "reservoir/misfit.h"

double misfit_of(const Matching *match, const double *predictions, bool forecast) {
  const int first = forecast ? match->fitted : 0, last = forecast ? match->count : match->fitted;
  double sum = 0;
  for (int k = first; k < last; k++) {
    const Measurement *measurement = &match->measurements[k];
    sum += pow((predictions[k] - measurement->value) / match->errors[measurement->quantity], 2);
  }
  return last > first ? sqrt(sum / (last - first)) : NAN;
}

double residual_weight(const Trial *trial, int measurement) {
  const Matching *match = &trial->reservoir.spec->reservoir->match;
  const double error = match->errors[match->measurements[measurement].quantity];
  return (trial->reservoir.predictions[measurement] - match->measurements[measurement].value) /
         error / error;
}

static bool check_data(const Reservoir *reservoir, Error *error) {
  const Case *spec = reservoir->spec;
  const Matching *match = &spec->reservoir->match;
  for (int k = 0; k < match->fitted && !reservoir->drives.grounded; k++) {
    if (match->measurements[k].quantity == WELL_PRESSURE) {
      return set_error(error, EXIT_BAD_INPUT,
                       "%s:%d: a pressure cannot be matched, since the case gives none that would "
                       "set its level; "
                       "give one well its measured pressure in place of its rate",
                       match->path, match->measurements[k].line);
    }
  }
  return true;
}

bool trial_create(Trial *trial, const Case *spec, QsBackend *backend, Error *error) {
  Reservoir *reservoir = &trial->reservoir;
  Domain *domain = &reservoir->domain;
  *trial = (Trial){.tape = {.equations = &reservoir->equations},
                   .max_steps = trial->max_steps,
                   .goes_on = trial->goes_on,
                   .context = trial->context};
  if (!spec->reservoir || !spec->reservoir->match.path) {
    return set_error(error, EXIT_BAD_INPUT, "%s: a misfit needs a 'reservoir' and a 'match'",
                     spec->path);
  }
  if (!reservoir_create(reservoir, spec, backend, error) || !check_data(reservoir, error)) {
    return false;
  }
  declare_triangle(&reservoir->equations);
  DECLARE(domain, trial->first_saturation, PADDED);
  allocate_arrays(&domain->registry);
  if (backend_is_well(domain, error)) {
    copy_padded(domain, trial->first_saturation, reservoir->equations.flood.saturation);
  }
  return no_error(error);
}

void trial_free(Trial *trial) {
  reservoir_free(&trial->reservoir);
  trial->reservoir.spec = NULL;
}

bool trial_goes_on(Trial *trial, Error *error) {
  trial->stopped = trial->stopped || (trial->goes_on && !trial->goes_on(trial->context));
  return no_error(error) &&
         (!trial->stopped || set_error(error, EXIT_RUN_FAILED, "it was stopped"));
}

bool run_trial(Trial *trial, bool taped, Error *error) {
  Reservoir *reservoir = &trial->reservoir;
  const Case *spec = reservoir->spec;
  const Matching *match = &spec->reservoir->match;
  const Integrator *now = &reservoir->domain.now;
  reservoir->tape = taped ? &trial->tape : NULL;
  rewind_tape(&trial->tape);
  reservoir_restart(reservoir, trial->first_saturation, error);
  for (int64_t passed = 0; reservoir->progress.observed < (taped ? match->fitted : match->count) &&
                           trial_goes_on(trial, error);) {
    const double landing = snapshot_landing(spec, passed);
    reservoir_advance(reservoir, (Batch){landing, INFINITY, .step = now->step + 1}, error);
    passed += now->time >= landing;
    if (trial->max_steps > 0 && now->step > trial->max_steps) {
      set_error(error, EXIT_RUN_FAILED, "a trial run takes more than %lld steps",
                (long long)trial->max_steps);
    }
  }
  return no_error(error);
}
