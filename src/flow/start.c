/* The start of a run. The host steers it by writing the clock between kernels. */
#include "flow/bodies.h"
#include "flow/scalars.h"
#include "flow/step.h"

static void put_clock(Flow *flow) {
  flow->backend->ops->upload(flow->backend, flow->fields.clock, &flow->clock, sizeof flow->clock);
}

static void get_clock(Flow *flow) {
  flow->backend->ops->download(flow->backend, &flow->clock, flow->fields.clock, sizeof flow->clock);
}

/* The solves at the start go far past the run's tolerance, so that fluid at rest stays so.
 *
 * No potential can take a net flow out of a sealed pocket, and CG diverges if it is asked to. The
 * velocity's rounding sets a floor for that reason. CG's own rounding adds a net flow in proportion
 * to the potential, so with pockets it goes in passes, each for a far smaller one than the last. */
static void project_tightly(Flow *flow, double speed) {
  const Rules *rules = &flow->fields.rules;
  const double floor = flow->spec->body_count > 0 ? 1e-14 * rules->expected_speed : 0;
  const int passes = flow->fields.walls.pockets ? 3 : 1;
  const QsCgGoal goal = {pow(1e-13, 1.0 / passes),
                         qs_max(1e-15 * speed, floor) * rules->residual_length,
                         (int)qs_max(flow->spec->solver.max_iterations, 200)};
  qs_cg_set_goal(flow->poisson.cg, goal);
  for (int pass = 0; pass < passes; pass++) {
    make_divergence_free(flow);
    const QsCgState result = qs_cg_result(flow->poisson.cg);
    if (result.outcome != QS_CONVERGED || result.peak <= goal.peak) {
      return;
    }
  }
}

static void clear_pressure(Flow *flow) {
  const Mesh *mesh = &flow->fields.mesh;
  flow->backend->ops->zero(flow->backend, flow->fields.pressure - mesh->origin,
                           (size_t)mesh->size * sizeof(double));
  OVER_SIDES(flow, fill_ghosts);
}

static void swap_newest_levels(Clock *clock) {
  const int newest = clock->level[0];
  clock->level[0] = clock->level[1];
  clock->level[1] = newest;
}

/* For the time on the host's clock. */
static void set_boundaries(Flow *flow) {
  put_clock(flow);
  if (flow->survey->walls_vary) {
    update_walls(flow);
  }
  set_edge_values(flow);
  impose_boundaries(flow);
}

/* The pressure at t = 0 is the one that keeps a short explicit step divergence-free. The step
 * itself is thrown away. */
static void find_first_pressure(Flow *flow) {
  Clock *clock = &flow->clock;
  /* The drivers may shorten the first step, so the trial is far shorter than the one proposed. */
  const double dt =
      clock->proposed_dt * (flow->survey->drive_varies && flow->spec->time.dt == 0 ? 1e-2 : 1);
  clock->gamma = clock->drag_gamma = 1 / dt;
  clock->mean_pressure = 0;
  put_clock(flow);
  clear_pressure(flow);
  OVER_CUT_NODES(flow, carry_cut_node);
  update_drag(flow);
  OVER_NODES(flow, trial_step);

  swap_newest_levels(clock);
  clock->time = dt;
  set_boundaries(flow);
  project_tightly(flow, 0);

  get_clock(flow);
  swap_newest_levels(clock);
  clock->time = 0;
  set_boundaries(flow);
}

static void measure_start(Flow *flow) {
  get_clock(flow);
  flow->clock.batch.rows = 0;
  put_clock(flow);
  start_scalars(flow);
  record_history(flow);
  get_clock(flow);
}

void start_drivers(Flow *flow) {
  const int size = flow->fields.mesh.size;
  flow->clock =
      (Clock){.batch = {.landing = flow->spec->time.end},
              .level = {0, size, 2 * size},
              .drive_range = {flow->survey->drive_range[0], flow->survey->drive_range[1]}};
  set_boundaries(flow);
  OVER_ITEMS(flow, gauge_drive, gauge_count(flow->survey));
  for (int c = 0; c < 2; c++) {
    if (flow->spec->forcing[c].uses) {
      sample_formula(flow, &flow->given_forcing[c], c);
    }
  }
}

void start_flow(Flow *flow) {
  OVER_CUT_NODES(flow, start_cut_node);
  impose_boundaries(flow);
  OVER_CELLS(flow, assemble_pressure);
  qs_cg_refresh(flow->poisson.cg);
  project_tightly(flow, flow->fields.rules.expected_speed);
  measure_start(flow);
  if (flow->clock.failure == NO_FAILURE) {
    find_first_pressure(flow);
    measure_start(flow);
  }
}
