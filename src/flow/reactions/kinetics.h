/* Sources that depend on the fields, as each cell's own system of ordinary differential equations.
 *
 * They act for half a step before the scalars' transport, and for half a step after it (Strang).
 * Where diffusion rules, that splitting would spoil a steady state. So there the rates at the
 * step's start go into the transport as plain sources, and the halves take only what is left: this
 * is the balanced splitting of Speth, Green, MacNamara and Strang (2013), SIAM J. Numer. Anal. 51,
 * 3084.
 *
 * The halves are integrated by the L-stable Rosenbrock method ROS2 (Verwer, Spee, Blom and
 * Hundsdorfer 1999, SIAM J. Sci. Comput. 20, 1456), in substeps that each cell chooses. It keeps
 * every linear invariant of the rates, so a reaction conserves its elements. */
#pragma once

#include "flow/grid/field_program.h"
#include "flow/scalars/scalar.h"

enum { MAX_REACTANTS = 8, MAX_REACTION_SUBSTEPS = 10000 };

#define REACTION_TOLERANCE 1e-3
#define BALANCED_SPAN 0.25 /* the longest step where diffusion rules, in times of the reaction */
/* Of a reactant that is used up: a difference of less would underflow. */
#define LEAST_SIZE 1e-250

/* A scalar whose source uses fields. */
typedef struct {
  FieldProgram rate;
  int reactants[MAX_NAMED_SCALARS]; /* that its formula names; -1 for another scalar */
  double *values, *source;          /* the latter by rows of nx + 1 */
  const ScalarState *state;
  const double *porosity; /* with the capacity of its solids; or NULL */
  double given;           /* the largest magnitude at the start and on the boundaries */
} Reactant;

typedef struct {
  const Reactant *reactants;
  int count;
  double diffusivity; /* the largest of theirs */
  int half;           /* 0 before the transport, and 1 after */
} Kinetics;

typedef struct {
  double of[MAX_REACTANTS];
} Composition;

/* A cell's system. */
typedef struct {
  const Fields *fields;
  const Kinetics *kinetics;
  int i, j;
  double time, velocity[3], per_porosity;
  Composition held;  /* the rates that the transport takes */
  Composition scale; /* of each reactant */
  unsigned floored;  /* a bit for each reactant that the rates see as 0 where it is negative */
} Reactor;

QS_INLINE FieldPoint reactor_point(const Reactor *reactor, int r, const Composition *s) {
  const Mesh *mesh = &reactor->fields->mesh;
  const Reactant *reactant = &reactor->kinetics->reactants[r];
  FieldPoint point = {{mesh->axis[0].centre[reactor->i], mesh->axis[1].centre[reactor->j]},
                      {reactor->velocity[0], reactor->velocity[1]}};
  point.inputs[INPUT_W] = reactor->velocity[2];
  for (int k = 0; k < reactant->rate.scalar_count; k++) {
    const int own = reactant->reactants[k];
    point.inputs[INPUT_SCALARS + k] =
        own < 0 ? reactant->rate.scalars[k][place(mesh, reactor->i, reactor->j)]
        : reactor->floored >> own & 1 && s->of[own] < 0 ? 0
                                                        : s->of[own];
  }
  return point;
}

/* The fluid's volume over all that holds the reactant. */
QS_INLINE double dilution(const Reactor *reactor, int r) {
  const double *porosity = reactor->kinetics->reactants[r].porosity;
  return porosity ? 1 / porosity[place(&reactor->fields->mesh, reactor->i, reactor->j)]
                  : reactor->per_porosity;
}

SHARED_CALL double rate_of(const Reactor *reactor, int r, const Composition *s) {
  const FieldPoint point = reactor_point(reactor, r, s);
  return dilution(reactor, r) *
         value_at_point(&reactor->kinetics->reactants[r].rate, &point, reactor->time);
}

typedef struct {
  Composition rates, rows[MAX_REACTANTS];
} Linearised;

