#include "run/output.h"

#include "io/case_copy.h"
#include "io/render/film.h"
#include "io/render/report.h"

#include <string.h>
#include <unistd.h>

void output_create(Output *output, const char *path, const Case *spec) {
  Folder *folder = &output->folder;
  *folder = folder_at(path);
  output->history_file.folder = output->snapshots.folder = folder;
  output->snapshots.spec = spec;
  workers_create(&output->workers);
  output->animations = animations_create(spec, folder, &output->workers);
}

void output_free(Output *output) {
  workers_free(&output->workers);
  close_history_file(&output->history_file);
  folder_close(&output->folder);
  memset(output, 0, sizeof *output);
}

void mark_incomplete(Output *output) {
  if (output->settings && !output->incomplete) {
    output->incomplete = true;
    unlink(folder_path(&output->folder, "summary.json"));
    unlink(folder_path(&output->folder, "report.html"));
  }
}

bool output_open(Output *output, const Model *model, bool resuming, Error *error) {
  Folder *folder = &output->folder;
  if (!folder_open(folder, model->spec, resuming, error)) {
    return false;
  }
  output->settings = settings_as_run(folder, model->spec);
  mark_incomplete(output);
  if (resuming) {
    resume_snapshots(&output->snapshots, error);
    resume_animations(&output->animations);
  }
  return no_error(error) && write_case_copy(folder, output->settings, model->spec->inputs, error) &&
         open_history_file(&output->history_file, model, error);
}

static void write_rows(Output *output, Error *error) {
  if (output->taken_rows.count > 0) {
    append_rows(&output->history_file, output->taken_rows.values, output->taken_rows.count,
                output->taken_rows.columns, error);
    output->taken_rows.count = 0;
  }
}

static void take_rows(Output *output, const History *history) {
  const size_t count = history->count - output->rows_written, columns = (size_t)history->columns;
  if (count > output->taken_rows.capacity) {
    output->taken_rows.values =
        arena_array(&output->folder.arena, 2 * count, columns * sizeof(double));
    output->taken_rows.capacity = 2 * count;
  }
  memcpy(output->taken_rows.values, history->rows + output->rows_written * columns,
         count * columns * sizeof(double));
  output->taken_rows.count = count;
  output->taken_rows.columns = history->columns;
  output->rows_written = history->count;
}

bool take_batch(Output *output, const History *history, const Model *model, bool snapshot_due,
                Error *error) {
  write_rows(output, error);
  if (history->count > output->rows_written) {
    take_rows(output, history);
  }
  return no_error(error) && (!snapshot_due || take_snapshot(&output->snapshots, model, error)) &&
         draw_frames(&output->animations, model, snapshot_due ? WITH_SNAPSHOT : BY_TIME, error);
}

bool write_taken(Output *output, Error *error) {
  write_rows(output, error);
  write_snapshot(&output->snapshots, error);
  return finish_done_jobs(&output->workers, error) &&
         (!output->settings || folder_sync_ahead(&output->folder, error));
}

bool flush_output(Output *output, Error *error) {
  write_rows(output, error);
  write_snapshot(&output->snapshots, error);
  return finish_all_jobs(&output->workers, error);
}

bool write_state(Output *output, const Model *model, Error *error) {
  Snapshots *snapshots = &output->snapshots;
  if (draw_frames(&output->animations, model, IN_ANY_CASE, error) &&
      write_snapshot(snapshots, error) &&
      (snapshots->count == 0 ||
       snapshots->times[snapshots->count - 1] != model->domain->now.time)) {
    take_snapshot(snapshots, model, error);
  }
  return flush_output(output, error);
}

bool write_last_row(Output *output, const History *history, const Case *spec, Error *error) {
  return !is_skipped(spec, history->last_row) ||
         append_rows(&output->history_file, history->last_row, 1, history->columns, error);
}

void write_conclusion(Output *output, const Summary *summary, Error *error) {
  Error late = {0};
  if ((no_error(error) && !sync_history_file(&output->history_file, &late)) ||
      !write_summary(&output->folder, summary, &late) ||
      !unify_scales(&output->animations, &late) ||
      !write_report(&output->animations, summary, output->settings, &late) ||
      (no_error(error) && !write_films(&output->animations, &late))) {
    set_error(error, late.status, "%s", late.message);
  }
  output->incomplete = false;
}
