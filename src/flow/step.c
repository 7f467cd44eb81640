/* One time step: third-order backward differences, with viscosity implicit, convection taken at
 * the extrapolated velocity, and an incremental projection in rotational form.
 *
 *   u*                        = the last three velocities, extrapolated to the new time
 *   the scalars, carried by u*, give the buoyancy in the forcing
 *   (gamma + drag - nu lap) d = -(rate of u*) - div(u* u*) - grad p + (nu lap - drag) u* + forcing
 *   div(m grad potential)     = div(u* + d),   m = gamma / (gamma + drag)
 *   u                         = u* + d - m grad potential
 *   p                        += gamma potential - nu div(u* + d)
 *
 * A long step leans: it adds 3/4 u* . grad d to the left of the equation for d. */
#include "flow/step.h"

#include "flow/bodies.h"
#include "flow/readout.h"
#include "flow/scalars.h"

static void look_at_drivers(Flow *flow);
static void set_drivers(Flow *flow);
static void diffuse_by_sweeps(Flow *flow);
static void diffuse_by_multigrid(Flow *flow);

void take_step(void *context) {
  Flow *flow = context;
  look_at_drivers(flow);
  OVER_ITEMS(flow, begin_step, 1);
  set_drivers(flow);
  OVER_NODES(flow, extrapolate);
  impose_boundaries(flow);
  advance_scalars(flow);
  update_drag(flow);
  if (flow->survey->bodies_move) {
    OVER_CUT_NODES(flow, guess_cut_node);
  }
  if (flow->survey->stiff) {
    diffuse_by_multigrid(flow);
  } else {
    diffuse_by_sweeps(flow);
  }
  if (flow->survey->bodies_move) {
    OVER_CUT_NODES(flow, calm_cut_node);
  }
  make_divergence_free(flow);
  record_history(flow);
  add_to_averages(flow);
}

static void shorten_for_drivers(void *context) {
  Flow *flow = context;
  OVER_ITEMS(flow, gauge_curvature, gauge_count(flow->survey));
  if (flow->fields.signal_count > 0) {
    OVER_ITEMS(flow, gauge_signals, flow->fields.signal_count);
  }
}

static void look_at_drivers(Flow *flow) {
  if (flow->survey->drive_varies) {
    flow->backend->ops->repeat(flow->backend, shorten_for_drivers, flow,
                               &flow->fields.clock->gauging, &flow->inner_loop);
    OVER_ITEMS(flow, gauge_drive, gauge_count(flow->survey));
  }
}

void impose_boundaries(Flow *flow) {
  if (flow->spec->body_count > 0) {
    OVER_NODES(flow, move_solid);
  }
  OVER_SIDES(flow, fill_ghosts);
  OVER_CUT_NODES(flow, carry_cut_node);
}

static void solve_for_potential(Flow *flow) {
  if (flow->spec->grid[0].periodic || flow->spec->grid[1].periodic) {
    OVER_SIDES(flow, fill_ghosts);
  }
  OVER_CELLS(flow, assemble_pressure);
  if (flow->survey->bodies_move || flow->fields.rules.porous) { /* else the values are the same */
    qs_cg_refresh(flow->poisson.cg);
  }
  lattice_system_solve(&flow->poisson);
}

void make_divergence_free(Flow *flow) {
  solve_for_potential(flow);
  OVER_NODES(flow, project);
  if (flow->fields.walls.pockets) {
    level_closed_regions(flow);
  }
  OVER_SIDES(flow, fill_ghosts);
}

static void sweep_on(void *context) {
  Flow *flow = context;
  OVER_ITEMS(flow, plan_more_sweeps, 1);
  OVER_NODES(flow, sweep_velocity);
}

static void diffuse_by_sweeps(Flow *flow) {
  OVER_NODES(flow, begin_sweeps);
  OVER_NODES(flow, sweep_velocity);
  flow->backend->ops->repeat(flow->backend, sweep_on, flow, &flow->fields.clock->sweeps.running,
                             &flow->inner_loop);
}

/* One CG iteration on the pressure's Schur complement. */
static void couple_once(void *context) {
  Flow *flow = context;
  OVER_CELLS(flow, turn_coupling);
  OVER_NODES(flow, load_coupling);
  lattice_system_solve(&flow->viscous[0]);
  lattice_system_solve(&flow->viscous[1]);
  OVER_NODES(flow, coupling_curvature);
  OVER_NODES(flow, advance_coupling);
  solve_for_potential(flow);
  OVER_CELLS(flow, gauge_coupling);
}

static void diffuse_by_multigrid(Flow *flow) {
  OVER_NODES(flow, assemble_viscous);
  for (int c = 0; c < 2; c++) {
    qs_cg_refresh(flow->viscous[c].cg);
    lattice_system_solve(&flow->viscous[c]);
  }
  OVER_NODES(flow, apply_viscous);
  solve_for_potential(flow);
  OVER_CELLS(flow, gauge_coupling);
  flow->backend->ops->repeat(flow->backend, couple_once, flow,
                             &flow->fields.clock->coupling.running, &flow->inner_loop);
}

void set_edge_values(Flow *flow) {
  OVER_SIDES(flow, sample_edges);
  if (flow->survey->needs_balance) {
    OVER_SIDES(flow, balance_edges);
  }
}

void update_drag(Flow *flow) {
  if (flow->fields.porous.relief[0]) {
    OVER_NODES(flow, linearise_drag);
  }
}

void sample_formula(Flow *flow, const Forcing *forcing, int component) {
  const Fields *f = &flow->fields;
  const ForcingSample sample = {f->mesh, *forcing, component, f->clock};
  int extent[2];
  for (int d = 0; d < 2; d++) {
    extent[d] = sample.forcing.stride[d] > 0 ? f->mesh.axis[d].cells + (d == component) : 1;
  }
  flow->kernels->sample_forcing(flow->backend, &sample, (QsGrid){.nx = extent[0], .ny = extent[1]});
}

static void set_drivers(Flow *flow) {
  if (flow->survey->walls_vary) {
    remember_walls(flow);
    OVER_CELLS(flow, extend_pressure);
    update_walls(flow);
  }
  if (flow->survey->edges_vary) {
    set_edge_values(flow);
  }
  for (int c = 0; c < 2; c++) {
    if (flow->spec->forcing[c].uses & USES_T) {
      sample_formula(flow, &flow->given_forcing[c], c);
    }
  }
  if (flow->survey->pressures_vary) {
    OVER_CELLS(flow, load_lift);
    qs_cg_solve(flow->poisson.cg, flow->poisson.rows.rhs, flow->fields.lift);
    OVER_CELLS(flow, apply_lift);
  }
}

void record_history(Flow *flow) {
  OVER_NODES(flow, measure);
  for (int k = 0; k < flow->opening_count; k++) {
    const Opening *opening = &flow->openings[k];
    flow->kernels->gauge_opening(flow->backend, &(OpeningGauge){flow->fields, *opening},
                                 opening->last - opening->first);
  }
  if (flow->spec->body_count > 0) {
    record_forces(flow);
  }
  record_scalar_fluxes(flow);
  queue_samples(flow, flow->probe_points, flow->spec->probe_count, NULL);
}
