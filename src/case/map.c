#include "case/map.h"

#include "case/sheet.h"
#include "case/table.h"

#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ROWS_IN_ALL = 20000000 };

/* By rows from the top. */
typedef struct {
  size_t cells[2];
  double *values;
} Raster;

static bool has_room(const Scope *scope, const char *path, double count, Error *error) {
  return scope->row_count + count <= MAX_ROWS_IN_ALL ||
         set_error(error, EXIT_BAD_INPUT,
                   "with %s, the maps and tables hold more than the limit of 20 million values",
                   path);
}

/* A spreadsheet may leave empty cells at a row's end. */
static int width_of(const SheetRow *row) {
  int count = row->count;
  while (count > 0 && !*row->cells[count - 1]) {
    count--;
  }
  return count;
}

/* pandas numbers the columns from 0, unless it is told not to. */
static bool counts_from_zero(const SheetRow *row, int first) {
  bool counts = width_of(row) - first > 2;
  for (int k = first; counts && k < width_of(row); k++) {
    char number[16];
    snprintf(number, sizeof number, "%d", k - first);
    counts = strcmp(row->cells[k], number) == 0;
  }
  return counts;
}

static bool read_row(const Sheet *sheet, const SheetRow *row, const SheetRow *top, int first,
                     double *values, Error *error) {
  if (width_of(row) != width_of(top)) {
    return set_error(error, EXIT_BAD_INPUT,
                     "%s:%d: this row has %d values, but line %d has %d; a map is a rectangle",
                     sheet->path, row->line, width_of(row) - first, top->line,
                     width_of(top) - first);
  }
  for (int k = first; k < width_of(row); k++) {
    if (!read_number(row->cells[k], &values[k - first])) {
      return set_error(error, EXIT_BAD_INPUT,
                       "%s:%d: column %d holds '%.40s'; a map has only finite numbers, with a "
                       "point as the decimal mark",
                       sheet->path, row->line, k + 1, row->cells[k]);
    }
  }
  return true;
}

static bool rows_count_from_zero(const SheetRow *top, const SheetRow *end) {
  int count = 0;
  for (const SheetRow *row = top; row < end; row++) {
    char number[16];
    snprintf(number, sizeof number, "%d", count);
    if (!row->comment && strcmp(cell_of(row, 0), number) != 0) {
      return false;
    }
    count += !row->comment;
  }
  return count > 2;
}

/* As pandas and R write it: a name for each column but the first. */
static bool heads_an_index(const SheetRow *header, int width) {
  bool heads = width > 1 && width_of(header) == width && !*header->cells[0];
  for (int k = 1; heads && k < width; k++) {
    heads = *header->cells[k];
  }
  return heads;
}

static bool lists_points(const SheetRow *header) {
  int axes = 0;
  for (int k = 0; k < header->count; k++) {
    axes += strcasecmp(header->cells[k], "x") == 0 || strcasecmp(header->cells[k], "y") == 0;
  }
  return axes == 2 && (width_of(header) == 3 || width_of(header) == 4);
}

/* Numbers that would pass for values. */
static void refuse_labels(const Sheet *sheet, const SheetRow *top, bool indexed, Error *error) {
  const bool across = !indexed && counts_from_zero(top, 0);
  if (top > sheet->rows && width_of(top - 1) == width_of(top) && lists_points(top - 1)) {
    set_error(
        error, EXIT_BAD_INPUT,
        "%s:%d: this is a list of points; a map has a row of values for each y, and no coordinates",
        sheet->path, top[-1].line);
  } else if (across || (!indexed && rows_count_from_zero(top, sheet->rows + sheet->count))) {
    set_error(error, EXIT_BAD_INPUT,
              "%s:%d: %s would; take it away, or if these are values, write the first as 0.0",
              sheet->path, top->line,
              across ? "this row counts from 0, as a header"
                     : "the first column counts from 0, as an index");
  }
}

