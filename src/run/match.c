#include "run/match.h"

#include "base/text.h"
#include "base/wall_clock.h"
#include "case/fingerprint.h"
#include "io/hdf5/archive_file.h"
#include "io/tables/csv.h"
#include "run/backend.h"
#include "run/fields.h"

#include <string.h>
#include <unistd.h>

enum { MATCH_LOG_VERSION = 1 };

#define POOR_MISFIT 3
#define VANISHED 1e-4 /* of a parameter's first value */

static const char *archive_log(Archive *archive, Match *match, const char *fingerprint) {
  Search *search = &match->search;
  const char *found = archive_text(archive, &match->arena, "case.fingerprint", fingerprint);
  if (strcmp(found, fingerprint) == 0) {
    search->log = archive_list(
        archive, &match->arena,
        (NamedArray){"evaluations", DOUBLES, search->logged, log_width(search), search->log},
        &search->logged);
  }
  return found;
}

/* Unlike a run's checkpoint, the log also depends on the steps and the solver. */
static const char *fingerprint_of(Match *match) {
  const Case *spec = &match->spec;
  const Timing *time = &spec->time;
  return arena_printf(&match->arena,
                      "%soutput.every\t%s\nsolver.tolerance\t%s\ntime.cfl\t%s\ntime.dt\t%s\ntime."
                      "end\t%s\ntime.max_dt\t%s\n",
                      case_fingerprint(&match->arena, spec), decimal(spec->output.every).text,
                      decimal(spec->solver.tolerance).text, decimal(time->cfl).text,
                      decimal(time->dt).text, decimal(time->end).text, decimal(time->max_dt).text);
}

static bool read_log(Match *match, Error *error) {
  const char *path = folder_path(&match->folder, MATCH_LOG_NAME), *own = fingerprint_of(match);
  ArchiveFile file = archive_file_open(path);
  if (hdf5_check_format(&file.hdf5, path, "match", MATCH_LOG_VERSION, error)) {
    const char *change =
        fingerprint_change(&match->arena, archive_log(&file.archive, match, own), own);
    if (*file.archive.failed_at) {
      set_error(error, EXIT_BAD_INPUT, "%s is damaged; without --resume the match starts afresh",
                path);
    } else if (change) {
      set_error(error, EXIT_BAD_INPUT,
                "%s does not fit %s: %s; undo that, or start afresh without --resume",
                match->spec.path, path, change);
    }
  }
  hdf5_close(&file.hdf5);
  return no_error(error);
}

static void write_table(FILE *file, const void *subject) {
  const Search *search = subject;
  fputs("iteration,misfit,prior\n", file);
  for (const SearchRow *row = search->rows; row < search->rows + search->row_count; row++) {
    write_csv_rows(file, (const double[]){row->iteration, row->misfit, row->prior}, 1, 3);
  }
}

static bool save_search(Match *match, Error *error) {
  Folder *folder = &match->folder;
  const double start = wall_seconds();
  ArchiveFile file = archive_file_create(folder);
  hdf5_put_integer(&file.hdf5, "format_version", MATCH_LOG_VERSION);
  archive_log(&file.archive, match, fingerprint_of(match));
  if (hdf5_finish(&file.hdf5, folder, MATCH_LOG_NAME, error) &&
      folder_commit(folder, MATCH_LOG_NAME, error)) {
    folder_write(folder, "match.csv", write_table, &match->search, error);
  }
  match->saving_due = start + 20 * (wall_seconds() - start);
  return no_error(error);
}

/* The folder is opened once the first gradient has shown that the case can be matched. What an
 * earlier matched run left there is about to be out of date. */
static bool open_folder(Match *match, Error *error) {
  static const char *const outdated[] = {"summary.json", "report.html", CHECKPOINT_NAME,
                                         HISTORY_NAME};
  Folder *folder = &match->folder;
  if (!folder_open(folder, &match->spec, match->resuming, error)) {
    return false;
  }
  if (folder->moved_to) {
    tell_host(&match->host, false, "the earlier run's files are now in %s", folder->moved_to);
  }
  for (int k = 0; k < COUNT_OF(outdated); k++) {
    unlink(folder_path(folder, outdated[k]));
  }
  return true;
}

