#include "run/checkpoint.h"

#include "base/text.h"
#include "case/fingerprint.h"

enum { CHECKPOINT_VERSION = 2 };

/* So that a resumed run does not need its starting snapshot. */
static void archive_scalar_spans(Archive *archive, Arena *arena, const Case *spec) {
  for (Scalar *scalar = spec->scalars; scalar < spec->scalars + spec->scalar_count; scalar++) {
    ARCHIVE(archive, arena_printf(arena, "case.span.%s", scalar->name), DOUBLES,
            scalar->saved_span);
  }
}

static void archive_times(Archive *archive, Arena *arena, const char *name, double **times,
                          size_t *count) {
  *times = archive_list(archive, arena, (NamedArray){name, DOUBLES, *count, 1, *times}, count);
}

/* How far the folder's files had come. */
static void archive_output(Archive *archive, Output *output) {
  Arena *arena = &output->folder.arena;
  ARCHIVE(archive, "history.mark", LONGS, output->history_file.mark);
  archive_times(archive, arena, "snapshots.times", &output->snapshots.times,
                &output->snapshots.count);
  for (int k = 0; k < output->animations.count; k++) {
    Animation *animation = &output->animations.items[k];
    const char *name = arena_printf(arena, "film.%s", animation->choice->name);
    archive_times(archive, arena, arena_printf(arena, "%s.times", name), &animation->times,
                  &animation->count);
    ARCHIVE(archive, arena_printf(arena, "%s.range", name), DOUBLES, animation->range);
  }
}

bool write_checkpoint(RunState *run, Output *output, Error *error) {
  if (!flush_output(output, error)) {
    return false;
  }
  const Domain *domain = run->model.domain;
  Folder *folder = &output->folder;
  ArchiveFile file = archive_file_create(folder);
  hdf5_put_integer(&file.hdf5, "format_version", CHECKPOINT_VERSION);
  hdf5_put_double(&file.hdf5, "time", domain->now.time);
  hdf5_put_integer(&file.hdf5, "step", domain->now.step);
  save_run(&file.archive, run);
  archive_scalar_spans(&file.archive, &folder->arena, domain->spec);
  archive_output(&file.archive, output);
  return hdf5_finish(&file.hdf5, folder, CHECKPOINT_NAME, error) &&
         backend_is_well(domain, error) && sync_history_file(&output->history_file, error) &&
         folder_commit(folder, CHECKPOINT_NAME, error);
}

static bool is_undamaged(const Checkpoint *checkpoint, Error *error) {
  return !*checkpoint->file.archive.failed_at ||
         set_error(error, EXIT_BAD_INPUT,
                   "%s is damaged: its part '%s' is missing or fails its checksum; without "
                   "--resume the run starts afresh, and initial.from can take a snapshot",
                   checkpoint->path, checkpoint->file.archive.failed_at);
}

static bool refuse_change(const Checkpoint *checkpoint, const Case *spec, const char *change,
                          Error *error) {
  return set_error(error, EXIT_BAD_INPUT,
                   "%s does not fit %s: %s; undo that, or start afresh without --resume",
                   spec->path, checkpoint->path, change);
}

static bool fit_averages(Checkpoint *checkpoint, Case *spec, Error *error) {
  const SavedRun *saved = &checkpoint->saved;
  OutputChoice *output = &spec->output;
  if (fit_of_averages(saved, spec) != AVERAGES_MISSED) {
    return true;
  }
  if (member(member(spec->settings, "output"), "average_from")) {
    const char *change = arena_printf(
        &spec->arena, "output.average_from has moved to %g, which the run has passed (t = %g)",
        output->average_from, saved->time);
    return refuse_change(checkpoint, spec, change, error);
  }
  output->average_from = saved->average_from;
  output->average_from_step = saved->average_from_step;
  checkpoint->moved_averages = true;
  return true;
}

bool open_checkpoint(Checkpoint *checkpoint, Folder *folder, Case *spec, Error *error) {
  Arena *arena = &spec->arena;
  const SavedRun *saved = &checkpoint->saved;
  checkpoint->path = folder_path(folder, CHECKPOINT_NAME);
  checkpoint->file = archive_file_open(checkpoint->path);
  if (!hdf5_check_format(&checkpoint->file.hdf5, checkpoint->path, "checkpoint", CHECKPOINT_VERSION,
                         error)) {
    return false;
  }
  archive_saved_run(&checkpoint->file.archive, arena, &checkpoint->saved);
  if (!is_undamaged(checkpoint, error)) {
    return false;
  }
  const char *change = fingerprint_change(arena, saved->fingerprint, case_fingerprint(arena, spec));
  if (!change && spec->time.end < saved->time) {
    change = arena_printf(arena, "time.end is %s, but the run has reached t = %s",
                          decimal(spec->time.end).text, decimal(saved->time).text);
  } else if (!change && spec->time.steps < saved->step) {
    change = arena_printf(arena, "time.steps is %lld, but the run has taken %lld",
                          (long long)spec->time.steps, (long long)saved->step);
  }
  if (change) {
    return refuse_change(checkpoint, spec, change, error);
  }
  /* The folder's own case.cfg may serve as the case, and the index keeps its name. */
  spec->name = base_name(saved->name);
  spec->initial.known_speed = saved->known_speed;
  archive_scalar_spans(&checkpoint->file.archive, arena, spec);
  return is_undamaged(checkpoint, error) && fit_averages(checkpoint, spec, error);
}

void close_checkpoint(Checkpoint *checkpoint) {
  hdf5_close(&checkpoint->file.hdf5);
}

bool load_checkpoint(Checkpoint *checkpoint, RunState *run, Output *output, Error *error) {
  load_run(&checkpoint->file.archive, &checkpoint->saved, run);
  archive_output(&checkpoint->file.archive, output);
  return is_undamaged(checkpoint, error) && backend_is_well(run->model.domain, error) &&
         check_history_file(&output->history_file, error);
}
