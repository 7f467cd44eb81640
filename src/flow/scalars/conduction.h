/* Diffusion through solids, or with a conductivity that varies. It is the theta method of
 * diffusion.h on the network of solids/terms.h, and always goes by multigrid.
 *
 * The network is built once. So where some body moves or blows, it serves only the cells that hold
 * a solid, and the others have the exchanges of conditions.h. */
#pragma once

#include "flow/scalars/diffusion.h"

/* What a step's matrix depends on, apart from the flow through the cut cells. */
typedef struct {
  double dt, theta;
} Weighting;

/* The preconditioner is kept while the rounded weighting stays the same. It follows from that
 * alone, so a resumed run finds the same one. */
typedef struct {
  Weighting rounded;
  int stale;
} KeptPreconditioner;

typedef struct {
  Network network;
  bool by_exchanges; /* in the cells that hold no solid */
  int body_count;
  KeptPreconditioner *kept; /* NULL if the conductances change in time */
  const Program *sources;   /* by body */
  const float *closed;      /* each cell's share, to the flow; padded */
  double *oblique_flux[2];  /* padded, as the conductances */
  double *centre_values;    /* of the covered centres */
  double *first_values;     /* of the wetted cells, in this step */
  double *fluxes;           /* of the contacts, and then of the wetted cells into the fluid */
} Conduction;

QS_INLINE bool has_exchanges(const ScalarPass *a, const Conduction *c, int i, int j,
                             bool irregular) {
  return irregular && c->by_exchanges && is_boundary_cell(&a->fields.mesh, i, j, irregular) &&
         c->network.stiffness[place(&a->fields.mesh, i, j)] == 0;
}

QS_INLINE void follow_bodies(const ScalarPass *a, const Conduction *c, int i, int j,
                             UNUSED bool irregular) {
  const int at = place(&a->fields.mesh, i, j);
  if (c->network.stiffness[at] == 0) {
    c->network.empty[at] = c->closed[at];
  }
}

/* A deferred correction: it is as small as the poorer conductor's flux, so it can be explicit. */
QS_INLINE void find_oblique_flux(const ScalarPass *a, const Conduction *c, int k) {
  const ObliqueFace *face = &c->network.oblique[k];
  (face->axis == 0 ? c->oblique_flux[0] : c->oblique_flux[1])[face->at] =
      combine(&face->parts[0], a->from) + combine(&face->parts[1], a->from);
}

/* Outside the plain fluid, theta is raised until the explicit part cannot overshoot. */
QS_INLINE double theta_for(Weighting step, float stiffness) {
  const double number = (double)stiffness * step.dt;
  return qs_max(step.theta, number > 2 ? 1 - 1 / number : 0);
}

QS_INLINE Weighting weighting_of(const ScalarPass *a) {
  return (Weighting){a->fields.integrator->dt[0], a->scalar.state->theta};
}

typedef struct {
  int beyond;
  bool plain;
  double conductance, theta, oblique; /* the last enters the cell */
} Link;

QS_INLINE Link link_through(const ScalarPass *a, const Conduction *c, Weighting step, int i, int j,
                            int s, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  const int at = place(mesh, i, j), d = face_axis(s), stride = d == 0 ? 1 : mesh->pitch;
  const int face = at + face_end(s) * stride, sign = 2 * face_end(s) - 1;
  Link link = {irregular ? place_beyond(mesh, i, j, s) : at + sign * stride, true,
               (d == 0 ? c->network.conductances[0] : c->network.conductances[1])[face], step.theta,
               0};
  if (!near_bodies(mesh, irregular)) {
    return link;
  }
  const float stiffness = fmaxf(c->network.stiffness[at], c->network.stiffness[link.beyond]);
  if (stiffness > 0) {
    const bool covered = mesh->cuts.solid[link.beyond] == 1; /* by a body that moves */
    link.plain = false;
    link.conductance = covered ? 0 : link.conductance;
    link.theta = theta_for(step, stiffness);
    link.oblique = covered ? 0 : -sign * (d == 0 ? c->oblique_flux[0] : c->oblique_flux[1])[face];
  } else if (has_exchanges(a, c, i, j, irregular)) {
    link.plain = !is_cut(mesh, at, true) && !is_cut(mesh, link.beyond, true);
    link.conductance = a->scalar.diffusivity * exchange_through(a, i, j, s).conductance;
    link.theta = link.plain ? step.theta : 1;
  }
  return link;
}

