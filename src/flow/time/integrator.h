/* The time integrator: backward differences (BDF) of up to third order on variable steps, with the
 * explicit terms taken at an extrapolation. This is the IMEX scheme of Karniadakis, Israeli and
 * Orszag (1991). Its state lives in back-end memory, so a recorded step can be replayed as it is.
 */
#pragma once

#include "base/kernel.h"

typedef enum {
  NO_FAILURE,
  BLOW_UP,
  PRESSURE_UNSOLVED,
  VISCOSITY_UNSOLVED,
  DIFFUSION_UNSOLVED,
  DRIVER_NOT_FINITE,
  STEP_VANISHED,
  WALLS_OVERFLOW,
  WALL_TORN,
  BODY_CRUSHED,
  COUPLING_UNSOLVED,
  FORMULA_FAULT /* see grid/field_program.h */
} Failure;

/* Where a batch of steps stops. */
typedef struct {
  double landing; /* a time to be met exactly */
  double passing; /* a time to be reached or passed */
  int64_t step;
  int running;
  int rows; /* of history so far in this batch */
} Batch;

/* How hard the boundaries and the forcing drive the flow. */
typedef struct {
  double speed, courant_rate, acceleration;
  double wall_rate; /* the Courant rate of the moving bodies */
} Drive;

/* The frequency is that of inertial waves. */
typedef struct {
  double energy;           /* summed */
  double speed, frequency; /* the largest */
} SwirlMeasures;

/* The watch for a steady flow; see freezing/freezing.h. */
typedef struct {
  double since, due; /* steps: of the last thaw, and of the next test */
  double squares;    /* of the changes that the last test found */
  double tolerance;  /* the solver's, if that test found the flow steady; else zero */
} FreezingTest;

typedef struct {
  Batch batch;
  int64_t step;
  int64_t first_step; /* where the scheme last started from a single time level */
  double time;
  double dt[3];       /* this step and the two before */
  double proposed_dt; /* for the next */
  int level[3];       /* the offsets of the velocity's time levels, newest first */
  double gamma, extrapolate_slope, extrapolate_curve[2], trend[2]; /* see set_weights */
  double earlier_gamma;
  double drag_gamma; /* the gamma in the pressure matrix's drag; zero for no drag */
  double average_weight, averaged_time;
  Failure failure;
  int damped;          /* some cell has passed the threshold of momentum/damping.h */
  double runaway_time; /* see boundary/runaway.h; zero for never */

  /* What the next step's length is chosen from. */
  Drive drive;
  double drive_range[2];   /* how far the given speeds and accelerations vary */
  double added_forcing[2]; /* the largest magnitudes of a program's own arrays */
  int looking_ahead;
  double fluid_speed, courant_rate, second_difference;
  double splitting_ratio; /* of the last step; see diagnostics/measure.h */
  double split_rate;      /* the largest Courant rate of a scalar's pass along one axis */
  double speed_scale, max_speed_scale, max_courant_rate, max_drive;
  double unstable_courant;    /* the largest Courant number beyond the stable one, or 0 */
  double buoyancy, frequency; /* the largest acceleration, and the largest buoyancy frequency */

  /* Of the formulas that use fields. Each rate is one over the longest step that they allow. */
  double forcing_acceleration, forcing_rate, reaction_rate;
  double viscosity_range[2];

  SwirlMeasures swirl;

  double frozen_time; /* since when only the scalars advance; zero while the flow does too */
  FreezingTest freezing_test;
} Integrator;

QS_INLINE void note_failure(Integrator *integrator, Failure failure) {
  integrator->failure = integrator->failure == NO_FAILURE ? failure : integrator->failure;
}

/* Since the start, or since a field was last set. This gives the scheme's order. */
QS_INLINE int64_t steps_taken(const Integrator *integrator) {
  return integrator->step - integrator->first_step;
}

/* Starts the scheme again from the newest level alone. */
QS_INLINE void forget_earlier_steps(Integrator *integrator) {
  integrator->first_step = integrator->step;
  integrator->gamma = integrator->drag_gamma = integrator->second_difference = 0;
  integrator->dt[0] = integrator->trend[0] = integrator->trend[1] = 0;
}

/* With the levels u0, u1, u2 and the steps h0 (this one), h1, h2, the extrapolation is
 *   u* = u0 + slope (u0 - u1) + curve[0] (u0 - u1) - curve[1] (u1 - u2),
 * and the third-order backward difference of the new velocity u* + delta is
 *   du/dt = trend[0] (u* - u0) - trend[1] (u0 - u1) + gamma delta. */
QS_INLINE void set_weights(Integrator *integrator) {
  const double h0 = integrator->dt[0], h1 = integrator->dt[1], h2 = integrator->dt[2];
  const bool second = steps_taken(integrator) >= 2, third = steps_taken(integrator) >= 3;
  const double curve = third ? h0 * (h0 + h1) / (h1 + h2) : 0, bias = third ? h0 / (h0 + h1) : 0;
  integrator->gamma = 1 / h0 + (second ? 1 / (h0 + h1) : 0) + (third ? 1 / (h0 + h1 + h2) : 0);
  integrator->extrapolate_slope = second ? h0 / h1 : 0;
  integrator->extrapolate_curve[0] = third ? curve / h1 : 0;
  integrator->extrapolate_curve[1] = third ? curve / h2 : 0;
  integrator->trend[0] = (1 + bias) / h0;
  integrator->trend[1] = third ? bias / h1 : 0;
}

/* That backward difference, of any value from its last four levels. */
QS_INLINE double backward_rate(const Integrator *integrator, double now, double u0, double u1,
                               double u2) {
  const double guess =
      u0 + (integrator->extrapolate_slope + integrator->extrapolate_curve[0]) * (u0 - u1) -
      integrator->extrapolate_curve[1] * (u1 - u2);
  return steps_taken(integrator) == 0
             ? 0
             : integrator->trend[0] * (guess - u0) - integrator->trend[1] * (u0 - u1) +
                   integrator->gamma * (now - guess);
}
