/* A flood's arrays, and the solvers of its pressure and its transport. The host leads each stage,
 * so only the solvers' loops are recorded. */
#pragma once

#include "flow/grid/domain.h"
#include "flow/grid/lattice_system.h"
#include "reservoir/drives.h"
#include "reservoir/linearised.h"

#define PADDED .place = AT_CELLS, .halo = true

typedef struct {
  Domain *domain;
  Flood flood;
  LatticeSystem system;
  Transport transport;
  Triangle triangle; /* for derivatives */
  int connections;
  bool grounded;
  /* Of the right-hand side, that really flows. The tolerance counts from that, since a given
   * pressure behind tight rock moves far less than it drives. */
  double flowing_share;
  Tally tally;     /* the host's copy */
  QsCgState solve; /* the last one */
  QsGraph *transport_loop, *triangle_loops[2];
} Equations;

void declare_equations(Equations *equations, Domain *domain, const Drives *drives);
/* `anisotropy` is the usual ratio of the permeability along y to that along x. */
void create_equations(Equations *equations, const Drives *drives, double anisotropy);
void free_equations(Equations *equations);

/* The triangle's arrays. */
void declare_triangle(Equations *equations);

static inline double flow_scale(const Equations *equations) {
  return equations->flowing_share * equations->tally.drive;
}

/* A flood may be the equations' own, or a copy that points to other saturations and pressures. */
void set_side_pressures(const Equations *equations, const Flood *flood);

/* Writes the matrix for the flood's saturation into its RSB leaves, and builds the preconditioner.
 */
void assemble_flood(const Equations *equations, const Flood *flood);

/* For the right-hand side that a kernel has posed, into the flood's pressure. */
bool solve_posed(Equations *equations, const Flood *flood, Error *error);

/* The fluxes, and the readings at the connections. */
void find_flow(const Equations *equations, const Flood *flood);

void take_substep(Equations *equations, double dt);

/* After a kernel has posed it. */
void solve_triangle(Equations *equations, double sense);

/* Brings the tally to the host, and reports what has failed. */
bool read_tally(Equations *equations, Error *error);

/* Both are padded arrays in the back end; or the second is NULL, for zeros. */
void copy_padded(const Domain *domain, double *to, const double *from);
