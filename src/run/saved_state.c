#include "run/saved_state.h"

#include "case/fingerprint.h"
#include "run/loop.h"

#include <string.h>

struct rsbflow_state {
  Arena arena; /* which holds this struct too */
  size_t count, capacity;
  NamedArray *arrays;
};

typedef struct {
  Archive archive;
  rsbflow_state *target;
  const rsbflow_state *source;
} MemoryArchive;

static bool keep_array(Archive *archive, NamedArray array) {
  rsbflow_state *state = ((MemoryArchive *)archive)->target;
  void *copy = arena_array(&state->arena, array_bytes(array), 1);
  array.values = array.values ? memcpy(copy, array.values, array_bytes(array)) : copy;
  array.name = arena_printf(&state->arena, "%s", array.name);
  state->arrays =
      arena_grow(&state->arena, state->arrays, state->count, &state->capacity, sizeof array);
  state->arrays[state->count++] = array;
  return true;
}

static NamedArray find_array(const Archive *archive, const char *name) {
  const rsbflow_state *state = ((const MemoryArchive *)archive)->source;
  for (size_t k = 0; k < state->count; k++) {
    if (strcmp(state->arrays[k].name, name) == 0) {
      return state->arrays[k];
    }
  }
  return (NamedArray){0};
}

static bool fill_array(Archive *archive, NamedArray array) {
  const NamedArray kept = find_array(archive, array.name);
  return kept.values && array_bytes(kept) == array_bytes(array) &&
         memcpy(array.values, kept.values, array_bytes(array));
}

static size_t count_rows(Archive *archive, const char *name) {
  return find_array(archive, name).rows;
}

static bool holds(Archive *archive, const char *name) {
  return find_array(archive, name).name;
}

static void archive_rows(Archive *archive, History *history) {
  const NamedArray rows = {"history.rows", DOUBLES, history->count, (size_t)history->columns,
                           history->rows};
  history->rows = archive_list(archive, &history->arena, rows, &history->count);
}

bool save_simulation(Simulation *sim, rsbflow_state **state, Error *error) {
  Arena arena = {.lasting = true};
  *state = arena_array(&arena, 1, sizeof **state);
  (*state)->arena = arena;
  MemoryArchive memory = {{.transfer = keep_array}, .target = *state};
  save_run(&memory.archive, &sim->run);
  archive_rows(&memory.archive, &sim->run.history);
  return backend_is_well(sim->run.model.domain, error);
}

void rsbflow_free_state(rsbflow_state *state) {
  Arena arena = state ? state->arena : (Arena){0};
  arena_free(&arena);
}

static bool check_likeness(Arena *arena, const SavedRun *saved, const Case *spec, Error *error) {
  const char *change = fingerprint_change(arena, saved->fingerprint, case_fingerprint(arena, spec));
  if (!change && fit_of_averages(saved, spec) == AVERAGES_MISSED) {
    change = "output.average_from differs, and the state has passed it";
  }
  return !change || set_error(error, EXIT_BAD_INPUT, "%s does not fit the saved state: %s",
                              spec->path, change);
}

static void load(Simulation *sim, Archive *archive, const SavedRun *saved, Error *error) {
  const bool failed = !no_error(&sim->failure);
  if (!failed) {
    complete_output(sim, error);
  }
  output_free(&sim->output);
  sim->resume_asked = sim->resuming = false;
  if (sim->folder) {
    output_create(&sim->output, sim->folder, &sim->spec);
  }
  sim->failure = (Error){0};
  if (!no_error(error) || (failed && !renew_flow(sim, error))) {
    error->status = EXIT_RUN_FAILED;
    return;
  }
  sim->has_flow = false;
  load_run(archive, saved, &sim->run);
  archive_rows(archive, &sim->run.history);
  if (*archive->failed_at) {
    set_error(error, EXIT_RUN_FAILED, "the saved state lacks '%s'", archive->failed_at);
  }
  sim->has_flow = backend_is_well(sim->run.model.domain, error) && no_error(error);
  sim->warnings = sim->run.model.domain->warnings;
}

bool restore_simulation(Simulation *sim, const rsbflow_state *state, Error *error) {
  MemoryArchive memory = {{.transfer = fill_array, .count_rows = count_rows, .holds = holds},
                          .source = state};
  Arena scratch = {0};
  SavedRun saved = {0};
  archive_saved_run(&memory.archive, &scratch, &saved);
  if (check_likeness(&scratch, &saved, &sim->spec, error)) {
    load(sim, &memory.archive, &saved, error);
  }
  arena_free(&scratch);
  return no_error(error);
}
