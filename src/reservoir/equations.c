#include "reservoir/equations.h"

#include "reservoir/kernels.h"

void declare_equations(Equations *equations, Domain *domain, const Drives *drives) {
  const Case *spec = domain->spec;
  Mesh *mesh = &domain->fields.mesh;
  Flood *flood = &equations->flood;
  Transport *transport = &equations->transport;
  const size_t connections = (size_t)drives->count;
  *equations = (Equations){domain,
                           {.wells = spec->reservoir->well_count},
                           .connections = drives->count,
                           .grounded = drives->grounded};
  mesh->stretches = spec->grid[0].cells / QS_STRETCH + 1;
  DECLARE(domain, mesh->marks, .rows = (size_t)spec->grid[1].cells + 1,
          .columns = (size_t)mesh->stretches);
  DECLARE(domain, flood->conductivity[0], PADDED, .name = "conductivity.x", .saved = ESSENTIAL);
  DECLARE(domain, flood->conductivity[1], PADDED, .name = "conductivity.y", .saved = ESSENTIAL);
  DECLARE(domain, flood->well_index, .columns = (size_t)flood->wells, .name = "well_index",
          .saved = ESSENTIAL);
  DECLARE(domain, flood->saturation, PADDED, .name = "saturation", .saved = ESSENTIAL);
  DECLARE(domain, flood->pressure, PADDED, .name = "pressure", .saved = ESSENTIAL);
  DECLARE(domain, flood->flux[0], PADDED, .name = "flux.x", .saved = ESSENTIAL);
  DECLARE(domain, flood->flux[1], PADDED, .name = "flux.y", .saved = ESSENTIAL);
  DECLARE(domain, flood->readings, .columns = connections, .name = "readings", .saved = ESSENTIAL);
  DECLARE(domain, flood->tally, .place = OFF_GRID);
  DECLARE_MEMBER(domain, flood->tally, Tally, volumes, .name = "volumes");
  DECLARE(domain, flood->well_at, PADDED);
  DECLARE(domain, flood->connections, .columns = connections);
  DECLARE(domain, flood->given, .columns = connections);
  double **work[] = {&flood->transmissibility[0],
                     &flood->transmissibility[1],
                     &flood->volume,
                     &flood->earlier_pressure,
                     &flood->mobility,
                     &transport->storage,
                     &transport->weight,
                     &transport->explicit_part,
                     &transport->before,
                     &transport->injection,
                     &transport->from,
                     &transport->to};
  for (int k = 0; k < COUNT_OF(work); k++) {
    DECLARE(domain, *work[k], PADDED);
  }
  domain->registry.reserved += lattice_system_bytes(spec, true) +
                               (double)cell_count(spec) * (spec->solver.cusparse ? 88 : 0);
}

void declare_triangle(Equations *equations) {
  Triangle *triangle = &equations->triangle;
  double **work[] = {&triangle->source, &triangle->gain, &triangle->from, &triangle->to};
  for (int k = 0; k < COUNT_OF(work); k++) {
    DECLARE(equations->domain, *work[k], PADDED);
  }
  triangle->share = equations->transport.from;
}

static void mark_wells(const Equations *equations, Arena *scratch) {
  const Domain *domain = equations->domain;
  const Mesh *mesh = &domain->fields.mesh;
  const size_t count = (size_t)mesh->stretches * ((size_t)mesh->axis[1].cells + 1);
  uint8_t *marks = arena_array(scratch, count, 1);
  int *wells = fetch_padded(domain, scratch, NULL, sizeof *wells);
  for (int w = 0; w < equations->flood.wells; w++) {
    const int *cell = domain->spec->reservoir->wells[w].cell;
    marks[cell[1] * mesh->stretches + cell[0] / QS_STRETCH] = LASTING_MARK;
    wells[place(mesh, cell[0], cell[1])] = 1 + w;
  }
  upload(domain, mesh->marks, marks, count);
  upload(domain, equations->flood.well_at - mesh->origin, wells - mesh->origin,
         (size_t)mesh->size * sizeof *wells);
}

