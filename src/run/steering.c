#include "run/steering.h"

#include "base/text.h"
#include "flow/controls.h"

int find_control(const Simulation *sim, const char *name, Error *error) {
  const Scope *scope = &sim->spec.scope;
  const int found = find_parameter(scope->controls, scope->control_count, name);
  if (found < 0) {
    Arena scratch = {0};
    const char **names = arena_array(&scratch, (size_t)scope->control_count + 1, sizeof *names);
    for (int k = 0; k < scope->control_count; k++) {
      names[k] = scope->controls[k].name;
    }
    set_error(error, EXIT_BAD_INPUT, "unknown control '%.200s'%s", name,
              *names ? suggestion(&scratch, name, names) : "; the case has no 'controls'");
    arena_free(&scratch);
  }
  return found;
}

bool check_controls(const Simulation *sim, const rsbflow_control *list, bool jump, Error *error) {
  for (; list && list->name && no_error(error); list++) {
    const int k = find_control(sim, list->name, error);
    if (!isfinite(list->value)) {
      set_error(error, EXIT_BAD_INPUT, "the value of the control '%s' is not finite", list->name);
    } else if (k >= 0 && jump && moves_a_body(&sim->spec, k) &&
               list->value != control_value(sim->run.model.domain, k)) {
      set_error(
          error, EXIT_BAD_INPUT,
          "the control '%s' places a body, which cannot jump; move it over a span of time, or "
          "give controls.%s another first value",
          list->name, list->name);
    }
  }
  return no_error(error);
}

void steer_controls(Simulation *sim, const rsbflow_control *list, double until) {
  const Scope *scope = &sim->spec.scope;
  Domain *domain = sim->run.model.domain;
  if (!list) {
    return;
  }
  bool changed = false;
  for (; list->name; list++) {
    const int k = find_parameter(scope->controls, scope->control_count, list->name);
    const double present = control_value(domain, k);
    ramp_control(domain, k, until > domain->now.time ? present : list->value, list->value, until);
    changed = changed || list->value != present;
  }
  upload_controls(domain);
  if (changed) {
    if (sim->run.model.flow) {
      flow_expect_change(&sim->run.flow, until);
    }
    note_change_from_outside(sim);
  }
}

void hold_controls(Simulation *sim) {
  Domain *domain = sim->run.model.domain;
  for (int k = 0; k < sim->spec.scope.control_count; k++) {
    hold_control(domain, k, control_value(domain, k));
  }
  upload_controls(domain);
}
