#include "reservoir/adjoint.h"

#include "reservoir/kernels.h"

#include <string.h>

static bool clear_pass(AdjointPass *pass, Domain *domain, Error *error) {
  Adjoint *adjoint = &pass->adjoint;
  double **arrays[] = {&adjoint->saturation,     &adjoint->flux[0],          &adjoint->flux[1],
                       &adjoint->squared_fluxes, &adjoint->log_permeability, &pass->multiplier};
  if (!adjoint->readings) {
    for (int k = 0; k < COUNT_OF(arrays); k++) {
      DECLARE(domain, *arrays[k], PADDED);
    }
    DECLARE(domain, adjoint->readings, .columns = (size_t)domain->spec->reservoir->well_count);
    allocate_arrays(&domain->registry);
  }
  for (int k = 0; k < COUNT_OF(arrays) && backend_is_well(domain, error); k++) {
    copy_padded(domain, *arrays[k], NULL);
  }
  return no_error(error);
}

static void seed_readings(const Adjoint *adjoint, const Trial *trial, const TapedStage *stage,
                          Reading *seeds) {
  const Domain *domain = &trial->reservoir.domain;
  const Matching *match = &domain->spec->reservoir->match;
  const size_t bytes = (size_t)domain->spec->reservoir->well_count * sizeof *seeds;
  memset(seeds, 0, bytes);
  for (int k = stage->observed[0]; k < stage->observed[1] && k < match->fitted; k++) {
    *quantity_of(&seeds[match->measurements[k].well], match->measurements[k].quantity) +=
        residual_weight(trial, k);
  }
  upload(domain, adjoint->readings, seeds, bytes);
}

static bool undo_stage(AdjointPass *pass, Equations *equations, const TapedStage *stage,
                       Flood *flood, Error *error) {
  const Domain *domain = equations->domain;
  const Mesh *mesh = &domain->fields.mesh;
  const Adjoint *adjoint = &pass->adjoint;
  const Triangle *triangle = &equations->triangle;
  copy_padded(domain, adjoint->flux[0], NULL);
  copy_padded(domain, adjoint->flux[1], NULL);
  for (int k = stage->substeps - 1; k >= 0; k--) {
    const Substep substep = substep_of(stage, k);
    OVER_CELLS(domain, pose_adjoint_substep, mesh, flood, &substep, triangle, adjoint);
    solve_triangle(equations, -1);
    OVER_CELLS(domain, undo_substep, mesh, flood, &substep, triangle, adjoint);
    OVER_NODES(domain, blame_fluxes, mesh, flood, triangle, adjoint);
  }
  flood->pressure = pass->multiplier;
  OVER_CELLS(domain, pose_adjoint_darcy, mesh, flood, &equations->system.rows, adjoint);
  solve_posed(equations, flood, error);
  OVER_CELLS(domain, undo_darcy, mesh, flood, adjoint);
  return no_error(error);
}

bool adjoint_gradient(AdjointPass *pass, Trial *trial, double *gradient, Error *error) {
  Reservoir *reservoir = &trial->reservoir;
  Domain *domain = &reservoir->domain;
  const Tape *tape = &trial->tape;
  Arena scratch = {0};
  Reading *seeds = arena_array(&scratch, (size_t)reservoir->equations.flood.wells, sizeof *seeds);
  clear_pass(pass, domain, error);
  for (const TapedStage *stage = tape->stages + tape->stage_count;
       stage-- > tape->stages && trial_goes_on(trial, error);) {
    Flood flood;
    if (replay_stage(tape, stage, &reservoir->drives, &flood, error)) {
      seed_readings(&pass->adjoint, trial, stage, seeds);
      undo_stage(pass, &reservoir->equations, stage, &flood, error);
    }
  }
  if (no_error(error)) {
    const double *found =
        fetch_padded(domain, &scratch, pass->adjoint.log_permeability, sizeof *found);
    const int nx = domain->mesh.axis[0].cells;
    for (int j = 0; j < domain->mesh.axis[1].cells; j++) {
      memcpy(gradient + (ptrdiff_t)j * nx, found + place(&domain->mesh, 0, j),
             (size_t)nx * sizeof *found);
    }
  }
  arena_free(&scratch);
  return backend_is_well(domain, error) && no_error(error);
}
