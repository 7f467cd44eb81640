#include "run/results.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

double *allocate_array(rsbflow_array *array, rsbflow_array layout) {
  *array = layout;
  array->values = calloc(layout.count + 1, sizeof(double));
  if (!array->values) {
    out_of_memory(layout.count * sizeof(double));
  }
  return array->values;
}

int find_name(const char *kind, const char *name, const char *const *names, Error *error) {
  const int found = find_word(name, names);
  if (found < 0) {
    Arena scratch = {0};
    set_error(error, EXIT_BAD_INPUT, "unknown %s '%.200s'%s", kind, name,
              suggestion(&scratch, name, names));
    arena_free(&scratch);
  }
  return found;
}

int find_kept_field(const Case *spec, const char *name, Error *error) {
  const int choice = find_name("field", name, spec->field_names, error);
  const char *fault =
      choice >= 0 ? field_fault(spec, choice / STATISTICS, (Statistic)(choice % STATISTICS)) : NULL;
  if (fault) {
    set_error(error, EXIT_BAD_INPUT, "%s: %s", name, fault);
    return -1;
  }
  if (choice >= 0 && choice % STATISTICS != PRESENT &&
      !spec->output.fields[choice / STATISTICS][choice % STATISTICS]) {
    set_error(error, EXIT_BAD_INPUT, "the time average '%s' is kept only if it is in output.fields",
              name);
    return -1;
  }
  return choice;
}

bool get_column(Simulation *sim, const char *name, rsbflow_array *array, Error *error) {
  const History *history = &sim->run.history;
  if (sim->discard_history) {
    return set_error(error, EXIT_BAD_INPUT, "this simulation was made with discard_history");
  }
  Arena scratch = {0};
  const size_t columns = (size_t)history->columns;
  const char **names = memcpy(arena_array(&scratch, columns + 1, sizeof *names),
                              sim->run.model.domain->column_names, columns * sizeof *names);
  const int column = find_name("column", name, names, error);
  arena_free(&scratch);
  if (column < 0) {
    return false;
  }
  const size_t count =
      history->count + (history->count == 0 || is_skipped(&sim->spec, history->last_row));
  double *values = allocate_array(array, (rsbflow_array){NULL, count, 1, {count}});
  for (size_t r = 0; r < count; r++) {
    values[r] = (r < history->count ? history->rows + r * columns : history->last_row)[column];
  }
  return true;
}

bool get_rows(Simulation *sim, size_t first, rsbflow_array *array, const Error *error) {
  const History *history = &sim->run.history;
  const size_t columns = (size_t)history->columns,
               count = first < history->count ? history->count - first : 0;
  double *values =
      allocate_array(array, (rsbflow_array){NULL, (count + 1) * columns, 2, {count + 1, columns}});
  if (count > 0) {
    memcpy(values, history->rows + first * columns, count * columns * sizeof *values);
  }
  memcpy(values + count * columns, history->last_row, columns * sizeof *values);
  return no_error(error);
}

bool clear_history(Simulation *sim, const Error *error) {
  if (!sim->folder || sim->output.rows_written == sim->run.history.count) {
    sim->run.history.count = sim->output.rows_written = 0;
  }
  return no_error(error);
}

static bool choose_picture(Arena *arena, const Case *spec, const char *name, PictureChoice *picture,
                           Error *error) {
  for (int k = 0; k < spec->output.picture_count; k++) {
    *picture = spec->output.pictures[k];
    if (!name || strcmp(name, picture->name) == 0) {
      return true;
    }
  }
  const int subject =
      name ? find_name("field", name, picture_subjects(arena, spec), error)
           : (spec->reservoir ? (int)FIELD_SATURATION : (int)FIELD_VORTICITY) * STATISTICS;
  if (subject < 0) {
    return false;
  }
  *picture = plain_picture(arena, spec, subject);
  const char *fault = picture_fault(spec, picture);
  return !fault || set_error(error, EXIT_BAD_INPUT, "%s: %s", name, fault);
}

bool get_picture(Simulation *sim, const char *name, char **png, size_t *size, Error *error) {
  PictureChoice picture;
  Arena scratch = {0};
  if (!choose_picture(&scratch, &sim->spec, name, &picture, error)) {
    arena_free(&scratch);
    return false;
  }
  FILE *stream = open_memstream(png, size);
  const bool written = stream && write_still(stream, &picture, &sim->run.model);
  arena_free(&scratch);
  if (!stream || fclose(stream) != 0 || !written) {
    set_error(error, EXIT_RUN_FAILED, "out of host memory: no room for a picture");
  }
  if (!backend_is_well(sim->run.model.domain, error) || !no_error(error)) {
    free(*png);
    *png = NULL;
  }
  return no_error(error);
}
