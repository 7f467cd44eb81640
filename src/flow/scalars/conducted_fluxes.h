/* What a step of conduction.h has let through the sides, and from each body into the fluid. */
#pragma once

#include "flow/scalars/conduction.h"
#include "flow/scalars/sides.h"

QS_INLINE void note_wetted_value(const ScalarPass *a, const Conduction *c, int k) {
  const WettedCell *cell = &c->network.wetted[k];
  c->first_values[k] = a->from[place(&a->fields.mesh, cell->i, cell->j)];
}

/* A value as the solve took it. */
QS_INLINE double weighted_value(const ScalarPass *a, int at, double theta) {
  return a->to[at] - (1 - theta) * (a->to[at] - a->from[at]);
}

QS_INLINE double sum_contact_fluxes(const ScalarPass *a, const Conduction *c, int k) {
  const HeatContact *contact = &c->network.contacts[k];
  const ContactLaw law = law_of(a, c, weighting_of(a), contact);
  const double own = weighted_value(a, place(&a->fields.mesh, contact->i, contact->j), law.theta);
  const double flux = c->fluxes[k] = law.flux + law.conductance * (law.value - own);
  if (contact->face >= 0) {
    a->scalar.diffused[contact->face] = flux;
  }
  return flux;
}

QS_INLINE void sum_contact_fluxes_done(const ScalarPass *a, UNUSED const Conduction *c,
                                       double inflow) {
  add_to_budget(a, inflow, a->fields.integrator->dt[0]);
}

QS_INLINE Inflow sum_exchanges(const ScalarPass *a, const Conduction *c, int i, int j,
                               bool irregular) {
  return has_exchanges(a, c, i, j, irregular) ? sum_boundary_fluxes(a, i, j, irregular)
                                              : (Inflow){0, 0};
}

QS_INLINE void sum_exchanges_done(const ScalarPass *a, UNUSED const Conduction *c, Inflow inflow) {
  sum_boundary_fluxes_done(a, inflow);
}

/* What the solids in a wetted cell get, from their sources and by conduction. Before the first
 * step, that is less their share of the cell's net flux. */
QS_INLINE void find_solid_gain(const ScalarPass *a, const Conduction *c, int k) {
  const WettedCell *cell = &c->network.wetted[k];
  const int at = place(&a->fields.mesh, cell->i, cell->j);
  double gain = 0;
  for (int s = 0; s < 4; s++) {
    const Link link = link_through(a, c, weighting_of(a), cell->i, cell->j, s, true);
    const double rise =
        weighted_value(a, link.beyond, link.theta) - weighted_value(a, at, link.theta);
    gain += cell->solid_shares[s] * (link.conductance * rise + link.oblique);
  }
  for (int n = c->network.first_contact[at]; n < c->network.first_contact[at + 1]; n++) {
    gain += c->network.contacts[n].solid_share * c->fluxes[n];
  }
  if (steps_taken(a->fields.integrator) == 0) {
    gain -= a->scalar.diffusivity * a->scalar.rows.rhs[cell->j * a->scalar.rows.nx + cell->i] *
            cell->storage / pore_volume(&a->fields.mesh, cell->i, cell->j, true);
  }
  c->fluxes[c->network.contact_count + k] = gain;
}

/* What they have not stored by the step's end has gone into the fluid. Returns each flux's size. */
QS_INLINE double size_wall_fluxes(const ScalarPass *a, const Conduction *c, int k) {
  const int n = k - c->network.contact_count;
  if (n >= 0 && steps_taken(a->fields.integrator) > 0) {
    const WettedCell *cell = &c->network.wetted[n];
    const double rise = a->from[place(&a->fields.mesh, cell->i, cell->j)] - c->first_values[n];
    c->fluxes[k] -= cell->storage * rise / a->fields.integrator->dt[0];
  }
  return fabs(c->fluxes[k]);
}

/* The exchanges' sums are there already, in a unit of their own. */
QS_INLINE void size_wall_fluxes_done(const ScalarPass *a, const Conduction *c, double size) {
  const double before = c->by_exchanges ? a->scalar.state->flux_unit : 0;
  const double unit = a->scalar.state->flux_unit = qs_max(size * 0x1p-61, qs_max(before, 1e-300));
  for (int b = 0; c->by_exchanges && b < c->body_count; b++) {
    a->scalar.body_fluxes[b] = llrint((double)a->scalar.body_fluxes[b] * (before / unit));
  }
}

QS_INLINE void add_wall_flux(const ScalarPass *a, const Conduction *c, int k) {
  const Network *network = &c->network;
  const int n = k - network->contact_count;
  const int body = n >= 0                           ? network->wetted[n].body
                   : network->contacts[k].is_source ? NO_BODY
                                                    : network->contacts[k].body;
  if (body != NO_BODY) {
    qs_atomic_add(&a->scalar.body_fluxes[body], llrint(c->fluxes[k] / a->scalar.state->flux_unit));
  }
}

/* The value on a side that gives a flux, by the conductivity that is there. */
QS_INLINE void mend_ghost(const ScalarPass *a, const Conduction *c, int k) {
  const Mesh *mesh = &a->fields.mesh;
  const HeatContact *contact = &c->network.contacts[k];
  const BoundaryFace face = boundary_face(mesh, contact->face >= 0 ? contact->face : 0);
  if (contact->face >= 0 && !side_condition(a, face)->fixed) {
    const int ghost = inside_of(&mesh->axis[face.side / 2], face.side & 1).ghost;
    a->from[side_place(mesh, face, ghost)] = a->from[place(mesh, contact->i, contact->j)] +
                                             c->fluxes[k] / contact->area * contact->resistance;
  }
}
