#include "run/schedule.h"

static double next_snapshot_time(const Schedule *schedule, const Case *spec) {
  return (double)(schedule->snapshots_passed + 1) * spec->output.every;
}

Goal goal_of_run(const Case *spec) {
  return (Goal){0, spec->time.end, spec->time.steps, true};
}

/* Spans that add up to the case's end but for rounding would leave it a sliver of a step. */
Goal goal_of_span(const Model *model, double span) {
  const double now = model->domain->now.time, end = model->spec->time.end;
  const bool at_end = fabs(now + span - end) < qs_min(1e-10 * end, 1e-3 * span);
  return (Goal){now, at_end ? end : now + span, INT64_MAX, false};
}

static bool lands_on_snapshots(const Case *spec, Goal goal) {
  return goal.whole_run && (spec->time.dt == 0 || spec->reservoir);
}

/* A step that is not bent to meet a snapshot's time may miss it by rounding. */
static double slack(const Case *spec, Goal goal) {
  return 1e-6 * (goal.whole_run ? spec->time.dt * !spec->reservoir
                                : qs_min(goal.time - goal.start, spec->output.every));
}

Batch next_batch(const Schedule *schedule, const Model *model, Goal goal, int steps) {
  const Case *spec = model->spec;
  const Integrator *now = &model->domain->now;
  const double snapshot = next_snapshot_time(schedule, spec);
  Batch batch = {.landing = goal.time, .passing = goal.whole_run ? schedule->test.due : INFINITY};
  if (!lands_on_snapshots(spec, goal)) {
    batch.passing = qs_min(batch.passing, snapshot - slack(spec, goal));
  } else {
    batch.landing = snapshot_landing(spec, schedule->snapshots_passed);
  }
  batch.step = now->step + steps < goal.step ? now->step + steps : goal.step;
  const int64_t every = spec->output.every_steps;
  if (every > 0 && (now->step / every + 1) * every < batch.step) {
    batch.step = (now->step / every + 1) * every;
  }
  return batch;
}

/* A reservoir is tested after every step. */
void start_schedule(Schedule *schedule, const Model *model) {
  if (model->flow) {
    start_steady_test(&schedule->test, model->flow);
  } else {
    schedule->test.due = model->spec->time.steady > 0 ? 0 : INFINITY;
  }
}

void schedule_resume(Schedule *schedule, const Model *model, double every, double steady) {
  const Case *spec = model->spec;
  const double now = model->domain->now.time;
  /* A run that ended on a snapshot's time has not counted that one. */
  if (every != spec->output.every || next_snapshot_time(schedule, spec) <= now * (1 + 1e-12)) {
    const double passed = floor(now / spec->output.every + 0.01);
    schedule->snapshots_passed = (int64_t)qs_min(passed, 1e18);
  }
  if (steady != spec->time.steady) {
    schedule->steady = false;
    start_schedule(schedule, model);
  }
}

bool update_schedule(Schedule *schedule, const Model *model, Goal goal) {
  const Case *spec = model->spec;
  const Integrator *now = &model->domain->now;
  schedule->steady = goal.whole_run && now->time >= schedule->test.due &&
                     (model->flow ? is_steady(&schedule->test, model->flow)
                                  : reservoir_is_steady(model->reservoir, spec->time.steady));
  const double next = next_snapshot_time(schedule, spec);
  const bool gives_way =
      lands_on_snapshots(spec, goal) && spec->time.end - next <= 0.01 * spec->output.every;
  if (now->time >= next - slack(spec, goal) && !gives_way) {
    const double passed = floor((now->time + slack(spec, goal)) / spec->output.every);
    schedule->snapshots_passed =
        (int64_t)qs_min(qs_max(passed, (double)schedule->snapshots_passed + 1), 1e18);
    return true;
  }
  return spec->output.every_steps > 0 && now->step % spec->output.every_steps == 0;
}

bool ends_on_a_snapshot(const Schedule *schedule, const Model *model) {
  const double now = model->domain->now.time;
  return fabs(next_snapshot_time(schedule, model->spec) - now) <= 1e-12 * now;
}

bool has_reached(const Schedule *schedule, const Model *model, Goal goal) {
  return (goal.whole_run && schedule->steady) || model->domain->now.time >= goal.time ||
         model->domain->now.step >= goal.step;
}

bool has_ended(const Schedule *schedule, const Model *model) {
  return has_reached(schedule, model, goal_of_run(model->spec));
}
