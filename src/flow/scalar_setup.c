/* Allocates the scalars. */
#include "flow/scalars.h"
#include "flow/step.h"

static bool gives_something(const ScalarCondition *condition) {
  const Formula *flux = &condition->flux, *transfer = &condition->transfer;
  return condition->fixed || flux->uses || transfer->uses || flux->program.constant != 0 ||
         transfer->program.constant != 0;
}

static void upload_conditions(Flow *flow, const Scalar *scalar, ScalarField *field) {
  const Case *spec = flow->spec;
  QsPool *pool = &flow->pool;
  const int count = spec->part_count + spec->body_count;
  Condition *conditions = arena_array(&flow->arena, (size_t)count, sizeof *conditions);
  for (int k = 0; k < count; k++) {
    const ScalarCondition *given = &scalar->conditions[k];
    conditions[k] = (Condition){given->fixed, upload_program(pool, spec, &given->value),
                                upload_program(pool, spec, &given->flux),
                                upload_program(pool, spec, &given->transfer)};
    field->held_by_bodies |= k >= spec->part_count && gives_something(given);
  }
  field->conditions = qs_pool_upload(pool, conditions, (size_t)count, sizeof *conditions);
}

static double *upload_initial_values(Flow *flow, const Scalar *scalar) {
  const Mesh *mesh = &flow->survey->fields.mesh;
  Arena scratch = {0};
  double *values =
      (double *)arena_array(&scratch, (size_t)mesh->size, sizeof *values) + mesh->origin;
#pragma omp parallel for
  for (int j = 0; j < mesh->axis[1].cells; j++) {
    for (int i = 0; i < mesh->axis[0].cells; i++) {
      const double x = mesh->axis[0].centre[i], y = mesh->axis[1].centre[j];
      values[place(mesh, i, j)] = scalar->saved.values
                                      ? lattice_value(&scalar->saved, x, y)
                                      : evaluate(&scalar->initial.program, x, y, 0);
    }
  }
  double *copy = upload_padded(flow, 1, values);
  arena_free(&scratch);
  return copy;
}

static void create_diffusion_system(Flow *flow, int k) {
  const Case *spec = flow->spec;
  QsLattice lattice = {.unbroken = is_unbroken(spec)};
  for (int d = 0; d < 2; d++) {
    const Axis *axis = &flow->survey->fields.mesh.axis[d];
    lattice.axis[d] = (QsLatticeAxis){axis->cells, axis->width, axis->periodic, {false, false}};
  }
  for (int p = 0; p < spec->part_count; p++) {
    const Side side = spec->parts[p].side;
    lattice.axis[side / 2].grounded[side & 1] |= spec->scalars[k].conditions[p].fixed;
  }
  lattice_system_create(&flow->diffusion[k], flow->backend, &(QsCgOptions){.lattice = &lattice});
  flow->scalars[k].rows = flow->diffusion[k].rows;
}

/* The scalars take turns with these arrays, and with the velocity's links. */
static SweepSystem create_shared_sweeps(Flow *flow) {
  Compass *links = flow->fields.swept[0].edge_links;
  const Axis *axis = flow->fields.mesh.axis;
  SweepSystem shared = {.component = CELL_CENTRED,
                        .pulls = {axis[0].at_centre, axis[1].at_centre},
                        .rhs = padded_array(flow, 1, sizeof(float)),
                        .pages = {{.newest = padded_array(flow, 1, sizeof(float))}},
                        .edge_links = links ? links : create_edge_links(flow)};
  if (flow->backend->kind == QS_CUDA) {
    shared.pages[1] =
        (Iterates){padded_array(flow, 1, sizeof(float)), padded_array(flow, 1, sizeof(float))};
  }
  return shared;
}

static void join_sweeps(const Flow *flow, ScalarField *field, SweepSystem system) {
  system.sweeps = field->state ? &field->state->sweeps : NULL;
  system.pages[0].before = field->last_rate;
  system.pages[1] = system.pages[flow->backend->kind == QS_CUDA];
  field->swept = system;
}

static void create_scalar(Flow *flow, int k) {
  const Scalar *scalar = &flow->spec->scalars[k];
  const ScalarSurvey *survey = &flow->survey->scalars[k];
  const size_t spots = (size_t)spot_count(&flow->fields.mesh);
  const ScalarState state = {.low = survey->initial.low, .high = survey->initial.high};
  QsPool *pool = &flow->pool;
  flow->scalars[k] = (ScalarField){
      .diffusivity = scalar->diffusivity,
      .buoyancy = {scalar->buoyancy[0], scalar->buoyancy[1]},
      .reference = scalar->reference,
      .unit = survey->unit,
      .source = create_forcing(flow, &scalar->source),
      .values = upload_initial_values(flow, scalar),
      .earlier = flow->spec->time.steady > 0 ? padded_array(flow, 1, sizeof(double)) : NULL,
      .last_rate = survey->stiff ? NULL : padded_array(flow, 1, sizeof(float)),
      .carried = qs_pool_device(pool, spots, sizeof(double)),
      .diffused = qs_pool_device(pool, spots, sizeof(double)),
      .body_fluxes = qs_pool_device(pool, (size_t)flow->spec->body_count, sizeof(int64_t)),
      .state = qs_pool_upload(pool, &state, 1, sizeof state)};
  upload_conditions(flow, scalar, &flow->scalars[k]);
  if (survey->stiff) {
    create_diffusion_system(flow, k);
  }
}

static void upload_signals(Flow *flow) {
  const Fields *host = &flow->survey->fields;
  Signal *signals = arena_array(&flow->arena, (size_t)host->signal_count, sizeof *signals);
  for (int k = 0; k < host->signal_count; k++) {
    signals[k] = host->signals[k];
    const bool repeated =
        k > 0 && host->signals[k].program.code == host->signals[k - 1].program.code;
    signals[k].program = repeated ? signals[k - 1].program
                                  : upload_program(&flow->pool, flow->spec,
                                                   &(Formula){.program = signals[k].program});
  }
  flow->fields.signal_count = host->signal_count;
  flow->fields.signals =
      qs_pool_upload(&flow->pool, signals, (size_t)host->signal_count, sizeof *signals);
}

void create_scalars(Flow *flow) {
  const Case *spec = flow->spec;
  flow->scalars = arena_array(&flow->arena, (size_t)spec->scalar_count, sizeof *flow->scalars);
  flow->diffusion = arena_array(&flow->arena, (size_t)spec->scalar_count, sizeof *flow->diffusion);
  flow->fields.scalar_count = spec->scalar_count;
  const SweepSystem shared = create_shared_sweeps(flow);
  for (int k = 0; k < spec->scalar_count; k++) {
    create_scalar(flow, k);
    join_sweeps(flow, &flow->scalars[k], shared);
  }
  flow->scalar_work = (ScalarWork){
      .spare = padded_array(flow, 1, sizeof(double)),
      .throughput = spec->body_count > 0 ? padded_array(flow, 1, sizeof(double)) : NULL,
      .was_closed = flow->survey->bodies_move ? padded_array(flow, 1, 1) : NULL};
  for (int c = 0; c < 2; c++) {
    if (is_buoyant(spec, c)) {
      Forcing *forcing = &flow->fields.forcing[c];
      *forcing = (Forcing){
          forcing->program, padded_array(flow, 1, sizeof(double)), {1, flow->fields.mesh.pitch}};
    }
  }
  upload_signals(flow);
}

void publish_scalars(Flow *flow) {
  flow->fields.scalars = qs_pool_upload(&flow->pool, flow->scalars,
                                        (size_t)flow->spec->scalar_count, sizeof *flow->scalars);
}
