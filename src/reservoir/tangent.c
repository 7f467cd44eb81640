#include "reservoir/tangent.h"

#include "base/text.h"
#include "reservoir/kernels.h"
#include "reservoir/rock.h"

/* Later parameters may follow from it. */
static Variation variation_by(Arena *arena, const Case *spec, int parameter) {
  double *slopes = arena_array(arena, (size_t)spec->scope.parameter_count, sizeof *slopes);
  const Variation variation = {arena, &spec->scope, slopes};
  slopes[parameter] = 1;
  for (int k = parameter + 1; k < spec->scope.parameter_count; k++) {
    const Setting *setting = &member(spec->settings, "parameters")->items[k];
    slopes[k] =
        vary_number(&variation, &(Formula){.text = setting->kind == TEXT ? setting->text : NULL})
            .slope;
  }
  return variation;
}

/* A setting that varies, but whose effect has no derivative here; or NULL. */
static const Setting *find_unvaried(const Variation *variation, const Setting *setting,
                                    bool fixed) {
  static const char *const fixing[] = {"grid", "maps", "time", "at", "to", "until", "errors", NULL};
  static const char *const passed[] = {"parameters", "probes", "lines", "output",
                                       "name",       "file",   NULL};
  if (setting->name && find_word(setting->name, passed) >= 0) {
    return NULL;
  }
  fixed = fixed || (setting->name && find_word(setting->name, fixing) >= 0);
  const Setting *found =
      fixed && setting->kind == TEXT && is_varied(variation, setting->text) ? setting : NULL;
  for (int k = 0; k < setting->count && !found; k++) {
    found = find_unvaried(variation, &setting->items[k], fixed);
  }
  return found;
}

static bool load_slopes(TangentPass *pass, Reservoir *reservoir, const Variation *variation,
                        Error *error) {
  Domain *domain = &reservoir->domain;
  Tangent *tangent = &pass->tangent;
  const int wells = reservoir->equations.flood.wells;
  if (!pass->given) {
    double **arrays[] = {&tangent->log_conductivity[0],
                         &tangent->log_conductivity[1],
                         &tangent->log_volume,
                         &tangent->saturation,
                         &tangent->mobility,
                         &tangent->flux[0],
                         &tangent->flux[1],
                         &pass->pressure};
    for (int k = 0; k < COUNT_OF(arrays); k++) {
      DECLARE(domain, *arrays[k], PADDED);
    }
    DECLARE(domain, tangent->log_well_index, .columns = (size_t)wells);
    DECLARE(domain, tangent->readings, .columns = (size_t)wells);
    DECLARE(domain, pass->given, .columns = (size_t)reservoir->drives.count);
    allocate_arrays(&domain->registry);
  }
  Rock rock = {0};
  if (!backend_is_well(domain, error) || !work_out_rock(&rock, domain, variation, error)) {
    return false;
  }
  tangent->fluids = rock.fluids_slope;
  upload_cells(domain, tangent->log_conductivity[0], rock.conductivity[0], LOG_SLOPE);
  upload_cells(domain, tangent->log_conductivity[1], rock.conductivity[1], LOG_SLOPE);
  upload_cells(domain, tangent->log_volume, rock.volume, LOG_SLOPE);
  upload_cells(domain, tangent->saturation, rock.saturation, SLOPE);
  upload_duals(domain, tangent->log_well_index, rock.well_index, wells, LOG_SLOPE);
  copy_padded(domain, pass->pressure, NULL);
  return true;
}

static bool vary_stage(const TangentPass *pass, Equations *equations, const TapedStage *stage,
                       Flood *flood, Error *error) {
  const Domain *domain = equations->domain;
  const Mesh *mesh = &domain->fields.mesh;
  const Tangent *tangent = &pass->tangent;
  const Triangle *triangle = &equations->triangle;
  OVER_CELLS(domain, vary_mobility, mesh, flood, tangent);
  OVER_NODES(domain, vary_conductances, mesh, flood, tangent);
  flood->pressure = pass->pressure;
  flood->given = pass->given;
  set_side_pressures(equations, flood);
  OVER_CELLS(domain, pose_tangent_darcy, mesh, flood, &equations->system.rows, tangent);
  solve_posed(equations, flood, error);
  OVER_NODES(domain, vary_fluxes, mesh, flood, tangent);
  OVER(domain, flood->wells, vary_readings, flood, tangent);
  for (int k = 0; k < stage->substeps && no_error(error); k++) {
    const Substep substep = substep_of(stage, k);
    OVER_CELLS(domain, set_shares, mesh, flood, &substep, triangle);
    OVER_CELLS(domain, pose_tangent_substep, mesh, flood, &substep, triangle, tangent);
    solve_triangle(equations, 1);
    OVER_CELLS(domain, vary_saturation, mesh, flood, &substep, triangle, tangent);
  }
  return no_error(error);
}

bool forward_sensitivity(TangentPass *pass, Trial *trial, int parameter, Sensitivity *found,
                         Error *error) {
  Reservoir *reservoir = &trial->reservoir;
  const Case *spec = reservoir->spec;
  const Matching *match = &spec->reservoir->match;
  const Domain *domain = &reservoir->domain;
  const Tape *tape = &trial->tape;
  Arena scratch = {0};
  const Variation variation = variation_by(&scratch, spec, parameter);
  const Setting *unvaried = find_unvaried(&variation, spec->settings, false);
  if (unvaried) {
    set_error(error, EXIT_BAD_INPUT,
              "%s: the parameter %s moves %s; derivatives reach only the rock, the fluids, and the "
              "wells' and sides' values",
              spec->path, spec->scope.parameters[parameter].name, setting_path(&scratch, unvaried));
  } else {
    load_slopes(pass, reservoir, &variation, error);
  }
  Drives drives = list_drives(domain, &variation);
  const size_t wells = (size_t)spec->reservoir->well_count;
  Reading *readings = arena_array(&scratch, wells, sizeof *readings);
  *found = (Sensitivity){0};
  for (const TapedStage *stage = tape->stages;
       stage < tape->stages + tape->stage_count && trial_goes_on(trial, error); stage++) {
    Flood flood;
    if (replay_stage(tape, stage, &reservoir->drives, &flood, error) &&
        find_drives(&drives, spec, stage->from, stage->to, EXIT_RUN_FAILED, error)) {
      upload_duals(domain, pass->given, drives.values, drives.count, SLOPE);
      vary_stage(pass, &reservoir->equations, stage, &flood, error);
      download(domain, readings, pass->tangent.readings, wells * sizeof *readings);
    }
    for (int k = stage->observed[0]; k < stage->observed[1] && k < match->fitted; k++) {
      const Measurement *measurement = &match->measurements[k];
      const double change = *quantity_of(&readings[measurement->well], measurement->quantity);
      found->slope += residual_weight(trial, k) * change;
      found->curvature += pow(change / match->errors[measurement->quantity], 2);
    }
  }
  arena_free(&scratch);
  return backend_is_well(domain, error) && no_error(error);
}
