/* The kernels that freeze a steady flow, and thaw it before its drive changes. */
#pragma once

#include "expr/program.h"
#include "flow/grid/change.h"
#include "flow/grid/fields.h"
#include "flow/time/step_control.h"

enum { MIN_TEST_INTERVAL = 8 }; /* in steps */

QS_INLINE void thaw(Integrator *integrator) {
  const double step = (double)integrator->step;
  integrator->frozen_time = 0;
  integrator->freezing_test = (FreezingTest){step, step + MIN_TEST_INTERVAL, 0, 0};
}

typedef struct {
  Change *last_change;
  const Program *factors; /* all that depends on the time in the flow's formulas */
} FreezeWatch;

/* Of the velocity, in the last step. */
QS_INLINE Change find_last_change(const Fields *f, UNUSED const FreezeWatch *watch, int i, int j,
                                  UNUSED bool irregular) {
  const int at = place(&f->mesh, i, j);
  const double u = velocity_at(f, 0, 0)[at] - velocity_at(f, 0, 1)[at],
               v = velocity_at(f, 1, 0)[at] - velocity_at(f, 1, 1)[at];
  return (Change){u * u + v * v, qs_max(fabs(u), fabs(v))};
}

QS_INLINE void find_last_change_done(UNUSED const Fields *f, const FreezeWatch *watch,
                                     Change change) {
  *watch->last_change = change;
}

/* Counts the coming step as a change if a factor differs within it, or as far on as a landing may
 * stretch it. */
QS_INLINE double watch_time_factor(const StepControl *control, const FreezeWatch *watch, int k) {
  const Integrator *integrator = control->integrator;
  const double held = evaluate(&watch->factors[k], 0, 0, integrator->frozen_time);
  const double reach = STEP_SLACK * integrator->proposed_dt;
  return evaluate(&watch->factors[k], 0, 0, integrator->time + GOLDEN_SHARE * reach) != held ||
         evaluate(&watch->factors[k], 0, 0, integrator->time + reach) != held;
}

QS_INLINE void watch_time_factor_done(const StepControl *control, UNUSED const FreezeWatch *watch,
                                      double changes) {
  if (changes > 0) { /* the host records the step anew */
    thaw(control->integrator);
    control->integrator->batch.running = false;
  }
}
