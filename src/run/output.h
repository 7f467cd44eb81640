/* The files that a run writes as it goes, and what it must remember for that. */
#pragma once

#include "io/hdf5/snapshots.h"
#include "io/render/animations.h"
#include "io/tables/history_file.h"
#include "io/tables/summary.h"

typedef struct {
  Folder folder;
  const Setting *settings; /* as they ran; NULL until the folder is open */
  HistoryFile history_file;
  size_t rows_written; /* or taken, of those that the history holds */
  struct {
    double *values;
    size_t count, capacity; /* of rows */
    int columns;
  } taken_rows;
  Snapshots snapshots;
  Workers workers;
  Animations animations;
  bool incomplete; /* the flow has changed since the folder was last completed */
} Output;

/* Touches no file. Free it whatever happens next, and do not move it. */
void output_create(Output *output, const char *path, const Case *spec);
void output_free(Output *output);

/* A resumed run's files go back to how they were at its checkpoint. */
bool output_open(Output *output, const Model *model, bool resuming, Error *error);

/* Takes away the files that tell of an end, since the flow goes on. */
void mark_incomplete(Output *output);

/* Copies what the last batch gave; after a failure, only its history. The flow may go on before any
 * of it is written. */
bool take_batch(Output *output, const History *history, const Model *model, bool snapshot_due,
                Error *error);

/* Writes what has been taken, and the frames that are ready. */
bool write_taken(Output *output, Error *error);

/* The same, but it waits for all frames. */
bool flush_output(Output *output, Error *error);

/* Gives the present state its snapshot and its frames, unless it has them. */
bool write_state(Output *output, const Model *model, Error *error);

/* Adds the history's last row, if `history_every` has left it out. */
bool write_last_row(Output *output, const History *history, const Case *spec, Error *error);

/* The summary, the report and the films; the first two even after a failure. */
void write_conclusion(Output *output, const Summary *summary, Error *error);
