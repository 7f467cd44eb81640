/* The scalars' sources that depend on the fields. */
#pragma once

#include "flow/reactions/kinetics.h"
#include "flow/scalars/scalars.h"

typedef struct {
  Domain *domain;
  Scalars *scalars;
  Kinetics kinetics;
  int members[MAX_REACTANTS]; /* the reactants' places among the scalars */
  Reactant reactants[MAX_REACTANTS];
} Reactions;

void analyse_reactions(Reactions *reactions, Error *error);
void declare_reactions(Reactions *reactions);
void create_reactions(Reactions *reactions);

/* The first half of a step comes before the bodies move. At the start, it only checks the rates and
 * finds the step that they allow. */
void advance_reactions(Reactions *reactions, int half);

void explain_reaction_fault(const Reactions *reactions, Error *error);
