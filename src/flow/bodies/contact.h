/* Keeps free bodies a cell away from each other, from other bodies and from the sides, by contacts
 * without friction or bounce: the non-smooth contact dynamics of Jean (1999).
 *
 * Each sector of a wall has a contact at its narrowest gap. Its force may only push, and just so
 * hard that the gap closes no faster than is allowed. The forces are found by projected Jacobi
 * sweeps, from those of the last step. */
#pragma once

#include "flow/bodies/free_body.h"
#include "flow/bodies/gaps.h"

enum { SECTORS = 12, MAX_CONTACT_SWEEPS = 40 };

#define CONTACT_GAP 1.0      /* in cells */
#define APPROACH_STEPS 4.0   /* what is left of a gap takes at least this many to close */
#define CONTACT_UNITS 0x1p32 /* of the speed, in the fixed-point sums */

typedef struct {
  double force, partner; /* the latter is one more than a gap's, so that zero is none */
} ContactMemory;

typedef struct {
  int other;          /* a free body's place, or -1 */
  double lever[2][3]; /* the gap widens by these times the two velocities ... */
  double given;       /* ... and by this, beyond what it must */
  double squeeze;     /* an estimate of how the fluid in the gap resists */
  bool near;
} Contact;

typedef struct {
  Contact *contacts;
  ContactMemory *memory;
  int64_t (*sums)[4]; /* for each free body: the change of its velocity, and how many push it */
} Contacts;

/* A round body is pushed through its centre. */
QS_INLINE void find_lever(const Mesh *mesh, const EmbeddedBoundary *bodies, int body,
                          const Gap *gap, double sign, double lever[3], double *given) {
  const BodyModel *model = &bodies->models[body];
  const Pose *pose = &bodies->poses[body];
  const WallMotion motion = wall_motion(mesh, bodies, body, gap->at, NO_HINT);
  lever[2] = 0;
  for (int d = 0; d < 2; d++) {
    lever[d] = sign * gap->normal[d];
    lever[2] += model->round
                    ? 0
                    : (d == 0 ? -1 : 1) * lever[d] * lever_arm(mesh, pose, 1 - d, gap->at[1 - d]);
    *given += lever[d] * (motion.carrier[d] - rigid_velocity(mesh, pose, d, gap->at[1 - d]));
  }
  for (int k = 0; k < 3; k++) {
    *given += model->free[k] ? 0 : lever[k] * pose->velocity[k];
    lever[k] *= model->free[k];
  }
}

/* The narrowest gap among some vertices. Where the walls run side by side, it lies in the middle.
 */
QS_INLINE Gap narrowest_gap(const Mesh *mesh, const Pose *pose, const Gap *gaps, int first,
                            int end) {
  Gap least = {-1, INFINITY, 0, {0, 0}, {0, 0}};
  for (int k = first; k < end; k++) {
    least = gaps[k].partner >= 0 && gaps[k].distance < least.distance ? gaps[k] : least;
  }
  double arm[2] = {0, 0}, normal[2] = {0, 0}, total = 0;
  for (int k = first; k < end && least.partner >= 0; k++) {
    const double weight =
        gaps[k].partner == least.partner
            ? qs_max(1 - (gaps[k].distance - least.distance) / (0.05 * least.cell), 0)
            : 0;
    for (int d = 0; d < 2; d++) {
      arm[d] += weight * lever_arm(mesh, pose, d, gaps[k].at[d]);
      normal[d] += weight * gaps[k].normal[d];
    }
    total += weight;
  }
  for (int d = 0; total > 0 && d < 2; d++) {
    least.at[d] = pose->centre[d] + arm[d] / total;
    least.normal[d] = normal[d] / (hypot(normal[0], normal[1]) + 1e-300);
  }
  return least;
}