/* By differences. */
SHARED_CALL void linearise_rates(const Reactor *reactor, Composition s, Linearised *system) {
  const int count = reactor->kinetics->count;
  for (int r = 0; r < count; r++) {
    const Reactant *reactant = &reactor->kinetics->reactants[r];
    const double rate = system->rates.of[r] = rate_of(reactor, r, &s);
    for (int k = 0; k < count; k++) {
      system->rows[r].of[k] = 0;
    }
    for (int n = 0; n < reactant->rate.scalar_count; n++) {
      const int k = reactant->reactants[n];
      if (k >= 0) {
        const double value = s.of[k], size = fabs(value) + 1e-3 * reactor->scale.of[k];
        s.of[k] += size > 0 ? 1e-7 * qs_max(size, LEAST_SIZE) : 1e-10;
        const double slope = (rate_of(reactor, r, &s) - rate) / (s.of[k] - value);
        system->rows[r].of[k] = isfinite(slope) ? slope : 0;
        s.of[k] = value;
      }
    }
  }
}

/* About the Jacobian's largest eigenvalue, whatever the reactants' units. */
QS_INLINE double fastest_rate(const Linearised *system, int count) {
  double sum = 0;
  for (int k = 0; k < count * count; k++) {
    sum += fabs(system->rows[k / count].of[k % count] * system->rows[k % count].of[k / count]);
  }
  return sqrt(sum);
}

/* Solves (1 - span J) x = b in place. False if a mode grows too fast for that span. */
SHARED_CALL bool solve_stage(const Linearised *system, int count, double span, Composition *x) {
  Composition rows[MAX_REACTANTS];
  for (int k = 0; k < count * count; k++) {
    rows[k / count].of[k % count] =
        (k / count == k % count) - span * system->rows[k / count].of[k % count];
  }
  for (int p = 0; p < count; p++) {
    if (!(rows[p].of[p] > 0.3)) {
      return false;
    }
    for (int r = p + 1; r < count; r++) {
      const double factor = rows[r].of[p] / rows[p].of[p];
      for (int k = p; k < count; k++) {
        rows[r].of[k] -= factor * rows[p].of[k];
      }
      x->of[r] -= factor * x->of[p];
    }
  }
  for (int p = count - 1; p >= 0; p--) {
    for (int k = p + 1; k < count; k++) {
      x->of[p] -= rows[p].of[k] * x->of[k];
    }
    x->of[p] /= rows[p].of[p];
  }
  return true;
}

/* Returns the error over what is allowed; not a number if the substep has failed. */
QS_INLINE double try_substep(const Reactor *reactor, const Linearised *system, double h,
                             Composition *s) {
  const int count = reactor->kinetics->count;
  const double gamma = 1 - 0.70710678118654752;
  Composition first = system->rates, second, stage = *s;
  for (int r = 0; r < count; r++) {
    first.of[r] -= reactor->held.of[r];
  }
  bool solved = solve_stage(system, count, gamma * h, &first);
  for (int r = 0; r < count; r++) {
    stage.of[r] += h * first.of[r];
  }
  for (int r = 0; r < count; r++) {
    second.of[r] = rate_of(reactor, r, &stage) - reactor->held.of[r] - 2 * first.of[r];
  }
  solved = solved && solve_stage(system, count, gamma * h, &second);
  double error = 0, largest = 0;
  for (int r = 0; r < count; r++) {
    largest = qs_max(fabs(stage.of[r]), largest);
  }
  for (int r = 0; r < count; r++) {
    const double change = 0.5 * h * (first.of[r] + second.of[r]), before = s->of[r];
    s->of[r] = stage.of[r] + change;
    /* A product's first trace has no scale of its own. */
    const double scale = reactor->scale.of[r] > 0 ? reactor->scale.of[r] : 1e-3 * largest;
    const double least = (reactor->floored >> r & 1 ? 0.02 : 1e-3) * scale;
    const double size = qs_max(qs_max(fabs(before), fabs(s->of[r])), qs_max(least, LEAST_SIZE));
    error += change != 0 && (largest > 0 || !isfinite(change))
                 ? fabs(change) / (REACTION_TOLERANCE * size)
                 : 0;
  }
  return solved ? error : NAN;
}

