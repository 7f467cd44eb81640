/* The parts of a scalar's step that differ where it has solids, or a conductivity that varies. Each
 * does nothing for any other scalar. */
#pragma once

#include "flow/bodies/bodies.h"
#include "flow/grid/domain.h"
#include "flow/grid/exchange.h"
#include "flow/grid/lattice_system.h"
#include "flow/scalars/conduction.h"

static inline bool is_conducted(const Conduction *conduction) {
  return conduction->network.first_contact;
}

void declare_conduction(Domain *domain, const Scalar *scalar, ScalarField *field,
                        Conduction *conduction);

/* The bodies must have cut the grid. */
void create_conduction(Domain *domain, const Bodies *bodies, const Scalar *scalar,
                       const ScalarField *field, Conduction *conduction, Error *error);

/* A pass, and the scalar's network. */
typedef struct {
  Domain *domain;
  ScalarPass *pass;
  const Conduction *conduction;
} Conductor;

/* The pass in which the solids hold scalar too. */
ScalarPass with_solids(Conductor conductor);

/* The first must be followed by the second; see owner_values.h. */
void take_owner_values(Conductor conductor);
void show_centre_values(Conductor conductor);

/* From here on the cells have their owners' values, and their solids' storage. */
void begin_conduction(Conductor conductor);

/* With no system, it only finds the fluxes. */
void conduct(Conductor conductor, const LatticeSystem *system);

/* Gives the centres their own values again, and finds the bodies' fluxes. */
void end_conduction(Conductor conductor);

/* After the ghosts have been filled. */
void mend_ghosts(Conductor conductor);

/* Before the scalar's own values are overwritten. */
void import_owner_values(Conductor conductor, const Strided *source);

/* After a checkpoint is loaded: its solids may have had other capacities. */
void confirm_budget(Conductor conductor);
