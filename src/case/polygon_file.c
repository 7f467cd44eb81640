#include "case/polygon_file.h"

#include "case/sheet.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const Sheet *sheet;
  const SheetRow *first, *end; /* from the first row of numbers on */
  int columns[2];
  bool named;  /* by a header */
  int spacing; /* the empty lines that follow every row, as some writers leave them */
  Error *error;
} Layout;

/* As in "x", "X [mm]" or "x_um". */
static int column_called(const SheetRow *row, char axis) {
  for (int k = 0; k < row->count; k++) {
    const char *cell = row->cells[k];
    if (tolower((unsigned char)cell[0]) == axis && !isalnum((unsigned char)cell[1])) {
      return k;
    }
  }
  return -1;
}

static bool is_label(const SheetRow *row) {
  return row->comment || holds_labels(row, filled_column(row, 0), filled_column(row, 1));
}

/* The columns that a header calls x and y; or else the first two, after any pandas index. */
static void find_columns(Layout *layout) {
  const SheetRow *first = layout->first;
  const bool numbered = first + 1 < layout->end && first->count == 3 && first[1].count == 3 &&
                        !*first->cells[0] && *first[1].cells[0];
  layout->first += numbered; /* pandas' header for columns with no names */
  first = layout->first;
  bool indexed = false;
  for (const SheetRow *row = layout->sheet->rows; row < first; row++) {
    const int x = column_called(row, 'x'), y = column_called(row, 'y');
    if (x >= 0 && y >= 0 && (row->count == first->count || !(row->spaced || row->comment))) {
      layout->columns[0] = x;
      layout->columns[1] = y;
      layout->named = true;
    }
    indexed = row->count == first->count && !*row->cells[0] && *first->cells[0];
  }
  for (int d = 0; d < 2 && !layout->named; d++) {
    layout->columns[d] = filled_column(first, d + indexed);
  }
  layout->named |= indexed;
}

static int empty_lines_before(const SheetRow *row) {
  return row->line - row[-1].line - 1;
}

static bool is_missing(const char *cell) {
  return !*cell || strcasecmp(cell, "nan") == 0;
}

/* MATLAB and pandas part loops by a row with neither number. */
static bool parts_loops(const Layout *layout, const SheetRow *row) {
  return !row->comment && is_missing(cell_of(row, layout->columns[0])) &&
         is_missing(cell_of(row, layout->columns[1]));
}

/* Another column of numbers may hold a constant z or, under a header, count the rows. Anything else
 * may be the true y, a loop's number, or what follows a decimal comma. */
static void check_other_columns(const Layout *layout, const SheetRow *start, const SheetRow *row,
                                int steps) {
  for (int k = 0; k < row->count || k < start->count; k++) {
    double was = 0, is = 0;
    const bool had = read_number(cell_of(start, k), &was), has = read_number(cell_of(row, k), &is);
    if (k != layout->columns[0] && k != layout->columns[1] && (had || has) && is != was &&
        !(layout->named && is == was + steps)) {
      set_error(
          layout->error, EXIT_BAD_INPUT,
          "%s:%d: x and y are columns %d and %d, but column %d changes too; a header may name "
          "them, an empty row starts another loop, and the decimal mark is a point",
          layout->sheet->path, row->line, layout->columns[0] + 1, layout->columns[1] + 1, k + 1);
    }
  }
}

static void end_loop(const Layout *layout, const SheetRow *start, Outline *outline) {
  const int first = outline->loop_start;
  close_loop(outline);
  if (start && outline->count == first) {
    set_error(
        layout->error, EXIT_BAD_INPUT,
        "%s:%d: the loop that starts here has fewer than three points; an empty row ends a loop",
        layout->sheet->path, start->line);
  }
}

static void read_loops(const Layout *layout, Outline *outline) {
  const SheetRow *start = NULL; /* of the loop that is open */
  int steps = 0;                /* from there */
  for (const SheetRow *row = layout->first; row < layout->end && no_error(layout->error); row++) {
    if (start && (empty_lines_before(row) > layout->spacing || parts_loops(layout, row))) {
      end_loop(layout, start, outline);
      start = NULL;
    }
    if (row->comment || parts_loops(layout, row) || (!start && is_label(row))) {
      continue;
    }
    double at[2];
    if (!read_number(cell_of(row, layout->columns[0]), &at[0]) ||
        !read_number(cell_of(row, layout->columns[1]), &at[1])) {
      refuse_row(layout->sheet, row, layout->error);
      return;
    }
    steps = start ? steps + 1 : 0;
    start = start ? start : row;
    check_other_columns(layout, start, row, steps);
    add_vertex(outline, at[0], at[1]);
  }
  end_loop(layout, start, outline);
}

bool read_polygon_file(const InputFile *input, Outline *outline, Error *error) {
  Arena scratch = {0};
  const Sheet sheet = read_sheet(&scratch, input, error);
  Layout layout = {&sheet, sheet.rows, sheet.rows + sheet.count, .spacing = 1, .error = error};
  while (layout.first < layout.end && is_label(layout.first)) {
    layout.first++;
  }
  if (layout.first == layout.end) {
    set_error(error, EXIT_BAD_INPUT, "%s holds no rows of x and y", input->path);
  } else {
    find_columns(&layout);
    for (const SheetRow *row = layout.first + 1; row < layout.end; row++) {
      layout.spacing = empty_lines_before(row) > 0 ? layout.spacing : 0;
    }
    read_loops(&layout, outline);
  }
  arena_free(&scratch);
  return no_error(error);
}
