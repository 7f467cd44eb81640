#include "reservoir/tape.h"

#include "reservoir/rock.h"

/* NULL if there is no room, which the back end records. */
static double *keep(Tape *tape, const double *values) {
  Domain *domain = tape->equations->domain;
  if (tape->arrays_used == tape->array_count) {
    double *array = qs_pool_device(&domain->pool, (size_t)domain->mesh.size, sizeof *array);
    if (!array) {
      return NULL;
    }
    tape->arrays = arena_grow(&domain->arena, tape->arrays, tape->array_count,
                              &tape->array_capacity, sizeof array);
    tape->arrays[tape->array_count++] = array + domain->mesh.origin;
  }
  copy_padded(domain, tape->arrays[tape->arrays_used], values);
  return tape->arrays[tape->arrays_used++];
}

void record_solve(Tape *tape, double from, double to) {
  if (tape) {
    const Flood *flood = &tape->equations->flood;
    tape->stages = arena_grow(&tape->equations->domain->arena, tape->stages, tape->stage_count,
                              &tape->stage_capacity, sizeof(TapedStage));
    TapedStage *stage = &tape->stages[tape->stage_count++];
    const TapedStage *last = stage > tape->stages ? stage - 1 : NULL;
    *stage = (TapedStage){from, to, .pressure = keep(tape, flood->pressure)};
    stage->earlier_pressure = last ? last->pressure : keep(tape, flood->earlier_pressure);
    stage->saturation[0] = last ? last->saturation[last->substeps] : keep(tape, flood->saturation);
  }
}

void record_measurements(Tape *tape, int first, int last) {
  if (tape) {
    tape->stages[tape->stage_count - 1].observed[0] = first;
    tape->stages[tape->stage_count - 1].observed[1] = last;
  }
}

void record_substep(Tape *tape, double dt) {
  if (tape && tape->equations->domain->spec->reservoir->has_oil) {
    TapedStage *stage = &tape->stages[tape->stage_count - 1];
    stage->dt = dt;
    stage->saturation[++stage->substeps] = keep(tape, tape->equations->flood.saturation);
  }
}

bool replay_stage(const Tape *tape, const TapedStage *stage, Drives *drives, Flood *flood,
                  Error *error) {
  const Equations *equations = tape->equations;
  const Domain *domain = equations->domain;
  *flood = equations->flood;
  flood->earlier_pressure = stage->earlier_pressure;
  flood->pressure = stage->pressure;
  flood->saturation = stage->saturation[0];
  if (drives->vary &&
      find_drives(drives, domain->spec, stage->from, stage->to, EXIT_RUN_FAILED, error)) {
    upload_duals(domain, flood->given, drives->values, drives->count, VALUE);
  }
  assemble_flood(equations, flood);
  find_flow(equations, flood);
  return no_error(error);
}
