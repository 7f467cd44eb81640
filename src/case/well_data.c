#include "case/well_data.h"

#include "base/text.h"
#include "case/sheet.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const well_quantity_names[WELL_QUANTITIES + 1] = {"pressure", "rate", "water_cut",
                                                              NULL};

enum { NO_WELL = -1 };

typedef struct {
  Arena *arena, scratch;
  ReservoirCase *reservoir;
  Sheet sheet;
  const SheetRow *header;
  int time_column;
  Measurement *columns; /* each one's well and quantity */
  size_t capacity;
  Error *error;
} Reading;

static void find_header(Reading *reading) {
  const Sheet *sheet = &reading->sheet;
  for (const SheetRow *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
    /* A comment is the header only just above the numbers, as NumPy writes it. */
    const bool prose = row->comment && (row + 1 == sheet->rows + sheet->count || row[1].comment ||
                                        holds_labels(&row[1], 0, 1));
    for (int k = 0; k < row->count && row->count > 1 && !prose; k++) {
      bool has_well = false;
      for (int other = 0; other < row->count && strcasecmp(row->cells[k], "time") == 0; other++) {
        has_well = has_well || strchr(row->cells[other], '.');
      }
      if (has_well) {
        reading->header = row;
        reading->time_column = k;
        return;
      }
    }
  }
  set_error(
      reading->error, EXIT_BAD_INPUT,
      "%s has no header with 'time' and columns such as WELL.pressure, WELL.rate or WELL.water_cut",
      sheet->path);
}

/* A column with no word after a dot is not a well's: a date, a remark, "No." or "Unnamed: 0.1". */
static void name_column(Reading *reading, int k) {
  const ReservoirCase *reservoir = reading->reservoir;
  const SheetRow *header = reading->header;
  Measurement *column = &reading->columns[k];
  char *well = arena_printf(&reading->scratch, "%s", header->cells[k]), *dot = strrchr(well, '.');
  column->well = NO_WELL;
  if (k != reading->time_column && strcasecmp(well, "time") == 0) {
    set_error(reading->error, EXIT_BAD_INPUT,
              "%s:%d: two columns are called 'time'; all wells share one, with gaps where they "
              "have no measurement",
              reading->sheet.path, header->line);
  }
  if (!dot || (dot == strchr(well, '.') && dot[1 + strspn(dot + 1, "0123456789")] == '\0')) {
    return;
  }
  *dot = '\0';
  for (char *at = dot + 1; *at; at++) {
    *at = (char)tolower((unsigned char)*at);
  }
  const char **names =
      arena_array(&reading->scratch, (size_t)reservoir->well_count + 1, sizeof *names);
  for (int w = 0; w < reservoir->well_count; w++) {
    names[w] = reservoir->wells[w].name;
  }
  const int found = find_word(well, names), quantity = find_word(dot + 1, well_quantity_names);
  if (found < 0 || quantity < 0) {
    set_error(reading->error, EXIT_BAD_INPUT, "%s:%d: the column '%.100s' names an unknown %s%s",
              reading->sheet.path, header->line, header->cells[k], found < 0 ? "well" : "quantity",
              found < 0 ? suggestion(&reading->scratch, well, names)
                        : suggestion(&reading->scratch, dot + 1, well_quantity_names));
    return;
  }
  for (int other = 0; other < k; other++) {
    if (strcasecmp(header->cells[other], header->cells[k]) == 0 &&
        strncmp(header->cells[other], well, strlen(well)) == 0) {
      set_error(reading->error, EXIT_BAD_INPUT, "%s:%d: two columns are called '%s'",
                reading->sheet.path, header->line, header->cells[k]);
    }
  }
  const bool prescribed = quantity == (reservoir->wells[found].by_rate ? WELL_RATE : WELL_PRESSURE);
  *column = (Measurement){.well = prescribed ? NO_WELL : found, .quantity = (WellQuantity)quantity};
}

static bool is_gap(const char *cell) {
  static const char *const words[] = {"",  "nan",  "na",   "n/a",  "#n/a",   "null",
                                      "-", "-nan", "<na>", "none", "#div/0!"};
  bool gap = false;
  for (int k = 0; k < COUNT_OF(words); k++) {
    gap = gap || strcasecmp(cell, words[k]) == 0;
  }
  return gap;
}