void create_equations(Equations *equations, const Drives *drives, double anisotropy) {
  Domain *domain = equations->domain;
  const Case *spec = domain->spec;
  Transport *transport = &equations->transport;
  Arena scratch = {0};
  mark_wells(equations, &scratch);
  upload(domain, equations->flood.connections, drives->connections,
         (size_t)drives->count * sizeof(Connection));
  double *water = fetch_padded(domain, &scratch, NULL, sizeof *water); /* for the ghosts */
  for (int k = 0; k < domain->mesh.size; k++) {
    water[k - domain->mesh.origin] = 1;
  }
  upload_padded(domain, transport->from, water);
  upload_padded(domain, transport->to, water);
  transport->tolerance = qs_max(spec->solver.tolerance, 1e-14);
  transport->max_sweeps = 1000 + 100 * (spec->grid[0].cells + spec->grid[1].cells);

  QsLattice lattice = cell_lattice(domain);
  lattice.unbroken = false; /* the permeability may jump */
  /* Multigrid makes its cells square, and is to do so where the rock looks isotropic. */
  double *widths = arena_array(&scratch, (size_t)lattice.axis[0].cells, sizeof *widths);
  for (int i = 0; i < lattice.axis[0].cells; i++) {
    widths[i] = lattice.axis[0].widths[i] * qs_min(qs_max(sqrt(anisotropy), 1e-5), 1e5);
  }
  lattice.axis[0].widths = widths;
  for (int side = 0; side < SIDES; side++) {
    lattice.axis[side / 2].grounded[side % 2] = side_gives_pressure(spec, side);
  }
  lattice_system_create(&equations->system, domain->backend,
                        &(QsCgOptions){spec->solver.preconditioner, &lattice,
                                       .singular = !drives->grounded,
                                       .cusparse = spec->solver.cusparse});
  arena_free(&scratch);
}

void free_equations(Equations *equations) {
  QsBackend *backend = equations->domain ? equations->domain->backend : NULL;
  if (backend) {
    backend->ops->forget(backend, &equations->transport_loop);
    backend->ops->forget(backend, &equations->triangle_loops[0]);
    backend->ops->forget(backend, &equations->triangle_loops[1]);
    lattice_system_free(&equations->system);
  }
}

void copy_padded(const Domain *domain, double *to, const double *from) {
  QsBackend *backend = domain->backend;
  const Mesh *mesh = &domain->mesh;
  if (from) {
    backend->ops->copy(backend, to - mesh->origin, from - mesh->origin,
                       (size_t)mesh->size * sizeof *to);
  } else {
    backend->ops->zero(backend, to - mesh->origin, (size_t)mesh->size * sizeof *to);
  }
}

void set_side_pressures(const Equations *equations, const Flood *flood) {
  if (equations->connections > flood->wells) {
    OVER(equations->domain, equations->connections - flood->wells, set_side_pressure, flood);
  }
}

void assemble_flood(const Equations *equations, const Flood *flood) {
  const Domain *domain = equations->domain;
  OVER_CELLS(domain, set_mobility, &domain->fields.mesh, flood);
  OVER_CELLS(domain, assemble_darcy, &domain->fields.mesh, flood, &equations->system.rows);
  qs_cg_refresh(equations->system.cg);
}

bool read_tally(Equations *equations, Error *error) {
  const Domain *domain = equations->domain;
  const Tally *tally = &equations->tally;
  download(domain, &equations->tally, equations->flood.tally, sizeof *tally);
  if (backend_is_well(domain, error) && tally->unsolved) {
    set_error(error, EXIT_RUN_FAILED,
              "the transport of water did not converge near t = %g; set a shorter time.max_dt",
              domain->now.time);
  } else if (!isfinite(tally->drive + tally->throughput + tally->water)) {
    set_error(error, EXIT_RUN_FAILED,
              "the reservoir's state is not finite near t = %g; are the units as you meant them?",
              domain->now.time);
  }
  return no_error(error);
}