/* False if it cannot reach the end. The system must be that of `s`. */
SHARED_CALL bool integrate_reactions(const Reactor *reactor, Linearised *system, double span,
                                     Composition *s) {
  double left = span, h = span;
  for (int k = 0; k < MAX_REACTION_SUBSTEPS && h > 1e-30 * span; k++) {
    Composition next = *s;
    const double error = try_substep(reactor, system, h, &next);
    if (error <= 1) {
      *s = next;
      left -= h;
      if (left <= 0) {
        return true;
      }
      linearise_rates(reactor, next, system);
    }
    h = qs_min(h * (error >= 0 ? qs_min(qs_max(0.8 / sqrt(error), 0.1), 5) : 0.1), left);
  }
  return false;
}

QS_INLINE Reactor reactor_at(const Fields *f, const Kinetics *kinetics, int i, int j,
                             bool irregular, Composition *s) {
  const Mesh *mesh = &f->mesh;
  const Integrator *integrator = f->integrator;
  const int at = place(mesh, i, j);
  const double phase = 0.25 + 0.5 * kinetics->half;
  /* Before the transport, the newest level is not there yet. */
  const Velocity velocity = steps_taken(integrator) == 0 ? time_level(f, 0)
                            : kinetics->half == 0
                                ? blended_levels(f, 1, 2, -phase * integrator->extrapolate_slope)
                                : blended_levels(f, 1, 0, phase);
  Reactor reactor = {f,
                     kinetics,
                     i,
                     j,
                     integrator->time - (1 - phase) * integrator->dt[0],
                     {0, 0, swirl_between(&velocity, at, at + mesh->pitch)},
                     fluid_volume(mesh, i, j, irregular) / pore_volume(mesh, i, j, irregular),
                     {{0}},
                     {{0}},
                     0};
  for (int c = 0; c < 2; c++) {
    reactor.velocity[c] = 0.5 * (component_at(&velocity, c, at) +
                                 component_at(&velocity, c, at + (c == 0 ? 1 : mesh->pitch)));
  }
  for (int r = 0; r < kinetics->count; r++) {
    const Reactant *reactant = &kinetics->reactants[r];
    s->of[r] = reactant->values[at];
    reactor.scale.of[r] = qs_max(fabs(reactant->state->low), fabs(reactant->state->high));
    reactor.held.of[r] =
        dilution(&reactor, r) * reactant->source[j * (mesh->axis[0].cells + 1) + i];
  }
  return reactor;
}

typedef struct {
  double rate, fault; /* the largest; the former is one over the step that the cell allows */
} ReactionExtremes;

/* A sink such as -c / (K + c) or -sqrt(c) stops at zero, but would go on, or fail, a hair below it.
 * So such a reactant is floored when it is about to run out. Returns the rate at which the last
 * traces go, which the Jacobian does not show. */
QS_INLINE double floor_last_traces(Reactor *reactor, Linearised *system, const Composition *s) {
  const Kinetics *kinetics = reactor->kinetics;
  const double dt = reactor->fields->integrator->dt[0];
  double fastest = 0;
  for (int r = 0; r < kinetics->count; r++) {
    const double trace = 0.05 * qs_max(reactor->scale.of[r], kinetics->reactants[r].given);
    bool stops = s->of[r] > -trace &&
                 !(system->rates.of[r] >= 0 || s->of[r] > -2 * dt * system->rates.of[r]);
    Composition other = *s;
    double rate = 0;
    for (int k = -1; k <= 1 && stops; k++) {
      other.of[r] = k * trace;
      rate = rate_of(reactor, r, &other);
      stops = (rate >= 0) == (k == 0);
    }
    reactor->floored |= (unsigned)stops << r;
    fastest = stops ? qs_max(-rate / trace, fastest) : fastest;
  }
  if (reactor->floored) {
    linearise_rates(reactor, *s, system);
  }
  return fastest;
}

/* The share that is balanced fades where the step is long for the reaction, where the flow crosses
 * the cell, which would be unstable, and where little diffuses. It takes at most half of a
 * reactant. */