/* A contact in Robin's form, and the weight of the new value in it. */
typedef struct {
  double flux, conductance, value, theta;
} ContactLaw;

SHARED_CALL ContactLaw law_of(const ScalarPass *a, const Conduction *c, Weighting step,
                              const HeatContact *contact) {
  const Mesh *mesh = &a->fields.mesh;
  const Integrator *integrator = a->fields.integrator;
  if (contact->is_source && contact->body == NO_BODY) {
    return (ContactLaw){contact->area * sampled_value(&a->scalar.source, contact->i, contact->j), 0,
                        0, 1};
  }
  if (contact->is_source) {
    const double middle = integrator->time - 0.5 * integrator->dt[0];
    return (ContactLaw){contact->area * evaluate(&c->sources[contact->body], contact->at[0],
                                                 contact->at[1], middle),
                        0, 0, 1};
  }
  const bool at_side = contact->face >= 0;
  const BoundaryFace face = boundary_face(mesh, at_side ? contact->face : 0);
  const Condition *condition = at_side ? side_condition(a, face) : body_condition(a, contact->body);
  Robin robin = robin_condition(condition, 1, contact->at, condition_time(integrator, condition),
                                contact->area, contact->resistance);
  const float stiffness = c->network.stiffness[place(mesh, contact->i, contact->j)];
  if (at_side && condition->fixed && stiffness == 0) {
    robin.value = value_before_advection(
        a, face, node_of(mesh, face.side / 2, contact->i, contact->j), robin.value);
  }
  return (ContactLaw){robin.flux, robin.conductance, robin.value,
                      condition->fixed ? 1 : theta_for(step, stiffness)};
}

QS_INLINE ContactLaw exchange_law(const ScalarPass *a, int i, int j, int k) {
  const Robin robin = exchange_of(a, i, j, k).robin;
  return (ContactLaw){robin.flux, robin.conductance, robin.value,
                      robin.weighted ? a->scalar.state->theta : 1};
}

QS_INLINE void review_preconditioner(const ScalarPass *a, const Conduction *c) {
  enum { STEPS = 64 }; /* to an octave of dt, and to the whole of theta */
  const Weighting step = weighting_of(a), kept = c->kept->rounded;
  const Weighting rounded = {exp2(rint(STEPS * log2(step.dt)) / STEPS),
                             rint(STEPS * step.theta) / STEPS};
  *c->kept = (KeptPreconditioner){rounded, rounded.dt != kept.dt || rounded.theta != kept.theta};
}

/* The matrix of assemble_conduction, for the rounded weighting and a fluid at rest. */
QS_INLINE void assemble_preconditioner(const ScalarPass *a, const Conduction *c, int i, int j,
                                       bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  const Weighting step = c->kept->rounded;
  if (!is_live(mesh, i, j, irregular)) {
    store_row(&a->scalar.rows, i, j, irregular, 1, 0, 0);
    return;
  }
  const double scale = 1 / a->scalar.diffusivity;
  double diagonal = pore_volume(mesh, i, j, irregular) / step.dt, weighted[4];
  for (int s = 0; s < 4; s++) {
    const Link link = link_through(a, c, step, i, j, s, irregular);
    diagonal += weighted[s] = link.theta * link.conductance;
  }
  const int *first = c->network.first_contact + place(mesh, i, j);
  for (int k = irregular ? first[0] : 0; irregular && k < first[1]; k++) {
    const ContactLaw law = law_of(a, c, step, &c->network.contacts[k]);
    diagonal += law.theta * law.conductance;
  }
  store_row(&a->scalar.rows, i, j, irregular, scale * diagonal, scale * weighted[3],
            scale * weighted[0]);
}

typedef struct {
  double source, conductance, given_flux; /* summed; the source is that in the fluid */
  Reach reach;                            /* these keep their maximum */
  double overshoot, flux;
} ConductionTotals;

