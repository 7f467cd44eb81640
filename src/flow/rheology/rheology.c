#include "flow/rheology/rheology.h"

#include "flow/rheology/kernels.h"
#include "flow/scalars/field_formulas.h"
#include "flow/time/setup.h"

/* Looks at all shear rates up to what a cell's width allows, and far beyond for a rise. */
static void survey_law(Rheology *rheology) {
  const Domain *domain = rheology->domain;
  const double fastest = domain->control.expected_speed / domain->mesh.smallest_width;
  const Formula *law = &domain->spec->viscosity_law;
  Span last = likely_values(rheology->scalars, law, 0);
  double most = last.high;
  for (int k = -120; k <= 120 && law->uses & USES_SHEAR_RATE; k++) {
    const double rate = exp2(0.5 * k);
    const Span next = likely_values(rheology->scalars, law, rate);
    rheology->law.thickens |= next.low > last.low || next.high > last.high;
    most = rate <= fastest ? qs_max(next.high, most) : most;
    last = next;
  }
  rheology->pressure->momentum->largest_viscosity = qs_max(
      (1 + rheology->law.thickens) * most / domain->spec->law_density, domain->control.viscosity);
}

/* So far the speed is expected without friction. The shear rate of a speed and the speed that a
 * viscosity allows are brought to agree, by halves of their logarithm. */
void analyse_rheology(Rheology *rheology) {
  enum { ROUNDS = 30 };
  Domain *domain = rheology->domain;
  const Case *spec = domain->spec;
  StepControl *control = &domain->control;
  const double length = control->length, free_speed = control->expected_speed;
  const double acceleration =
      free_speed > domain->given_speed ? free_speed * free_speed / length : 0;
  for (int k = 0; k < ROUNDS && control->viscosity_varies; k++) {
    const double speed = control->expected_speed;
    const Span values = likely_values(rheology->scalars, &spec->viscosity_law, 4 * speed / length);
    const double typical = values.low > 0 ? values.low : 1e-3 * values.high;
    set_viscosity(control, spec,
                  typical > 0 && isfinite(typical) ? typical / spec->law_density
                                                   : length * length / control->idle_dt);
    const double allowed = qs_max(domain->given_speed, driven_speed(control, acceleration));
    control->expected_speed = k + 1 < ROUNDS ? sqrt(speed * allowed) : allowed;
  }
  if (control->viscosity_varies) {
    survey_law(rheology);
  }
}

void declare_rheology(Rheology *rheology) {
  Domain *domain = rheology->domain;
  ViscosityLaw *law = &rheology->law;
  const unsigned uses = domain->spec->viscosity_law.uses;
  law->stiff = uses && rheology->pressure->momentum->viscous.stiff;
  /* Where the viscosity jumps, the explicit stress is as large as the implicit one. */
  law->margin = law->stiff && uses & (USES_SPACE | USES_SCALARS) ? 0.25 : 0;
  ViscosityField *fields[] = {&law->actual, &law->implicit};
  for (int k = 0; uses && k < (law->thickens || law->margin > 0 ? 2 : 1); k++) {
    DECLARE(domain, fields[k]->cells, .place = AT_CELLS, .halo = true);
    DECLARE(domain, fields[k]->corners, .place = AT_CELLS, .halo = true);
  }
  if (uses) {
    DECLARE_MEMBER(domain, domain->control.integrator, Integrator, viscosity_range,
                   .name = "clock.viscosity_range");
  }
}

void create_rheology(Rheology *rheology) {
  const Case *spec = rheology->domain->spec;
  ViscosityLaw *law = &rheology->law;
  if (law->actual.cells) {
    law->law = upload_field_program(rheology->scalars, &spec->viscosity_law);
    law->bodies_move = rheology->domain->control.bodies_move;
    law->per_density = 1 / spec->law_density;
    law->implicit = law->implicit.cells ? law->implicit : law->actual;
    rheology->pressure->momentum->terms.viscosities = law->actual;
    rheology->pressure->projection.viscosities = law->implicit.cells;
  }
}

void update_viscosity(Rheology *rheology) {
  Domain *domain = rheology->domain;
  if (rheology->law.actual.cells) {
    OVER_CELLS(domain, set_cell_viscosity, &domain->fields, &rheology->law);
    OVER_NODES(domain, set_corner_viscosity, &domain->fields, &rheology->law);
  }
}

void explicit_stress(Rheology *rheology) {
  Domain *domain = rheology->domain;
  const Momentum *momentum = rheology->pressure->momentum;
  if (momentum->viscous.stiff) {
    OVER_NODES(domain, assemble_full_stress, &domain->fields, &momentum->terms, &momentum->viscous,
               &rheology->law);
  } else {
    OVER_NODES(domain, begin_stress_sweeps, &domain->fields, &momentum->terms, &momentum->viscous,
               &rheology->law);
  }
}

void update_rotational_pressure(Rheology *rheology) {
  if (rheology->law.actual.cells) {
    OVER_CELLS(rheology->domain, rotate_pressure, &rheology->domain->fields, &rheology->law);
  }
}

void explain_viscosity_fault(const Rheology *rheology, Error *error) {
  explain_fault(rheology->domain, &rheology->domain->spec->viscosity_law, &rheology->law.law,
                "be finite and not negative", error);
}
