/* history.csv on the disk. It grows by whole batches of rows, and a checkpoint knows how far.
 *
 * Each batch is one write to the file's end, which `tail -F` can follow. Linux cuts a write short
 * only if a kill comes while it passes from one page to the next. */
#pragma once

#include "io/folder.h"
#include "io/tables/history.h"

#define HISTORY_NAME "history.csv"

typedef struct {
  int64_t size, crc;
} HistoryMark;

typedef struct {
  Folder *folder;
  int descriptor; /* or zero */
  HistoryMark mark;
  bool widened; /* on opening, by columns that the version which began it lacked */
} HistoryFile;

/* Refuses a file that does not begin with what the mark describes. A missing one is no fault. */
bool check_history_file(const HistoryFile *file, Error *error);

/* Adds the rows up to the mark to a history. */
bool read_history_file(const HistoryFile *file, History *history, Error *error);

/* Cuts the file back to the mark, or starts a new one. */
bool open_history_file(HistoryFile *file, const Model *model, Error *error);
void close_history_file(HistoryFile *file);

bool append_rows(HistoryFile *file, const double *rows, size_t count, int columns, Error *error);

/* Waits until the file is on the disk. */
bool sync_history_file(const HistoryFile *file, Error *error);
