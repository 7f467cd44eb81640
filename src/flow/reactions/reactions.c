#include "flow/reactions/reactions.h"

#include "flow/reactions/kernels.h"
#include "flow/scalars/field_formulas.h"

void analyse_reactions(Reactions *reactions, Error *error) {
  const Case *spec = reactions->domain->spec;
  Kinetics *kinetics = &reactions->kinetics;
  for (int k = 0; k < spec->scalar_count; k++) {
    const Scalar *scalar = &spec->scalars[k];
    if (scalar->reaction.uses && kinetics->count == MAX_REACTANTS) {
      set_error(error, EXIT_BAD_INPUT, "%s: at most %d scalars may have sources that use fields",
                scalar->reaction.origin, MAX_REACTANTS);
    } else if (scalar->reaction.uses) {
      reactions->members[kinetics->count++] = k;
      kinetics->diffusivity = qs_max(scalar->diffusivity, kinetics->diffusivity);
    }
  }
}

void declare_reactions(Reactions *reactions) {
  Domain *domain = reactions->domain;
  if (reactions->kinetics.count > 0) {
    DECLARE_MEMBER(domain, domain->control.integrator, Integrator, reaction_rate,
                   .name = "clock.reaction_rate");
  }
}

void create_reactions(Reactions *reactions) {
  Domain *domain = reactions->domain;
  const int count = reactions->kinetics.count;
  for (int r = 0; r < count; r++) {
    const Formula *formula = &domain->spec->scalars[reactions->members[r]].reaction;
    const ScalarField *field = &reactions->scalars->fields[reactions->members[r]];
    Reactant *reactant = &reactions->reactants[r];
    *reactant = (Reactant){upload_field_program(reactions->scalars, formula),
                           .values = field->values,
                           field->source.values,
                           field->state,
                           reactions->scalars->conductions[reactions->members[r]].network.porosity,
                           magnitude(reactions->scalars->plans[reactions->members[r]].given)};
    for (int k = 0; k < formula->scalar_count; k++) {
      reactant->reactants[k] = count - 1;
      while (reactant->reactants[k] >= 0 &&
             reactions->members[reactant->reactants[k]] != formula->scalars[k]) {
        reactant->reactants[k]--;
      }
    }
  }
  if (count > 0) {
    reactions->kinetics.reactants =
        qs_pool_upload(&domain->pool, reactions->reactants, (size_t)count, sizeof(Reactant));
  }
}

void advance_reactions(Reactions *reactions, int half) {
  Kinetics *kinetics = &reactions->kinetics;
  for (int r = 0; r < kinetics->count; r++) {
    lend_scalar(reactions->scalars, reactions->members[r]);
  }
  if (kinetics->count > 0) {
    Fields fields = reactions->domain->fields;
    fields.mesh = sharpened(fields.mesh);
    kinetics->half = half;
    OVER_CELLS(reactions->domain, react, &fields, kinetics);
  }
  for (int r = 0; r < kinetics->count; r++) {
    adopt_scalar(reactions->scalars, reactions->members[r]);
  }
}

void explain_reaction_fault(const Reactions *reactions, Error *error) {
  for (int r = 0; r < reactions->kinetics.count; r++) {
    explain_fault(reactions->domain,
                  &reactions->domain->spec->scalars[reactions->members[r]].reaction,
                  &reactions->reactants[r].rate,
                  "be finite, and neither run away nor switch back and forth", error);
  }
}