/* From the gaps and the poses at the step's start. Bodies that are too near part slowly. */
QS_INLINE void find_contact(const Mesh *mesh, const EmbeddedBoundary *bodies,
                            const FreeBodies *free, const Gaps *gaps, const Contacts *all, int k) {
  const int body = free->models[k / SECTORS].body, sector = k % SECTORS;
  const BodyModel *model = &bodies->models[body];
  const int64_t count = model->end_vertex - model->first_vertex;
  const Gap gap = narrowest_gap(mesh, &bodies->poses[body], gaps->gaps,
                                model->first_vertex + (int)(count * sector / SECTORS),
                                model->first_vertex + (int)(count * (sector + 1) / SECTORS));
  Contact contact = {-1, {{0, 0, 0}, {0, 0, 0}}, 0, 0, gap.partner >= 0};
  ContactMemory *memory = &all->memory[k];
  memory->force = memory->partner == gap.partner + 1 ? memory->force : 0;
  memory->partner = gap.partner + 1;
  if (contact.near) {
    Integrator *integrator = bodies->integrator;
    const double span = APPROACH_STEPS * integrator->dt[0], cells = gap.distance / gap.cell;
    const double allowed = contact.given =
        cells > 0.5 * CONTACT_GAP
            ? qs_max(cells - CONTACT_GAP, 0) * gap.cell / span
            : -qs_min((0.5 * CONTACT_GAP - cells) * gap.cell / span, 0.05 * top_speed(integrator));
    const double size = free->models[k / SECTORS].size,
                 thinness = 0.5 * size / (gap.cell * qs_max(cells, CONTACT_GAP));
    contact.squeeze =
        qs_max(1 - cells / SEARCH_REACH, 0) *
        (0.3 * integrator->gamma * size * size + 10 * free->viscosity * thinness * sqrt(thinness));
    find_lever(mesh, bodies, body, &gap, 1, contact.lever[0], &contact.given);
    if (gap.partner >= SIDES) {
      contact.other = bodies->models[gap.partner - SIDES].place;
      find_lever(mesh, bodies, gap.partner - SIDES, &gap, -1, contact.lever[1], &contact.given);
    }
    const double widening =
        contact.given - allowed + dot(contact.lever[0], bodies->poses[body].velocity) +
        (contact.other >= 0 ? dot(contact.lever[1], bodies->poses[gap.partner - SIDES].velocity)
                            : 0);
    if (cells < -1 || (cells < 0.5 * CONTACT_GAP && steps_taken(integrator) > 1 &&
                       widening * integrator->dt[1] < -0.05 * gap.cell)) {
      note_failure(integrator, BODY_CRUSHED);
    }
  }
  all->contacts[k] = contact;
}

QS_INLINE double fixed_point_unit(const FreeBodies *free, int k, int part) {
  return free->coupling->speed / CONTACT_UNITS / (part == 2 ? free->models[k].size : 1);
}

/* A sweep's first half. The first two only apply the forces as they stand, and count them. Contacts
 * that push the same body share its correction. */
QS_INLINE void push_contact(const EmbeddedBoundary *bodies, const FreeBodies *free,
                            const Contacts *all, int k) {
  const Contact *contact = &all->contacts[k];
  if (!contact->near) {
    return;
  }
  const int places[2] = {k / SECTORS, contact->other}, count = contact->other >= 0 ? 2 : 1;
  double responses[2][3], widening = contact->given, compliance = 0;
  for (int s = 0; s < count; s++) {
    const FreeWork *work = &free->work[places[s]];
    multiply(&work->mobility, contact->lever[s], responses[s]);
    for (int part = 0; part < 3; part++) {
      responses[s][part] *= free->coupling->relaxation;
    }
    widening += dot(contact->lever[s], bodies->places[places[s]].velocity);
    compliance += qs_max(work->pushers, 1) * dot(contact->lever[s], responses[s]);
  }
  double *force = &all->memory[k].force;
  if (free->coupling->sweeps > 1 && compliance > 0) {
    *force = qs_max(*force - widening / compliance, 0);
  }
  for (int s = 0; s < count; s++) {
    for (int part = 0; part < 3 && *force > 0; part++) {
      const double change = *force * responses[s][part] / fixed_point_unit(free, places[s], part);
      qs_atomic_add(&all->sums[places[s]][part], llrint(qs_min(qs_max(change, -0x1p55), 0x1p55)));
    }
    qs_atomic_add(&all->sums[places[s]][3], *force > 0 || widening < 0);
  }
}

typedef struct {
  double pushers; /* summed */
  double change;  /* the largest */
} ContactSweep;

/* Its second half. */
QS_INLINE ContactSweep apply_contacts(const EmbeddedBoundary *bodies, const FreeBodies *free,
                                      const Contacts *all, int k) {
  FreeWork *work = &free->work[k];
  int64_t *sums = all->sums[k];
  ContactSweep totals = {(double)sums[3], 0};
  for (int part = 0; part < 3; part++) {
    const double unit = fixed_point_unit(free, k, part), push = unit * (double)sums[part];
    totals.change = qs_max(fabs(push - work->pushed[part]) / (unit * CONTACT_UNITS), totals.change);
    work->pushed[part] = push;
    bodies->places[k].velocity[part] = work->wanted[part] + push;
    sums[part] = 0;
  }
  work->pushers = (double)sums[3];
  sums[3] = 0;
  return totals;
}

QS_INLINE void apply_contacts_done(UNUSED const EmbeddedBoundary *bodies, const FreeBodies *free,
                                   UNUSED const Contacts *all, ContactSweep totals) {
  Coupling *coupling = free->coupling;
  coupling->sweeping = totals.pushers > 0 && coupling->sweeps < MAX_CONTACT_SWEEPS &&
                       (coupling->sweeps < 2 || totals.change > 1e-4);
  coupling->sweeps++;
}