/* Saving takes at most a twentieth of the time. */
static void note_iteration(Search *search, Error *error) {
  Match *match = search->context;
  const bool replayed = search->replayed < search->logged;
  if ((match->folder.list || open_folder(match, error)) && !replayed &&
      wall_seconds() >= match->saving_due) {
    save_search(match, error);
  }
  match->on_iteration(match->host.context, &search->rows[search->row_count - 1],
                      search->objective->match->iterations, replayed);
}

/* Engineers often keep a producer's rate as a positive number. */
static void check_signs(Match *match, const double *predictions) {
  const ReservoirCase *spec = match->spec.reservoir;
  for (int w = 0; w < spec->well_count; w++) {
    int against = 0, along = 0;
    for (int k = 0; k < spec->match.fitted; k++) {
      const Measurement *measurement = &spec->match.measurements[k];
      const double product = measurement->value * predictions[k];
      const bool counts = measurement->well == w && measurement->quantity == WELL_RATE;
      against += counts && product < 0;
      along += counts && product > 0;
    }
    if (against > 0 && along == 0) {
      add_warning(
          &match->warnings,
          "all the measured rates of the well %s have the opposite sign to the matched run's; "
          "a rate counts into the reservoir, so a producer's is negative",
          spec->wells[w].name);
    }
  }
}

static bool run_first(Match *match, Error *error) {
  Trial *trial = &match->objective.trial;
  const size_t count = (size_t)match->objective.match->count;
  if (!run_trial(trial, false, error)) {
    return false;
  }
  trial->max_steps = 1000 + 20 * trial->reservoir.domain.now.step;
  match->record.first_predictions = memcpy(arena_array(&match->arena, count, sizeof(double)),
                                           trial->reservoir.predictions, count * sizeof(double));
  return true;
}

static void judge_result(Match *match) {
  const Matching *choice = match->objective.match;
  const Search *search = &match->search;
  const double misfit = search->rows[search->row_count - 1].misfit;
  check_signs(match, match->objective.trial.reservoir.predictions);
  for (int k = 0; k < choice->parameter_count; k++) {
    const Parameter *first = &match->spec.scope.parameters[choice->parameters[k]];
    if (first->value != 0 && exp(search->unknowns[k]) < VANISHED) {
      add_warning(&match->warnings,
                  "the parameter %s has shrunk from %g to %.3g, and cannot change its sign; if it "
                  "may, start it at 0",
                  first->name, first->value, first->value * exp(search->unknowns[k]));
    }
    if (search->log[LOG_GRADIENT + k] == 0 && search->log[LOG_VALUE] > 0 &&
        search->unknowns[k] == 0) {
      add_warning(&match->warnings,
                  "the misfit has no slope in the parameter %s, which keeps its first value; "
                  "is it unused, or does it only place a jump?",
                  first->name);
    }
  }
  if (choice->parameter_count > 0 &&
      member(member(member(match->spec.settings, "match"), "prior"), "length")) {
    add_warning(&match->warnings,
                "match.prior.length is for maps, and plays no part in the forward method");
  }
  if (misfit > POOR_MISFIT && choice->iterations > 0) {
    add_warning(&match->warnings,
                "the misfit is still %.3g, where about 1 would fit the errors; %s", misfit,
                search->row_count > (size_t)choice->iterations
                    ? "go on with --resume and more match.iterations"
                    : "the search can do no better, so check the data's units, the errors, the "
                      "prior and the rest of the case");
  }
}

