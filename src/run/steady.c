#include "run/steady.h"

/* Intervals grow with the time, so that they come to match the slowest decay, whatever its rate. */
#define INTERVAL_SHARE (1.0 / 16)
#define STALLED_RATIO 0.9
enum { PASSES_NEEDED = 2 };

/* One field, at one test. */
typedef struct {
  Change change;
  double size;      /* its top speed, or its range */
  double peak;      /* of the size, where the steps keep that */
  double noise;     /* what the solvers' tolerance leaves uncertain */
  double flow_time; /* in which it could change by its size; 0 if nothing acts on it */
} Reading;

static double finite_or(double value, double otherwise) {
  return isfinite(value) ? value : otherwise;
}

/* The speed scale is an upper bound, so this may be far less than a flow time. */
static double shortest_interval(const Flow *flow) {
  const StepControl *control = &flow->domain.control;
  double slowest = control->viscosity;
  for (int k = 0; k < flow->spec->scalar_count; k++) {
    slowest = qs_min(flow->spec->scalars[k].diffusivity, slowest);
  }
  const double speed = qs_max(flow->domain.now.max_speed_scale, control->expected_speed);
  return finite_or(qs_min(control->length / speed, control->length * control->length / slowest),
                   control->idle_dt);
}

/* Drag, narrow pores or a hydrostatic pressure can hold a flow far below its speed scale, so this
 * goes by the flow's own speed. */
static Reading read_velocity(Flow *flow) {
  Domain *domain = &flow->domain;
  StepControl control = domain->control;
  control.integrator = &domain->now;
  const double speed = speed_with_swirl(&domain->now), length = control.length;
  const double friction = control.viscosity / (length * length) + domain->least_drag;
  return (Reading){.change = velocity_change(&flow->diagnostics),
                   .size = speed,
                   .noise = flow->spec->solver.tolerance * working_speed(&control),
                   .flow_time = finite_or(1 / qs_max(speed / length, friction), 0)};
}

static bool is_at_rest(const Reading *velocity) {
  return velocity->size <= velocity->noise;
}

static Reading read_scalar(Flow *flow, int k, const Reading *velocity) {
  const ScalarState state = scalar_change(&flow->scalars, k);
  const double length = flow->domain.control.length, range = state.high - state.low;
  const double rate = qs_max(is_at_rest(velocity) ? 0 : velocity->size / length,
                             flow->spec->scalars[k].diffusivity / (length * length));
  return (Reading){.change = state.change,
                   .size = range,
                   .peak = state.max_range,
                   .noise = flow->spec->solver.tolerance * range,
                   .flow_time = finite_or(1 / rate, 0)};
}

/* If the changes go on shrinking by q an interval, those to come add up to change q / (1 - q), as
 * in Aitken's extrapolation. Infinite unless they shrink. */
static double distance_left(const SteadyTest *test, const Trend *trend, double change,
                            double interval) {
  if (change == 0) {
    return 0;
  }
  const double slowing = trend->change * interval / (change * test->interval);
  const double per_q = pow(slowing, 2 * interval / (interval + test->interval));
  return per_q > 1 ? change / (per_q - 1) : INFINITY;
}

static bool has_decayed(const Trend *trend, const Reading *reading, double share) {
  return reading->size < share * trend->peak;
}

/* The forecast goes by the rms change, since a sliver of a cut cell can creep long after the flow
 * has settled, and it counts only once a flow time has shown the trend. A second pass confirms it,
 * lest a quick transient has hidden a slow one. From then on a field need only keep still, since
 * noise has no trend. One that has died away is judged against the size that it once had. */
static bool has_settled(const SteadyTest *test, Trend *trend, const Reading *reading,
                        const Flow *flow) {
  const double share = flow->spec->time.steady, time = flow->domain.now.time;
  const double interval = time - test->tested;
  const double change = sqrt(reading->change.squares / (double)cell_count(flow->spec));
  trend->peak = qs_max(qs_max(reading->size, reading->peak), trend->peak);
  const bool decayed = has_decayed(trend, reading, share);
  const double allowed = share * (decayed ? trend->peak : reading->size);
  const double flow_time = decayed ? 0 : reading->flow_time;
  const double drift = reading->change.largest * qs_max(flow_time / interval, 1);
  const bool confirmed = trend->passes >= PASSES_NEEDED;
  const bool near = time >= flow_time && drift <= allowed &&
                    (confirmed || distance_left(test, trend, change, interval) <= allowed);
  const bool noisy =
      drift <= reading->noise && (confirmed || change >= STALLED_RATIO * trend->change);
  trend->passes = near || noisy ? trend->passes + 1 : 0;
  trend->change = change;
  return trend->passes >= PASSES_NEEDED;
}

static void plan_next_test(SteadyTest *test, const Flow *flow) {
  test->tested = flow->domain.now.time;
  test->due = test->tested + qs_max(shortest_interval(flow), INTERVAL_SHARE * test->tested);
}

void start_steady_test(SteadyTest *test, Flow *flow) {
  const double peak = test->trends[0].peak;
  *test = (SteadyTest){.due = INFINITY};
  if (flow->spec->time.steady > 0) {
    test->trends[0].peak = qs_max(read_velocity(flow).size, peak);
    for (int k = 0; k < flow->spec->scalar_count; k++) {
      scalar_change(&flow->scalars, k);
    }
    plan_next_test(test, flow);
  }
}

void distrust_trends(SteadyTest *test) {
  for (int k = 0; k < COUNT_OF(test->trends); k++) {
    test->trends[k].passes = 0;
  }
}

bool is_steady(SteadyTest *test, Flow *flow) {
  const double share = flow->spec->time.steady, time = flow->domain.now.time;
  const Reading velocity = read_velocity(flow);
  Trend *trend = &test->trends[0];
  bool steady = has_settled(test, trend, &velocity, flow) || is_at_rest(&velocity);
  for (int k = 0; k < flow->spec->scalar_count; k++) {
    const Reading scalar = read_scalar(flow, k, &velocity);
    steady = has_settled(test, &test->trends[1 + k], &scalar, flow) && steady;
  }
  /* A flow that waits for a change in its drive is not done. */
  steady = steady && signals_settled(&flow->drivers, time, share) &&
           coming_change(&flow->drivers, time) <= qs_max(share * trend->peak, velocity.noise);
  if (steady && !is_at_rest(&velocity) && !has_decayed(trend, &velocity, share) &&
      velocity.change.largest > share * velocity.size) {
    add_warning(&flow->domain.warnings,
                "the flow is steady only to the solver's noise, which is %.2g of its speed; to "
                "reach time.steady, lower solver.tolerance",
                velocity.change.largest / velocity.size);
  }
  test->interval = time - test->tested;
  plan_next_test(test, flow);
  return steady;
}

/* A checkpoint of version 1 holds no trends, which the next tests then find. */
void archive_steady_test(Archive *archive, SteadyTest *test, const Case *spec) {
  ARCHIVE(archive, "schedule.steady_due", DOUBLES, test->due);
  archive_optional(archive, (NamedArray){"steady.tested", DOUBLES, 1, 1, &test->tested});
  archive_optional(archive, (NamedArray){"steady.interval", DOUBLES, 1, 1, &test->interval});
  archive_optional(archive, (NamedArray){"steady.trends", DOUBLES, 1 + (size_t)spec->scalar_count,
                                         sizeof(Trend) / sizeof(double), test->trends});
}
