/* The `output.pictures` list. */
#include "case/reader.h"

#include <string.h>

enum { MAX_PICTURES = 100 };

/* Bodies in a vast domain would be specks, so the window leaves out the far, coarse cells. */
static void choose_window(const Case *spec, Box *window) {
  for (int d = 0; d < 2; d++) {
    const GridAxis *axis = &spec->grid[d];
    const double widest = spec->body_count > 0 ? 6 * smallest_width(axis) : INFINITY;
    const double *low = axis->faces, *high = axis->faces + axis->cells;
    while (low[1] - low[0] > widest) {
      low++;
    }
    while (high[0] - high[-1] > widest) {
      high--;
    }
    window->low[d] = *low;
    window->high[d] = *high;
  }
}

static void read_rising_pair(Reader *reader, const Setting *setting, double pair[2]) {
  as_pair(reader, setting, pair);
  if (setting && !(pair[0] < pair[1] && isfinite(pair[1] - pair[0]))) {
    refuse(reader, setting, "must rise, but goes from %g to %g", pair[0], pair[1]);
  }
}

/* What lies outside the domain is cut off. */
static void read_window(Reader *reader, const Setting *setting, Box *window) {
  const char *const *axes = NAMES("x", "y");
  const Setting *group = as_group(reader, setting, axes);
  for (int d = 0; d < 2; d++) {
    const GridAxis *axis = &reader->spec->grid[d];
    double ends[2] = {window->low[d], window->high[d]};
    read_rising_pair(reader, member(group, axes[d]), ends);
    window->low[d] = qs_max(ends[0], axis->faces[0]);
    window->high[d] = qs_min(ends[1], axis->faces[axis->cells]);
    if (!(window->high[d] - window->low[d] > 1e-3 * smallest_width(axis))) {
      refuse(reader, member(group, axes[d]),
             "shows nothing of the domain, which runs from %g to %g", axis->faces[0],
             axis->faces[axis->cells]);
    }
  }
}

PictureChoice plain_picture(const Case *spec, int field, Statistic statistic) {
  const char *label = spec->field_names[field * STATISTICS + (int)statistic];
  PictureChoice picture = {.name = label, .label = label, .field = field, .statistic = statistic};
  choose_window(spec, &picture.window);
  return picture;
}

static PictureChoice read_picture(Reader *reader, const Setting *entry) {
  const Case *spec = reader->spec;
  const Setting *group =
      entry->kind == TEXT
          ? NULL
          : as_group(reader, entry, NAMES("field", "name", "every", "range", "window"));
  const Setting *field = group ? required(reader, group, "field") : entry;
  const int choice = as_choice(reader, field, spec->field_names);
  PictureChoice picture =
      plain_picture(spec, choice / STATISTICS, (Statistic)(choice % STATISTICS));
  if (!is_at_cells(picture.field)) {
    refuse(reader, field, "a picture shows values at the cells; choose \"velocity\"");
  } else if (picture.statistic != PRESENT &&
             !spec->output.fields[picture.field][picture.statistic]) {
    refuse(reader, field, "a time average is kept only if it is in output.fields too");
  }
  picture.name = member(group, "name") ? entry_name(reader, group) : picture.name;
  picture.every = as_positive(reader, member(group, "every"), 0);
  if (picture.every > 0 && spec->time.steps == INT64_MAX && spec->time.end / picture.every > 1e6) {
    refuse(reader, member(group, "every"), "gives more than the limit of a million frames");
  }
  read_rising_pair(reader, member(group, "range"), picture.range);
  read_window(reader, member(group, "window"), &picture.window);
  return picture;
}

void read_pictures(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  OutputChoice *output = &spec->output;
  const int count = as_list(reader, list, MAX_PICTURES);
  output->pictures = arena_array(reader->arena, (size_t)count + 1 + DEFAULT_PICTURED_SCALARS,
                                 sizeof(PictureChoice));
  if (!list && no_error(reader->error)) {
    for (int k = 0; k < spec->scalar_count && k < DEFAULT_PICTURED_SCALARS; k++) {
      output->pictures[output->picture_count++] = plain_picture(spec, FIELD_COUNT + k, PRESENT);
    }
    output->pictures[output->picture_count++] = plain_picture(spec, FIELD_VORTICITY, PRESENT);
  }
  for (int k = 0; list && k < count && no_error(reader->error); k++) {
    const PictureChoice picture = read_picture(reader, &list->items[k]);
    for (int other = 0; other < k; other++) {
      if (strcmp(output->pictures[other].name, picture.name) == 0) {
        refuse(reader, &list->items[k], "two pictures are called '%s'; give one a 'name'",
               picture.name);
      }
    }
    if (picture.every > 0) { /* frames take the steps as they come, so those must be shorter */
      spec->time.max_dt = qs_min(spec->time.max_dt, picture.every / 4);
    }
    output->pictures[output->picture_count++] = picture;
  }
}

bool is_pictured(const Case *spec, int field) {
  for (int k = 0; k < spec->output.picture_count; k++) {
    if (spec->output.pictures[k].field == field) {
      return true;
    }
  }
  return false;
}
