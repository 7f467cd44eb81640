/* A run's history in memory: its rows, and the statistics over every step. */
#pragma once

#include "io/model.h"
#include "io/tables/statistics.h"

typedef struct {
  Arena arena;
  int columns;
  size_t count, capacity;
  double *rows;     /* those that `history_every` asks for */
  double *last_row; /* whether or not it is one of them */
  double iterations, max_divergence;
  Statistics statistics;
} History;

History history_create(const Model *model);
void history_free(History *history);

void add_history_row(History *history, const double *row);

/* Takes the rows of the model's last batch. */
void extend_history(History *history, const Model *model);

/* Whether `history_every` leaves out a row. */
static inline bool is_skipped(const Case *spec, const double *row) {
  return (int64_t)row[COLUMN_STEP] % spec->output.history_every != 0;
}
