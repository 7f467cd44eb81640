#include "io/tables/history.h"

#include <string.h>

History history_create(const Model *model) {
  History history = {.columns = model->domain->history.columns};
  history.last_row = arena_array(&history.arena, (size_t)history.columns, sizeof(double));
  return history;
}

void history_free(History *history) {
  arena_free(&history->statistics.arena);
  arena_free(&history->arena);
}

void add_history_row(History *history, const double *row) {
  const size_t bytes = (size_t)history->columns * sizeof *row;
  history->rows =
      arena_grow(&history->arena, history->rows, history->count, &history->capacity, bytes);
  memcpy(history->rows + history->count++ * (size_t)history->columns, row, bytes);
}

void extend_history(History *history, const Model *model) {
  /* The step that failed has no figures worth keeping. */
  const int good = model->domain->now.batch.rows - (model->domain->now.failure != NO_FAILURE);
  for (int r = 0; r < good; r++) {
    const double *row = model->domain->rows + (ptrdiff_t)r * history->columns;
    history->iterations += row[COLUMN_STEP] > 0 ? row[COLUMN_ITERATIONS] : 0;
    history->max_divergence = qs_max(row[COLUMN_DIVERGENCE], history->max_divergence);
    if (model->flow) {
      add_to_statistics(&history->statistics, model->flow, row);
    }
    memcpy(history->last_row, row, (size_t)history->columns * sizeof *row);
    if (!is_skipped(model->spec, row)) {
      add_history_row(history, row);
    }
  }
}