/* Titles may stand above the numbers. */
static Raster read_csv(Arena *arena, const Scope *scope, const InputFile *input, Error *error) {
  const Sheet sheet = read_sheet(arena, input, error);
  const SheetRow *top = sheet.rows, *end = sheet.rows + sheet.count;
  while (top < end && (top->comment || holds_labels(top, 0, 1))) {
    top++;
  }
  const bool numbered = top < end && holds_labels(top, 0, 0) && counts_from_zero(top, 1);
  top += numbered;
  if (top >= end) {
    set_error(error, EXIT_BAD_INPUT, "%s holds no rows of numbers", input->path);
    return (Raster){0};
  }
  const int first = numbered || (top > sheet.rows && heads_an_index(top - 1, width_of(top)));
  refuse_labels(&sheet, top, first, error);
  Raster raster = {{(size_t)(width_of(top) - first), 0}, NULL};
  if (has_room(scope, input->path, (double)raster.cells[0] * (double)(end - top), error)) {
    raster.values = arena_array(arena, raster.cells[0] * (size_t)(end - top), sizeof(double));
  }
  for (const SheetRow *row = top; row < end && raster.values && no_error(error); row++) {
    if (!row->comment) {
      read_row(&sheet, row, top, first, raster.values + raster.cells[0] * raster.cells[1]++, error);
    }
  }
  return raster;
}

/* From the bytes that the run keeps a copy of. The values are from malloc, since an arena's jump
 * would leave the file open. */
static Raster read_dataset(const Scope *scope, const InputFile *input, const char *name,
                           Error *error) {
  Raster raster = {0};
  hsize_t extent[2] = {0};
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 20, false);
  H5Pset_file_image(access, (void *)input->bytes, input->size);
  char image[64]; /* no file may have this name */
  snprintf(image, sizeof image, "/dev/null/%p", (const void *)input);
  const hid_t file = H5Fopen(image, H5F_ACC_RDONLY, access);
  const hid_t set = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(set);
  if (file < 0) {
    set_error(error, EXIT_BAD_INPUT, "%s is not an HDF5 file, which 'dataset' asks for",
              input->path);
  } else if (H5Sget_simple_extent_ndims(space) != 2 ||
             H5Sget_simple_extent_dims(space, extent, NULL) < 0 || !extent[0] || !extent[1]) {
    set_error(error, EXIT_BAD_INPUT, "%s has no two-dimensional dataset '%.100s'", input->path,
              name);
  } else if (has_room(scope, input->path, (double)extent[0] * (double)extent[1], error)) {
    raster = (Raster){{extent[1], extent[0]}, calloc(extent[0] * extent[1], sizeof(double))};
    if (!raster.values ||
        H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, raster.values) < 0) {
      set_error(error, EXIT_BAD_INPUT, "%s: the dataset '%.100s' cannot be read as numbers",
                input->path, name);
    }
  }
  H5Sclose(space);
  H5Dclose(set);
  H5Fclose(file);
  H5Pclose(access);
  return raster;
}

static void append_map(Arena *arena, Scope *scope, Map map, Raster raster, const char *path,
                       Error *error) {
  const int nx = map.cells[0] = (int)raster.cells[0], ny = map.cells[1] = (int)raster.cells[1];
  map.table.first_row = scope->row_count;
  map.table.rows = nx * ny;
  scope->rows = room_for(arena, scope, nx * ny);
  for (int k = 0; k < nx * ny; k++) {
    const int row = ny - 1 - k / nx;
    const double value = raster.values[row * nx + k % nx];
    scope->rows[scope->row_count++] = (TableRow){k, value};
    if (!isfinite(value)) {
      set_error(error, EXIT_BAD_INPUT, "%s: the value in row %d, column %d is not finite", path,
                row + 1, k % nx + 1);
    }
  }
  scope->maps[scope->map_count++] = map;
}

bool add_map(Arena *arena, Scope *scope, Map map, const InputFile *input, const char *dataset,
             Error *error) {
  Arena scratch = {0};
  Raster raster = {0};
  if (dataset) {
    H5E_BEGIN_TRY {
      raster = read_dataset(scope, input, dataset, error);
    }
    H5E_END_TRY
  } else if (input->size > 4 && memcmp(input->bytes, "\x89HDF", 4) == 0) {
    set_error(error, EXIT_BAD_INPUT, "%s is an HDF5 file; name its array by 'dataset'",
              input->path);
  } else {
    raster = read_csv(&scratch, scope, input, error);
  }
  if (no_error(error) && raster.values) {
    append_map(arena, scope, map, raster, input->path, error);
  }
  free(dataset ? raster.values : NULL);
  arena_free(&scratch);
  return no_error(error);
}