/* The mesh is the one that has the solids' storage, but the source acts in the fluid alone. */
QS_INLINE ConductionTotals assemble_conduction(const ScalarPass *a, const Conduction *c, int i,
                                               int j, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  const LatticeRows *rows = &a->scalar.rows;
  const ScalarState *state = a->scalar.state;
  const int at = place(mesh, i, j), row = j * rows->nx + i;
  ConductionTotals totals = {0};
  if (!is_live(mesh, i, j, irregular)) {
    store_row(rows, i, j, irregular, 1, 0, 0);
    rows->rhs[row] = rows->solution[row] = 0;
    return totals;
  }
  const Weighting step = weighting_of(a);
  const double own = a->from[at], dt = step.dt;
  const double inertia = capacity(a, i, j, irregular) / dt, scale = 1 / a->scalar.diffusivity;
  const double fluid = near_bodies(mesh, irregular) ? 1 - (double)c->closed[at] : 1;
  double given = totals.source =
      fluid > 0 ? sampled_value(&a->scalar.source, i, j) * fluid * cell_volume(mesh, i, j) : 0;
  double diagonal = inertia, flux = 0, plain_flux = 0, weighted[4];
  for (int s = 0; s < 4; s++) {
    const Link link = link_through(a, c, step, i, j, s, irregular);
    const double through = link.conductance * (a->from[link.beyond] - own);
    diagonal += weighted[s] = link.theta * link.conductance;
    flux += through + link.oblique;
    plain_flux += link.plain ? through : 0;
  }
  if (fabs(plain_flux) > 0) {
    totals.overshoot = overshoot_of(state, own, plain_flux / inertia);
  }
  const int *first = c->network.first_contact + at;
  const bool exchanges = has_exchanges(a, c, i, j, irregular);
  const int count = exchanges ? EXCHANGES : irregular ? first[1] - first[0] : 0;
  for (int k = 0; k < count; k++) {
    const ContactLaw law = exchanges ? exchange_law(a, i, j, k)
                                     : law_of(a, c, step, &c->network.contacts[first[0] + k]);
    totals.conductance += law.conductance;
    totals.given_flux += fabs(law.flux);
    given += law.flux;
    flux += law.conductance * (law.value - own);
    diagonal += law.theta * law.conductance;
    if (law.conductance > 0) {
      note_reach(state, law.value, &totals.reach);
      totals.overshoot +=
          law.theta < 1 && law.theta == state->theta ? law.conductance / inertia : 0;
    }
  }
  note_reach(state, own + given / inertia, &totals.reach);
  store_row(rows, i, j, irregular, scale * diagonal, scale * weighted[3], scale * weighted[0]);
  rows->rhs[row] = scale * (flux + given);
  rows->solution[row] = steps_taken(a->fields.integrator) > 3
                            ? (double)a->scalar.last_rate[at] * a->scalar.unit * dt
                            : 0;
  totals.flux = fabs(scale * (flux + given));
  return totals;
}

/* A good conductor's roughness fills the residual, and hides the error in its mean value. So the
 * goal falls with the matrix's condition number. The conservation fix hands back what is left. */
QS_INLINE void assemble_conduction_done(const ScalarPass *a, const Conduction *c,
                                        ConductionTotals totals) {
  note_boundary_balance(a, (BalanceTotals){totals.source, totals.conductance, totals.given_flux,
                                           totals.reach, totals.overshoot});
  const double care = steps_taken(a->fields.integrator) > 3 ? 1 : 1e-4;
  const double condition = 1 + c->network.max_stiffness * a->fields.integrator->dt[0];
  const double reduction = qs_max(care * qs_min(0.1 / condition, FINE_GOAL), 1e-13);
  set_goal(&a->scalar.rows, reduction, 0.01 * reduction * totals.flux, 500);
}

/* Returns how much it clipped. */
QS_INLINE double apply_conduction(const ScalarPass *a, int i, int j, bool irregular) {
  const int at = place(&a->fields.mesh, i, j);
  const ScalarState *state = a->scalar.state;
  const double change = a->scalar.rows.solution[j * a->scalar.rows.nx + i];
  const float rate = (float)(change / (a->scalar.unit * a->fields.integrator->dt[0]));
  const double value = a->from[at] + change;
  const double bounded =
      is_live(&a->fields.mesh, i, j, irregular) ? clamped(value, state->low, state->high) : value;
  a->scalar.last_rate[at] = fabsf(rate) > 1e-30F ? rate : 0;
  a->to[at] = bounded;
  return fabs(value - bounded) * pore_volume(&a->fields.mesh, i, j, irregular);
}

QS_INLINE void apply_conduction_done(const ScalarPass *a, double clipped) {
  note_clipping(a, clipped);
}

QS_INLINE void check_conduction_solve(const ScalarPass *a) {
  note_solve(a->fields.integrator, a->scalar.rows.cg, DIFFUSION_UNSOLVED);
}
