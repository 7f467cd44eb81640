#include "io/tables/history_file.h"

#include "io/tables/csv.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static bool put(int descriptor, const char *bytes, size_t size, int64_t at) {
  ssize_t count = 1;
  for (size_t done = 0; count > 0 && done < size; done += (size_t)count) {
    count = pwrite(descriptor, bytes + done, size - done, at + (off_t)done);
  }
  return count > 0;
}

static HistoryMark read_up_to(int from, int64_t size) {
  HistoryMark found = {0, 0};
  char block[1 << 16];
  for (;;) {
    const size_t wanted = (size_t)qs_min(sizeof block, (double)(size - found.size));
    const ssize_t count = pread(from, block, wanted, found.size);
    if (count <= 0) {
      return found;
    }
    found.crc = (int64_t)crc32_z((uLong)found.crc, (const Bytef *)block, (size_t)count);
    found.size += count;
  }
}

bool check_history_file(const HistoryFile *file, Error *error) {
  const char *path = folder_path(file->folder, HISTORY_NAME);
  const int descriptor = open(path, O_RDONLY);
  if (descriptor < 0) {
    return errno == ENOENT || cannot_write(file->folder, HISTORY_NAME, error);
  }
  const HistoryMark found = read_up_to(descriptor, file->mark.size);
  close(descriptor);
  return (found.size == file->mark.size && found.crc == file->mark.crc) ||
         set_error(error, EXIT_BAD_INPUT,
                   "%s has been changed since the checkpoint; move it away, and the resumed run "
                   "starts a new one",
                   path);
}

bool read_history_file(const HistoryFile *file, History *history, Error *error) {
  CsvReader table = {0};
  if (folder_holds(file->folder, HISTORY_NAME) &&
      csv_open(&table, &history->arena, folder_path(file->folder, HISTORY_NAME), error)) {
    double *row = arena_array(&history->arena, (size_t)history->columns, sizeof *row);
    while (table.columns <= history->columns && ftell(table.file) < file->mark.size &&
           csv_next_row(&table)) {
      for (int k = 0; k < history->columns; k++) {
        row[k] = k < table.columns ? table.row[k] : NAN;
      }
      add_history_row(history, row);
    }
  }
  csv_close(&table);
  return no_error(error);
}

static void write_header(FILE *stream, const void *subject) {
  const Model *model = subject;
  for (int k = 0; k < model->domain->history.columns; k++) {
    fprintf(stream, "%s%c", model->domain->column_names[k],
            k + 1 < model->domain->history.columns ? ',' : '\n');
  }
}

typedef struct {
  const Model *model;
  CsvReader table;
  int64_t size;
} NarrowHistory;

static void write_widened(FILE *stream, const void *subject) {
  NarrowHistory *old = *(NarrowHistory *const *)subject;
  write_header(stream, old->model);
  while (ftell(old->table.file) < old->size &&
         getline(&old->table.line, &old->table.capacity, old->table.file) > 0) {
    fwrite(old->table.line, 1, strcspn(old->table.line, "\n"), stream);
    for (int k = old->table.columns; k < old->model->domain->history.columns; k++) {
      fputc(',', stream);
    }
    fputc('\n', stream);
  }
}

/* The new columns are empty in the old rows. */
static bool add_missing_columns(HistoryFile *file, const Model *model, Error *error) {
  NarrowHistory old = {.model = model, .size = file->mark.size}, *subject = &old;
  if (csv_open(&old.table, &file->folder->arena, folder_path(file->folder, HISTORY_NAME), error) &&
      old.table.columns < model->domain->history.columns) {
    file->widened = folder_write(file->folder, HISTORY_NAME, write_widened, &subject, error);
  }
  csv_close(&old.table);
  return no_error(error);
}

bool open_history_file(HistoryFile *file, const Model *model, Error *error) {
  Folder *folder = file->folder;
  const bool fresh = !folder_holds(folder, HISTORY_NAME);
  if (fresh ? !folder_write(folder, HISTORY_NAME, write_header, model, error)
            : !add_missing_columns(file, model, error)) {
    return false;
  }
  file->descriptor = open(folder_path(folder, HISTORY_NAME), O_RDWR | O_CLOEXEC);
  if (file->descriptor <= 0) {
    return cannot_write(folder, HISTORY_NAME, error);
  }
  const int64_t size =
      fresh || file->widened ? lseek(file->descriptor, 0, SEEK_END) : file->mark.size;
  file->mark = read_up_to(file->descriptor, size);
  return (file->mark.size == size && ftruncate(file->descriptor, size) == 0) ||
         cannot_write(folder, HISTORY_NAME, error);
}

void close_history_file(HistoryFile *file) {
  if (file->descriptor > 0) {
    close(file->descriptor);
  }
  file->descriptor = 0;
}

/* Rows gather in memory, since a stream's buffer would reach the disk in the middle of one. A write
 * that fails half-way is taken back. */
bool append_rows(HistoryFile *file, const double *rows, size_t count, int columns, Error *error) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (stream) {
    write_csv_rows(stream, rows, count, columns);
  }
  const bool written =
      stream && fclose(stream) == 0 && put(file->descriptor, text, size, file->mark.size);
  if (written) {
    file->mark.size += (int64_t)size;
    file->mark.crc = (int64_t)crc32_z((uLong)file->mark.crc, (Bytef *)text, size);
  } else {
    cannot_write(file->folder, HISTORY_NAME, error);
  }
  free(text);
  return (written || ftruncate(file->descriptor, file->mark.size) == 0) && written;
}

bool sync_history_file(const HistoryFile *file, Error *error) {
  return fdatasync(file->descriptor) == 0 || cannot_write(file->folder, HISTORY_NAME, error);
}
