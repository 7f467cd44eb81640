/* One step of the sequential method: the saturation moves with the last pressure's fluxes, and then
 * the pressure is solved for. Drives that vary in time get a solve of their own before that, at
 * their means over the step, so that a schedule's volumes are right. */
#include "reservoir/step.h"

#include "reservoir/kernels.h"
#include "reservoir/record.h"
#include "reservoir/rock.h"

#define DEFAULT_COURANT 1.0
#define ROUNDING 1e-15
#define RAMP_GROWTH 1.25
#define OVERSHOOT 1.5 /* of a step, beyond which it is tried again */

/* The mean over the pores. Where the flow keeps to a small part of them, that would say too little,
 * so a share of the mean over the flow counts too. */
static double courant_rate_of(const Reservoir *reservoir) {
  const Tally *tally = &reservoir->equations.tally;
  return !reservoir->spec->reservoir->has_oil || tally->throughput == 0
             ? 0
             : reservoir->equations.flood.fluids.steepest / reservoir->substeps *
                   qs_max(tally->throughput / reservoir->mobile_volume,
                          tally->flushing / tally->throughput / 4);
}

double courant_step(const Reservoir *reservoir) {
  const double cfl = reservoir->spec->time.cfl, rate = courant_rate_of(reservoir);
  return rate > 0 ? (cfl > 0 ? cfl : DEFAULT_COURANT) / rate : INFINITY;
}

/* Steps start short, since the mobility round an injector changes fastest then. */
static double wanted_step(const Reservoir *reservoir) {
  const StepControl *control = &reservoir->domain.control;
  const double wish = qs_min(reservoir->progress.ramp * courant_step(reservoir), control->max_dt);
  return control->fixed_dt > 0 ? control->fixed_dt : isfinite(wish) ? wish : 1;
}

/* Steps divide the time that is left evenly. So they stay the same under a small change of the
 * rock, and the derivatives need not know of them. */
static double end_of_step(const Reservoir *reservoir, double landing) {
  const double now = reservoir->domain.now.time, wish = wanted_step(reservoir);
  const double steps = ceil((landing - now) / wish - 1e-6);
  return steps <= 1 ? landing : now + (isfinite(landing) ? (landing - now) / steps : wish);
}

static bool solve_pressure(Reservoir *reservoir, double from, double to, Error *error) {
  Domain *domain = &reservoir->domain;
  Equations *equations = &reservoir->equations;
  Drives *drives = &reservoir->drives;
  const Flood *flood = &equations->flood;
  if (drives->vary || from == 0) {
    if (!find_drives(drives, reservoir->spec, from, to, EXIT_RUN_FAILED, error)) {
      return false;
    }
    upload_duals(domain, flood->given, drives->values, drives->count, VALUE);
    set_side_pressures(equations, flood);
    reservoir->scales.datum = drives->datum;
  }
  assemble_flood(equations, flood);
  reservoir->progress.assemblies++;
  int iterations = 0;
  for (bool again = true; again;) {
    const double assumed = equations->flowing_share;
    OVER_CELLS(domain, pose_darcy, &domain->fields.mesh, flood, &equations->system.rows);
    solve_posed(equations, flood, error);
    find_flow(equations, flood);
    OVER_CELLS(domain, measure_flood, &domain->fields.mesh, flood);
    iterations += equations->solve.iterations;
    if (read_tally(equations, error) && equations->tally.drive > 0) {
      equations->flowing_share = qs_min(qs_max(equations->tally.exchange / equations->tally.drive,
                                               ROUNDING / reservoir->spec->solver.tolerance),
                                        1);
    }
    again = no_error(error) && equations->flowing_share < 0.8 * assumed;
  }
  equations->solve.iterations = iterations;
  return no_error(error);
}

static void remember_pressure(const Reservoir *reservoir) {
  const Flood *flood = &reservoir->equations.flood;
  copy_padded(&reservoir->domain, flood->earlier_pressure, flood->pressure);
}

static bool report(Reservoir *reservoir, double courant, int iterations, Error *error) {
  Integrator *now = &reservoir->domain.now;
  remember_pressure(reservoir);
  if (solve_pressure(reservoir, now->time, now->time, error)) {
    record_solve(reservoir->tape, now->time, now->time);
    record_state(reservoir, courant, iterations + reservoir->equations.solve.iterations);
    now->proposed_dt = wanted_step(reservoir);
  }
  return backend_is_well(&reservoir->domain, error) && no_error(error);
}

bool report_state(Reservoir *reservoir, Error *error) {
  return report(reservoir, 0, 0, error);
}

/* A well that opens within the step may show it to be too long. Returns its end. */
static double solve_for_mean_drives(Reservoir *reservoir, double landing, int *iterations,
                                    Error *error) {
  const double now = reservoir->domain.now.time;
  double end = end_of_step(reservoir, landing);
  remember_pressure(reservoir);
  while (end > now && solve_pressure(reservoir, now, end, error)) {
    *iterations += reservoir->equations.solve.iterations;
    if (end - now <= OVERSHOOT * wanted_step(reservoir)) {
      record_solve(reservoir->tape, now, end);
      break;
    }
    end = end_of_step(reservoir, landing);
  }
  return end;
}

bool take_flood_step(Reservoir *reservoir, double landing, Error *error) {
  const Matching *match = &reservoir->spec->reservoir->match;
  Progression *progress = &reservoir->progress;
  Integrator *now = &reservoir->domain.now;
  const double due = progress->observed < match->count
                         ? match->measurements[(int)progress->observed].time
                         : INFINITY;
  landing = due * (1 + 1e-12) < landing ? due : landing;
  int iterations = 0;
  const double end = reservoir->drives.vary
                         ? solve_for_mean_drives(reservoir, landing, &iterations, error)
                         : end_of_step(reservoir, landing);
  if (!(end > now->time)) {
    set_error(
        error, EXIT_RUN_FAILED,
        "the step has shrunk to nothing at t = %g; does a rate or a pressure grow without bound?",
        now->time);
  }
  if (!no_error(error)) {
    return false;
  }
  const double dt = end - now->time, courant = dt * courant_rate_of(reservoir);
  for (int k = 0; k < reservoir->substeps; k++) {
    take_substep(&reservoir->equations, dt / reservoir->substeps);
    record_substep(reservoir->tape, dt / reservoir->substeps);
  }
  progress->ramp = courant > 0 ? qs_min(RAMP_GROWTH * progress->ramp, 1) : progress->ramp;
  now->time = end;
  now->dt[0] = dt;
  now->step++;
  return report(reservoir, courant, iterations, error);
}