QS_INLINE double balance_reactions(Reactor *reactor, const Linearised *system, const Composition *s,
                                   double exhaustion) {
  const Kinetics *kinetics = reactor->kinetics;
  const Mesh *mesh = &reactor->fields->mesh;
  const double dt = reactor->fields->integrator->dt[0],
               rate = fastest_rate(system, kinetics->count);
  const double px = mesh->axis[0].per_width[reactor->i], py = mesh->axis[1].per_width[reactor->j];
  const double diffusion = reactor->per_porosity * kinetics->diffusivity * (px * px + py * py);
  const double courant = reactor->per_porosity * dt *
                         (fabs(reactor->velocity[0]) * px + fabs(reactor->velocity[1]) * py);
  double share = clamped(2 - 2 * courant, 0, 1) * qs_min(4 * diffusion * dt, 1) /
                 qs_max(rate * dt * rate * dt, 1);
  for (int r = 0; r < kinetics->count; r++) {
    const double taken = -2 * dt * system->rates.of[r];
    if (reactor->floored >> r & 1 && taken > 0 && share * taken > s->of[r]) {
      share = qs_max(s->of[r], 0) / taken;
    }
  }
  for (int r = 0; r < kinetics->count; r++) {
    reactor->held.of[r] = isfinite(system->rates.of[r]) ? share * system->rates.of[r] : 0;
    kinetics->reactants[r].source[reactor->j * (mesh->axis[0].cells + 1) + reactor->i] =
        reactor->held.of[r] / dilution(reactor, r);
  }
  return qs_min(qs_max(rate, exhaustion) / BALANCED_SPAN, diffusion);
}

QS_INLINE ReactionExtremes react(const Fields *f, const Kinetics *kinetics, int i, int j,
                                 bool irregular) {
  ReactionExtremes found = {0, 0};
  if (!is_live(&f->mesh, i, j, irregular)) { /* a body may uncover it before the transport */
    for (int r = 0; r < kinetics->count; r++) {
      kinetics->reactants[r].source[j * (f->mesh.axis[0].cells + 1) + i] = 0;
    }
    return found;
  }
  Composition s = {{0}};
  Linearised system;
  Reactor reactor = reactor_at(f, kinetics, i, j, irregular, &s);
  linearise_rates(&reactor, s, &system);
  const double exhaustion = floor_last_traces(&reactor, &system, &s);
  found.rate = kinetics->half == 0 ? balance_reactions(&reactor, &system, &s, exhaustion) : 0;
  bool well = true;
  for (int r = 0; r < kinetics->count; r++) {
    well = well && isfinite(system.rates.of[r]);
  }
  well = well && (f->integrator->dt[0] == 0 ||
                  integrate_reactions(&reactor, &system, 0.5 * f->integrator->dt[0], &s));
  for (int r = 0; r < kinetics->count; r++) {
    kinetics->reactants[r].values[place(&f->mesh, i, j)] = s.of[r];
  }
  found.fault = fault_mark(&f->mesh, i, j, !well);
  return found;
}

/* The fault is laid to the first rate that is not finite, or else to the fastest for its scale. */
QS_INLINE void react_done(const Fields *f, const Kinetics *kinetics, ReactionExtremes found) {
  f->integrator->reaction_rate = kinetics->half == 0 ? found.rate : f->integrator->reaction_rate;
  if (found.fault > 0) {
    Composition s;
    const Reactor reactor = reactor_at(f, kinetics, marked_index(&f->mesh, found.fault, 0),
                                       marked_index(&f->mesh, found.fault, 1), true, &s);
    int culprit = 0;
    double worst = 0;
    for (int r = 0; r < kinetics->count && isfinite(worst); r++) {
      const double speed = fabs(rate_of(&reactor, r, &s)) / (reactor.scale.of[r] + 1e-100);
      culprit = speed <= worst ? culprit : r;
      worst = speed <= worst ? worst : speed;
    }
    const FieldPoint point = reactor_point(&reactor, culprit, &s);
    note_fault(f->integrator, &kinetics->reactants[culprit].rate, &point,
               rate_of(&reactor, culprit, &s) / dilution(&reactor, culprit));
  }
}