/* A spreadsheet saves a share as it shows it. */
static bool read_percentage(const char *cell, double *share) {
  char *end = NULL;
  *share = strtod(cell, &end) / 100;
  return end > cell && strcmp(end + (*end == ' '), "%") == 0 && isfinite(*share);
}

static bool read_cell(Reading *reading, const SheetRow *row, int k, double *value) {
  const char *cell = cell_of(row, k);
  const bool cut = k != reading->time_column && reading->columns[k].quantity == WELL_WATER_CUT;
  const char *fault = !read_number(cell, value) && !(cut && read_percentage(cell, value))
                          ? k == reading->time_column
                                ? "it must be a number, in the case's unit of time since the start"
                                : "it must be empty, or a number with a point as the decimal mark"
                      : k == reading->time_column && *value < 0 ? "the run starts at 0"
                      : cut && fabs(*value - 0.5) > 1 ? "a water cut is a share from 0 to 1"
                                                      : NULL;
  return !fault ||
         set_error(reading->error, EXIT_BAD_INPUT, "%s:%d: %s is '%.40s'; %s", reading->sheet.path,
                   row->line, reading->header->cells[k], cell, fault);
}

static void read_row(Reading *reading, const SheetRow *row) {
  Matching *match = &reading->reservoir->match;
  const SheetRow *header = reading->header;
  int beyond = 0;
  for (int k = header->count; k < row->count; k++) {
    beyond += *row->cells[k] != '\0';
  }
  if (beyond > 0 || (row->spaced && row->count > 1 && row->count < header->count)) {
    set_error(reading->error, EXIT_BAD_INPUT,
              "%s:%d: the header names %d columns, but this row has %d; %s", reading->sheet.path,
              row->line, header->count, row->count,
              beyond > 0 ? "is the decimal mark a comma?" : "between blanks, write a gap as nan");
  }
  double time = 0;
  read_cell(reading, row, reading->time_column, &time);
  for (int k = 0; k < header->count && no_error(reading->error); k++) {
    Measurement measurement = reading->columns[k];
    measurement.time = time;
    measurement.line = row->line;
    if (measurement.well != NO_WELL && !is_gap(cell_of(row, k)) &&
        read_cell(reading, row, k, &measurement.value)) {
      match->measurements = arena_grow(reading->arena, match->measurements, (size_t)match->count,
                                       &reading->capacity, sizeof measurement);
      match->measurements[match->count++] = measurement;
    }
  }
}

static int in_order(const void *a, const void *b) {
  const Measurement *first = a, *second = b;
  const double keys[][2] = {{first->time, second->time},
                            {first->well, second->well},
                            {first->quantity, second->quantity},
                            {first->line, second->line}};
  int k = 0;
  while (k + 1 < COUNT_OF(keys) && keys[k][0] == keys[k][1]) {
    k++;
  }
  return (keys[k][0] > keys[k][1]) - (keys[k][0] < keys[k][1]);
}

/* A row of units may follow the header. */
bool read_well_data(Arena *arena, ReservoirCase *reservoir, const InputFile *input, Error *error) {
  Reading reading = {arena, .reservoir = reservoir, .error = error};
  reading.sheet = read_sheet(&reading.scratch, input, error);
  find_header(&reading);
  const SheetRow *header = reading.header, *end = reading.sheet.rows + reading.sheet.count;
  if (header) {
    reading.columns = arena_array(&reading.scratch, (size_t)header->count, sizeof(Measurement));
    for (int k = 0; k < header->count; k++) {
      name_column(&reading, k);
    }
    for (const SheetRow *row = header + 1; row < end && no_error(error); row++) {
      const bool units = row == header + 1 && *cell_of(row, reading.time_column) &&
                         holds_labels(row, reading.time_column, reading.time_column + 1);
      if (!row->comment && !units) {
        read_row(&reading, row);
      }
    }
  }
  if (reservoir->match.count > 0) {
    qsort(reservoir->match.measurements, (size_t)reservoir->match.count, sizeof(Measurement),
          in_order);
  }
  arena_free(&reading.scratch);
  return no_error(error);
}
