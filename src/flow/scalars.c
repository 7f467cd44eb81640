/* A scalar's step, split in Strang's way. The velocity runs from the last one to its extrapolation.
 *
 *   carry along x, then y   over a share theta of the step, which is 1/2 where it can be
 *   diffuse                 over all of it, with the sources
 *   carry along y, then x   over the rest
 *   balance the ledger
 *
 * Each stage moves the values between the scalar's own array and the spare one. */
#include "flow/scalars.h"

#include "flow/step.h"

typedef struct {
  Flow *flow;
  ScalarPass pass;
  int first_axis;
} Stage;

#define CELLS(stage, kernel)                                                                       \
  (stage)->flow->kernels->kernel((stage)->flow->backend, &(stage)->pass,                           \
                                 flow_grid((stage)->flow, 0, 0))
#define ITEMS(stage, kernel, count)                                                                \
  (stage)->flow->kernels->kernel((stage)->flow->backend, &(stage)->pass, count)

#define EDGE_CELLS(stage, anywhere, at_sides)                                                      \
  ((stage)->pass.fields.walls.marks                                                                \
       ? CELLS(stage, anywhere)                                                                    \
       : ITEMS(stage, at_sides, side_cell_count(&(stage)->pass.fields.mesh)))

static Stage stage_of(Flow *flow, int k) {
  const ScalarField *scalar = &flow->scalars[k];
  return (Stage){flow,
                 {flow->fields, *scalar, flow->scalar_work, scalar->values, flow->scalar_work.spare,
                  -1, false},
                 0};
}

static void swap_arrays(Stage *stage) {
  double *from = stage->pass.from;
  stage->pass.from = stage->pass.to;
  stage->pass.to = from;
}

static void fill_ghosts_for(Stage *stage, int axis) {
  stage->pass.axis = axis;
  ITEMS(stage, fill_scalar_ghosts, spot_count(&stage->pass.fields.mesh));
}

static void carry_substep(void *context) {
  Stage *stage = context;
  for (int k = 0; k < 2; k++) {
    stage->pass.last = k == 1;
    fill_ghosts_for(stage, stage->first_axis ^ k);
    if (stage->pass.axis == 0) {
      CELLS(stage, carry_along_x);
    } else {
      CELLS(stage, carry_along_y);
    }
    swap_arrays(stage);
  }
  OVER_ITEMS(stage->flow, count_substep, 1);
}

static void carry(Stage *stage, int first_axis) {
  Flow *flow = stage->flow;
  stage->first_axis = first_axis;
  carry_substep(stage);
  flow->backend->ops->repeat(flow->backend, carry_substep, stage,
                             &flow->fields.clock->substeps.running, &flow->inner_loop);
}

static void sweep_as_planned(void *context) {
  Stage *stage = context;
  CELLS(stage, sweep_scalar);
  ITEMS(stage, count_scalar_sweeps, 1);
}

static void diffuse(Stage *stage, const LatticeSystem *system) {
  Flow *flow = stage->flow;
  if (system->cg) {
    CELLS(stage, assemble_scalar);
    qs_cg_refresh(system->cg);
    lattice_system_solve(system);
  } else {
    EDGE_CELLS(stage, balance_edge_cell, balance_side_cell);
    CELLS(stage, balance_inner_cell);
    flow->backend->ops->repeat(flow->backend, sweep_as_planned, stage,
                               &stage->pass.scalar.state->sweeps.running, &flow->inner_loop);
  }
  CELLS(stage, apply_diffusion);
  EDGE_CELLS(stage, book_contacts, book_side_contacts);
  swap_arrays(stage);
}

static void balance_ledger(Stage *stage) {
  CELLS(stage, weigh_scalar);
  CELLS(stage, repair_scalar);
  swap_arrays(stage);
}

void advance_scalars(Flow *flow) {
  const Case *spec = flow->spec;
  for (int k = 0; k < spec->scalar_count; k++) {
    Stage stage = stage_of(flow, k);
    if (k == 0 && !is_unbroken(spec)) {
      CELLS(&stage, gauge_throughput);
    }
    if (flow->survey->bodies_move) {
      CELLS(&stage, fill_fresh_cell);
    }
    if (spec->scalars[k].source.uses & USES_T) {
      sample_formula(flow, &flow->scalars[k].source, CELL_CENTRED);
    }
    ITEMS(&stage, begin_scalar, 1);
    carry(&stage, 0);
    diffuse(&stage, &flow->diffusion[k]);
    carry(&stage, 1);
    balance_ledger(&stage);
    fill_ghosts_for(&stage, -1);
  }
  update_buoyancy(flow);
}

/* A step of no length opens the ledger, and gives the first fluxes. */
void start_scalars(Flow *flow) {
  for (int k = 0; k < flow->spec->scalar_count; k++) {
    Stage stage = stage_of(flow, k);
    stage.pass.to = stage.pass.from;
    if (flow->spec->scalars[k].source.uses) {
      sample_formula(flow, &flow->scalars[k].source, CELL_CENTRED);
    }
    ITEMS(&stage, begin_scalar, 1);
    fill_ghosts_for(&stage, 0);
    fill_ghosts_for(&stage, 1);
    if (flow->diffusion[k].cg) {
      CELLS(&stage, assemble_scalar);
    } else {
      CELLS(&stage, balance_edge_cell);
    }
    CELLS(&stage, book_contacts);
    CELLS(&stage, weigh_scalar);
  }
  update_buoyancy(flow);
}

void remember_walls(Flow *flow) {
  if (flow->scalar_work.was_closed) {
    Stage stage = stage_of(flow, 0);
    CELLS(&stage, remember_closed_faces);
  }
}

void update_buoyancy(Flow *flow) {
  const Buoyancy buoyancy = {flow->fields,
                             {flow->given_forcing[0], flow->given_forcing[1]},
                             {is_buoyant(flow->spec, 0), is_buoyant(flow->spec, 1)}};
  if (buoyancy.buoyant[0] || buoyancy.buoyant[1]) {
    flow->kernels->add_buoyancy(flow->backend, &buoyancy, flow_grid(flow, 1, 1));
  }
}

void record_scalar_fluxes(Flow *flow) {
  for (int k = 0; k < flow->border_count; k++) {
    const Border *border = &flow->borders[k];
    const BorderGauge gauge = {flow->fields, flow->scalars[border->scalar], *border};
    flow->kernels->gauge_border(flow->backend, &gauge, border->last - border->first);
  }
  for (int k = 0; k < flow->spec->scalar_count; k++) {
    Stage stage = stage_of(flow, k);
    ITEMS(&stage, report_body_flux, flow->spec->body_count);
  }
}

ScalarState scalar_change(Flow *flow, int scalar) {
  Stage stage = stage_of(flow, scalar);
  ScalarState state = {.change = INFINITY};
  CELLS(&stage, compare_scalar);
  flow->backend->ops->download(flow->backend, &state, stage.pass.scalar.state, sizeof state);
  return state;
}