bool solve_posed(Equations *equations, const Flood *flood, Error *error) {
  const Domain *domain = equations->domain;
  const SolverChoice *choice = &domain->spec->solver;
  const LatticeSystem *system = &equations->system;
  const double cells = (double)cell_count(domain->spec);
  if (!read_tally(equations, error)) {
    return false;
  }
  if (equations->tally.drive == 0) {
    domain->backend->ops->zero(domain->backend, system->rows.solution,
                               (size_t)cells * sizeof(double));
  }
  qs_cg_set_goal(system->cg,
                 (QsCgGoal){0,
                            choice->tolerance * flow_scale(equations) / qs_max(sqrt(cells) / 16, 1),
                            choice->max_iterations});
  lattice_system_solve(system);
  if (!equations->grounded) {
    OVER_CELLS(domain, find_level, &domain->fields.mesh, flood, &system->rows);
  }
  OVER_CELLS(domain, take_pressure, &domain->fields.mesh, flood, &system->rows);
  equations->solve = qs_cg_result(system->cg);
  return backend_is_well(domain, error) &&
         (equations->solve.outcome == QS_CONVERGED ||
          set_error(error, EXIT_RUN_FAILED,
                    "the pressure solve did not converge near t = %g: its residual is %.3g after "
                    "%d iterations; likely "
                    "cause: solver.max_iterations (%d) is too low for this permeability's "
                    "contrasts and solver.tolerance (%g)",
                    domain->now.time, equations->solve.peak / flow_scale(equations),
                    equations->solve.iterations, choice->max_iterations, choice->tolerance));
}

void find_flow(const Equations *equations, const Flood *flood) {
  const Domain *domain = equations->domain;
  OVER_NODES(domain, find_fluxes, &domain->fields.mesh, flood);
  OVER(domain, equations->connections, read_connection, flood);
}

static void sweep_transport(void *context) {
  const Equations *equations = context;
  const Domain *domain = equations->domain;
  Transport turns[] = {equations->transport, equations->transport};
  turns[1].from = turns[0].to;
  turns[1].to = turns[0].from;
  for (int k = 0; k + 1 < SWEEPS_A_CHECK; k++) {
    OVER(domain, swept_grid(&domain->mesh), sweep_saturation, &domain->fields.mesh,
         &equations->flood, &turns[k % 2]);
  }
  OVER(domain, swept_grid(&domain->mesh), check_saturation, &domain->fields.mesh, &equations->flood,
       &turns[1]);
}

void take_substep(Equations *equations, double dt) {
  Domain *domain = equations->domain;
  const Flood *flood = &equations->flood;
  const Substep substep = {.dt = dt};
  if (domain->spec->reservoir->has_oil) {
    OVER_CELLS(domain, begin_transport, &domain->fields.mesh, flood, &equations->transport,
               &substep);
    domain->backend->ops->repeat(domain->backend, sweep_transport, equations,
                                 &flood->tally->running, &equations->transport_loop);
  }
  OVER(domain, equations->connections, count_volumes, flood, &equations->transport, &substep);
}

static void sweep_linearised(void *context) {
  const Equations *equations = context;
  const Domain *domain = equations->domain;
  Triangle turns[] = {equations->triangle, equations->triangle};
  turns[1].from = turns[0].to;
  turns[1].to = turns[0].from;
  for (int k = 0; k + 1 < SWEEPS_A_CHECK; k++) {
    OVER(domain, swept_grid(&domain->mesh), sweep_triangle, &domain->fields.mesh, &equations->flood,
         &turns[k % 2]);
  }
  OVER(domain, swept_grid(&domain->mesh), check_triangle, &domain->fields.mesh, &equations->flood,
       &turns[1], &equations->transport);
}

/* A recorded loop keeps its sense, so each has its own. */
void solve_triangle(Equations *equations, double sense) {
  QsBackend *backend = equations->domain->backend;
  equations->triangle.sense = sense;
  backend->ops->repeat(backend, sweep_linearised, equations, &equations->flood.tally->running,
                       &equations->triangle_loops[sense > 0]);
}
