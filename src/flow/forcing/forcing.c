#include "flow/forcing/forcing.h"

#include "flow/forcing/kernels.h"
#include "flow/scalars/field_formulas.h"

#include <string.h>

void analyse_forcing(Forcing *forcing) {
  StepControl *control = &forcing->domain->control;
  for (int c = 0; c < 2; c++) {
    const Formula *formula = &forcing->domain->spec->field_forcing[c];
    if (formula->uses & USES_SCALARS) {
      control->expected_buoyancy += magnitude(likely_values(forcing->scalars, formula, 0));
      control->expected_speed =
          qs_max(driven_speed(control, control->expected_buoyancy), control->expected_speed);
    }
  }
}

void declare_forcing(Forcing *forcing) {
  Domain *domain = forcing->domain;
  const Case *spec = domain->spec;
  forcing->acts = spec->field_forcing[0].uses || spec->field_forcing[1].uses;
  for (int c = 0; c < 2; c++) {
    if (spec->field_forcing[c].uses) {
      DECLARE(domain, forcing->values[c], .place = place_of(c), .halo = true);
    }
    if (has_forcing_drag(spec) && spec->zone_count == 0) {
      DECLARE(domain, forcing->momentum->terms.drag[c], .place = place_of(c), .halo = true);
    }
  }
  if (forcing->acts) {
    DECLARE_MEMBER(domain, domain->control.integrator, Integrator, forcing_acceleration,
                   .name = "clock.forcing_acceleration");
    DECLARE_MEMBER(domain, domain->control.integrator, Integrator, forcing_rate,
                   .name = "clock.forcing_rate");
  }
}

/* The momentum equation looks for a drag only at irregular cells. */
static void mark_all_cells(const Domain *domain) {
  const Mesh *mesh = &domain->fields.mesh;
  const size_t count = (size_t)mesh->stretches * ((size_t)mesh->axis[1].cells + 1);
  Arena scratch = {0};
  upload(domain, mesh->marks, memset(arena_array(&scratch, count, 1), LASTING_MARK, count), count);
  arena_free(&scratch);
}

void create_forcing(Forcing *forcing) {
  const Case *spec = forcing->domain->spec;
  for (int c = 0; c < 2; c++) {
    if (forcing->values[c]) {
      forcing->response.formulas[c] =
          upload_field_program(forcing->scalars, &spec->field_forcing[c]);
    }
  }
  forcing->response.adds_drag = has_forcing_drag(spec) && spec->zone_count > 0;
  if (has_forcing_drag(spec)) {
    mark_all_cells(forcing->domain);
  }
  interpose_forcing(forcing);
}

/* Buoyancy writes to whichever array the momentum equation reads, so there it is added in place. */
void interpose_forcing(Forcing *forcing) {
  for (int c = 0; c < 2; c++) {
    SampledFormula *total = &forcing->momentum->terms.forcing[c];
    forcing->response.base[c] = *total;
    if (forcing->values[c] && !forcing->scalars->buoyancy.acts[c]) {
      *total = (SampledFormula){total->program, forcing->values[c],
                                .stride = {1, forcing->domain->mesh.pitch}};
    }
  }
}

void add_field_forcing(Forcing *forcing) {
  if (forcing->acts) {
    OVER_NODES(forcing->domain, respond_to_fields, &forcing->domain->fields,
               &forcing->momentum->terms, &forcing->response);
  }
}

void explain_forcing_fault(const Forcing *forcing, Error *error) {
  for (int c = 0; c < 2; c++) {
    explain_fault(forcing->domain, &forcing->domain->spec->field_forcing[c],
                  &forcing->response.formulas[c], "be finite", error);
  }
}
