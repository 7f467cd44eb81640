#include "case/table.h"

#include "base/text.h"
#include "case/sheet.h"

#include <string.h>

enum { MAX_TABLE_ROWS = 2000000, UNKNOWN = -1 };

/* Where in a sheet the table lies. */
typedef struct {
  int first_row, columns[2];
  const SheetRow *header; /* or NULL */
} Layout;

static int filled_count(const SheetRow *row) {
  int count = 0;
  for (int k = 0; k < row->count; k++) {
    count += *row->cells[k] != '\0';
  }
  return count;
}

/* pandas numbers the columns that have no name, and leaves the index's header empty. */
static bool numbers_the_columns(const Sheet *sheet, int r) {
  const SheetRow *row = &sheet->rows[r];
  return r + 1 < sheet->count && row[1].count == row->count && *cell_of(&row[1], 0) &&
         !*cell_of(row, 0) && strcmp(cell_of(row, 1), "0") == 0;
}

/* The header is the first row with the most names, since titles have few and units follow. */
static void skip_labels(const Sheet *sheet, Layout *layout) {
  const bool given = layout->header;
  for (; layout->first_row < sheet->count; layout->first_row++) {
    const SheetRow *row = &sheet->rows[layout->first_row];
    int columns[2];
    for (int c = 0; c < 2; c++) {
      columns[c] = layout->columns[c] != UNKNOWN ? layout->columns[c] : filled_column(row, c);
    }
    if (row->comment) {
      continue;
    }
    if (!holds_labels(row, columns[0], columns[1]) &&
        !numbers_the_columns(sheet, layout->first_row)) {
      return;
    }
    const SheetRow *best = layout->header;
    if (!given && filled_count(row) > 1 &&
        (!best || (best->spaced && !row->spaced) ||
         (best->spaced == row->spaced &&
          (row->spaced || filled_count(row) > filled_count(best))))) {
      layout->header = row;
    }
  }
}

static bool refuse_header(Arena *arena, const Sheet *sheet, const char *name, Error *error) {
  Layout usual = {.columns = {UNKNOWN, UNKNOWN}};
  skip_labels(sheet, &usual);
  const SheetRow *header = usual.header;
  if (!header) {
    return set_error(error, EXIT_BAD_INPUT, "%s has no header '%s'; choose the column by number",
                     sheet->path, name);
  }
  const char **names = arena_array(arena, (size_t)header->count + 1, sizeof *names);
  for (int k = 0; k < filled_count(header); k++) {
    names[k] = header->cells[filled_column(header, k)];
  }
  return set_error(error, EXIT_BAD_INPUT, "%s:%d: no column is called '%s'%s", sheet->path,
                   header->line, name, suggestion(arena, name, names));
}

static bool find_header(Arena *arena, const Sheet *sheet, const char *name, Layout *layout, int c,
                        Error *error) {
  for (const SheetRow *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
    int found = 0;
    for (int k = 0; k < row->count && filled_column(row, 1) < row->count; k++) {
      if (strcmp(row->cells[k], name) == 0) {
        layout->columns[c] = k;
        found++;
      }
    }
    /* A comment is the header only just above the numbers, as NumPy writes it. */
    const SheetRow *next = row + 1 < sheet->rows + sheet->count ? row + 1 : row;
    if (found > 0 && !(row->comment && (next->comment || holds_labels(next, 0, 1)))) {
      layout->header = layout->header > row ? layout->header : row;
      layout->first_row = (int)(layout->header - sheet->rows) + 1;
      return found == 1 || set_error(error, EXIT_BAD_INPUT,
                                     "%s:%d: %d columns are called '%s'; choose one by number",
                                     sheet->path, row->line, found, name);
    }
  }
  return refuse_header(arena, sheet, name, error);
}

/* The first two that are in use, after any index: a first one of three or more with no header. */
static void choose_defaults(const Sheet *sheet, Layout *layout) {
  const SheetRow *first = &sheet->rows[layout->first_row], *header = layout->header;
  const bool headed = header && header->count == first->count;
  const bool indexed = headed && filled_count(first) > 2 &&
                       (!*header->cells[0] || strcmp(header->cells[0], "Unnamed: 0") == 0);
  for (int c = 0, column = indexed; c < 2; column++) {
    bool used = column >= first->count || (headed && c > 0 && *header->cells[column]);
    for (const SheetRow *row = first; !used && row < sheet->rows + sheet->count; row++) {
      used = !row->comment && *cell_of(row, column);
    }
    if (used) {
      layout->columns[c] = layout->columns[c] != UNKNOWN ? layout->columns[c] : column;
      c++;
    }
  }
}