bool find_match(Match *match, const rsbflow_options *options, Error *error) {
  const CaseSource source = {options->path, options->text, options->overrides, NULL};
  Objective *objective = &match->objective;
  Search *search = &match->search;
  match->host = (Host){.on_note = options->on_note, .context = options->context};
  match->folder = folder_at(options->output);
  match->folder.matching = true;
  *search = (Search){objective, .on_iteration = note_iteration, .context = match};
  if (!case_read(&match->spec, &source, error) ||
      !choose_backend(&match->backend, options->backend, options->device, &match->host, error) ||
      !objective_create(objective, &match->spec, source, &match->backend, error)) {
    return false;
  }
  match->resuming = options->resume && folder_find_checkpoint(&match->folder, error);
  if (options->resume && !match->resuming && no_error(error)) {
    tell_host(&match->host, false,
              "there is no " MATCH_LOG_NAME " in %s, so the match starts afresh", options->output);
  }
  if (!no_error(error) || (match->resuming && !read_log(match, error)) ||
      !run_first(match, error)) {
    return false;
  }
  minimise(search, error);
  if (match->folder.list && search->logged > 0) {
    Error late = {0};
    if (!save_search(match, &late)) {
      set_error(error, late.status, "%s", late.message);
    }
  }
  if (no_error(error) && set_unknowns(objective, search->unknowns, error) &&
      run_trial(&objective->trial, false, error)) {
    match->record.rows = search->rows;
    match->record.count = search->row_count;
    judge_result(match);
  }
  trial_free(&objective->trial);
  return no_error(error);
}

typedef struct {
  const Model *model;
  const PictureChoice *picture;
  const double *values;
} MapFile;

static void write_picture(FILE *file, const void *subject) {
  const MapFile *map = subject;
  write_still(file, map->picture, map->model);
}

static void write_map(FILE *file, const void *subject) {
  const MapFile *map = subject;
  const int nx = map->model->spec->grid[0].cells, ny = map->model->spec->grid[1].cells;
  for (int k = 0; k < nx * ny; k++) {
    fprintf(file, "%s%c", decimal(map->values[(ny - 1 - k / nx) * nx + k % nx]).text,
            (k + 1) % nx ? ',' : '\n');
  }
}

/* Both pictures share a scale. */
static void take_permeability(Simulation *sim, Match *match, Error *error) {
  const Objective *objective = &match->objective;
  const int64_t cells = cell_count(&sim->spec);
  PictureChoice picture =
      plain_picture(&match->arena, &sim->spec, FIELD_LOG_PERMEABILITY * STATISTICS);
  const MapFile map = {&sim->run.model, &picture, objective->permeability};
  double low = INFINITY, high = 0;
  for (int k = 0; k < cells; k++) {
    low = qs_min(qs_min(objective->first_permeability[k], objective->permeability[k]), low);
    high = qs_max(qs_max(objective->first_permeability[k], objective->permeability[k]), high);
  }
  picture.range[0] = floor(10 * log10(low) - 1e-6) / 10;
  picture.range[1] = ceil(10 * log10(high) + 1e-6) / 10;
  picture.width = 500;
  picture.label = "first log10 k";
  folder_write(&match->folder, FIRST_MAP_NAME, write_picture, &map, error);
  picture.label = "matched log10 k";
  match->record.has_maps =
      no_error(error) &&
      set_field(sim, "permeability", objective->permeability, (size_t)cells, error) &&
      folder_write(&match->folder, MATCHED_MAP_NAME, write_picture, &map, error) &&
      folder_write(&match->folder, "permeability.csv", write_map, &map, error);
}

static void write_own_permeability(Simulation *sim, Match *match, Error *error) {
  double *values = arena_array(&match->arena, (size_t)cell_count(&sim->spec), sizeof *values);
  read_model_field(&sim->run.model, FIELD_PERMEABILITY, PRESENT, 0, values);
  folder_write(&match->folder, "permeability.csv", write_map,
               &(MapFile){&sim->run.model, NULL, values}, error);
}

bool adopt_match(Simulation *sim, Match *match, Error *error) {
  Warnings *warnings = &sim->run.model.domain->warnings;
  (match->objective.assignments ? write_own_permeability : take_permeability)(sim, match, error);
  for (int k = 0; k < match->warnings.count; k++) {
    add_warning(warnings, "%s", match->warnings.text[k]);
  }
  sim->warnings = *warnings;
  sim->match = &match->record;
  folder_close(&match->folder);
  match->folder = (Folder){0};
  return no_error(error);
}

void match_free(Match *match) {
  folder_close(&match->folder);
  objective_free(&match->objective);
  if (match->backend.ops) {
    qs_backend_close(&match->backend);
  }
  case_free(&match->spec);
  arena_free(&match->arena);
}