static bool find_layout(Arena *arena, const Sheet *sheet, const ColumnChoice choices[2],
                        Layout *layout, Error *error) {
  *layout = (Layout){.columns = {choices[0].number - 1, choices[1].number - 1}};
  for (int c = 0; c < 2; c++) {
    if (choices[c].header && !find_header(arena, sheet, choices[c].header, layout, c, error)) {
      return false;
    }
  }
  skip_labels(sheet, layout);
  if (layout->first_row == sheet->count) {
    return set_error(error, EXIT_BAD_INPUT, "%s holds no rows of numbers%s", sheet->path,
                     choices[0].number || choices[1].number ? " in those columns" : "");
  }
  choose_defaults(sheet, layout);
  const SheetRow *first = &sheet->rows[layout->first_row], *header = layout->header;
  const bool named = choices[0].header || choices[1].header;
  const int cells = filled_count(first);
  if (header && !(choices[0].number && choices[1].number) && cells > 2 &&
      (named || header->spaced == first->spaced) &&
      (header->count < cells || (named && header->spaced && header->count > cells))) {
    return set_error(error, EXIT_BAD_INPUT,
                     "%s:%d: the header names %d columns, but line %d has %d; choose x and y by "
                     "number, or make the decimal mark a point if it is a comma",
                     sheet->path, header->line, header->count, first->line, cells);
  }
  return layout->columns[0] != layout->columns[1] ||
         set_error(error, EXIT_BAD_INPUT, "x and y are both column %d of %s; choose each of them",
                   layout->columns[0] + 1, sheet->path);
}

/* A cell too many, or a missing one between blanks, would shift the columns. */
static bool read_row(const Sheet *sheet, const Layout *layout, const SheetRow *row, TableRow *into,
                     Error *error) {
  const SheetRow *first = &sheet->rows[layout->first_row], *header = layout->header;
  const int width =
      header && !header->spaced && header->count > first->count ? header->count : first->count;
  if (!read_number(cell_of(row, layout->columns[0]), &into->at) ||
      !read_number(cell_of(row, layout->columns[1]), &into->value)) {
    return refuse_row(sheet, row, error);
  }
  const int cells = filled_count(row);
  return (row->spaced ? cells == filled_count(first) : cells <= width) ||
         set_error(error, EXIT_BAD_INPUT,
                   "%s:%d: expected two finite numbers among %d cells, as on line %d, but '%.60s' "
                   "has %d",
                   sheet->path, row->line, filled_count(first), first->line, row->text, cells);
}

/* The scope's rows have room up to the next power of two. */
TableRow *room_for(Arena *arena, const Scope *scope, int more) {
  size_t room = 1;
  while (room < (size_t)scope->row_count + (size_t)more) {
    room *= 2;
  }
  if (scope->rows && 2 * (size_t)scope->row_count > room) {
    return scope->rows;
  }
  TableRow *rows = arena_array(arena, room, sizeof *rows);
  return scope->rows ? memcpy(rows, scope->rows, (size_t)scope->row_count * sizeof *rows) : rows;
}

static void append_table(Arena *arena, Scope *scope, const char *name, const Sheet *sheet,
                         const Layout *layout, Error *error) {
  int count = 0;
  for (int r = layout->first_row; r < sheet->count; r++) {
    count += !sheet->rows[r].comment;
  }
  if (scope->row_count + count > MAX_TABLE_ROWS) {
    set_error(error, EXIT_BAD_INPUT,
              "with %s, the tables hold more than the limit of 2 million rows", sheet->path);
    return;
  }
  scope->rows = room_for(arena, scope, count);
  TableRow *const start = scope->rows + scope->row_count, *into = start;
  for (int r = layout->first_row; r < sheet->count && no_error(error); r++) {
    const SheetRow *row = &sheet->rows[r];
    if (!row->comment && read_row(sheet, layout, row, into, error)) {
      if (into > start && into->at <= into[-1].at) {
        set_error(error, EXIT_BAD_INPUT, "%s:%d: %s must rise, but %.15g follows %.15g",
                  sheet->path, row->line,
                  layout->columns[0] == 0
                      ? "the first column"
                      : arena_printf(arena, "column %d", layout->columns[0] + 1),
                  into->at, into[-1].at);
      }
      into++;
    }
  }
  scope->tables[scope->table_count++] = (Table){name, scope->row_count, count};
  scope->row_count += count;
}

void add_control(Arena *arena, Scope *scope, Parameter control) {
  scope->rows = room_for(arena, scope, CONTROL_ROWS);
  for (int k = 0; k < CONTROL_ROWS; k++) {
    scope->rows[scope->row_count++] = (TableRow){0, control.value};
  }
  scope->controls[scope->control_count++] = control;
}

bool add_table(Arena *arena, Scope *scope, const char *name, const InputFile *input,
               const ColumnChoice choices[2], Error *error) {
  Arena scratch = {0};
  const Sheet sheet = read_sheet(&scratch, input, error);
  Layout layout;
  if (no_error(error) && find_layout(&scratch, &sheet, choices, &layout, error)) {
    append_table(arena, scope, name, &sheet, &layout, error);
  }
  arena_free(&scratch);
  return no_error(error);
}
