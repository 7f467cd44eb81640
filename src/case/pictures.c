/* The `output.pictures` list. */
#include "base/text.h"
#include "case/overrides.h"
#include "case/reader.h"

#include <string.h>

enum { MAX_PICTURES = 100, USUAL_LINES = 24, MAX_LINES = 200, LONGEST_TEXT = 120 };
enum { NARROWEST = 320, WIDEST = 3840 }; /* in pixels */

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

const char **picture_subjects(Arena *arena, const Case *spec) {
  static const char *const components[] = {"u",     "u_mean", "u_rms",  "v",    "v_mean",
                                           "v_rms", "w",      "w_mean", "w_rms"};
  const size_t count = (size_t)spec->field_count * STATISTICS;
  const char **names = arena_array(arena, count + COUNT_OF(components) + 1, sizeof *names);
  memcpy(names, spec->field_names, count * sizeof *names);
  memcpy(names + count, components,
         (size_t)field_components(spec, FIELD_VELOCITY) * STATISTICS * sizeof *names);
  return names;
}

PictureChoice plain_picture(Arena *arena, const Case *spec, int subject) {
  const int field = subject / STATISTICS, component = field - spec->field_count;
  PictureChoice picture = {.name = picture_subjects(arena, spec)[subject],
                           .field = component < 0 ? field : FIELD_VELOCITY,
                           .component = component < 0 ? 0 : component,
                           .magnitude = component < 0 && field_components(spec, field) > 1,
                           .statistic = (Statistic)(subject % STATISTICS)};
  picture.label = arena_printf(arena, "%s%s", picture.name, picture.magnitude ? " magnitude" : "");
  picture.colormap = diverges(&picture) ? BLUE_RED : VIRIDIS;
  choose_window(spec, &picture.window);
  return picture;
}

const char *picture_fault(const Case *spec, const PictureChoice *picture) {
  if (field_fault(spec, picture->field, picture->statistic)) {
    return field_fault(spec, picture->field, picture->statistic);
  }
  if (!is_at_cells(picture->field)) {
    return "a picture shows values at the cells; choose \"velocity\", \"u\" or \"v\"";
  }
  return picture->statistic == PRESENT || spec->output.fields[picture->field][picture->statistic]
             ? NULL
         : picture->field == FIELD_VELOCITY
             ? "a time average of the velocity is kept only if it is in output.fields too"
             : "a time average is kept only if it is in output.fields too";
}

/* `true`, a number of lines, or a list of their values. */
static Levels read_levels(Reader *reader, const Setting *setting) {
  if (setting && setting->kind == BOOLEAN) {
    return (Levels){.count = as_boolean(reader, setting) ? USUAL_LINES : 0};
  }
  if (!setting || setting->kind != LIST) {
    return (Levels){.count = (int)as_count(reader, setting, 0, MAX_LINES, 0)};
  }
  const int count = as_list(reader, setting, MAX_LINES);
  double *values = arena_array(reader->arena, (size_t)count, sizeof *values);
  for (int k = 0; k < count; k++) {
    values[k] = as_number(reader, &setting->items[k], 0);
  }
  return (Levels){count, values};
}

static const char *read_short_text(Reader *reader, const Setting *setting) {
  const char *text = as_text(reader, setting);
  if (!is_plain_name(text) || strlen(text) > LONGEST_TEXT) {
    refuse(reader, setting, "must be one line of UTF-8 text, of at most %d bytes", LONGEST_TEXT);
  }
  return text;
}

static const char *read_film(Reader *reader, const Setting *setting) {
  const char *name = read_short_text(reader, setting), *dot = strrchr(name, '.');
  if (strchr(name, '/') || name[0] == '.') {
    refuse(reader, setting,
           "a film goes into the output folder, so its name has no '/' and starts with no '.'");
  } else if (!dot || find_word(dot, NAMES(".mp4", ".webm", ".gif")) < 0) {
    refuse(reader, setting, "a film's name ends in .mp4, .webm or .gif");
  }
  return name;
}

static void read_looks(Reader *reader, const Setting *group, PictureChoice *picture) {
  const Setting *label = member(group, "label"), *colormap = member(group, "colormap"),
                *film = member(group, "film"), *streamlines = member(group, "streamlines");
  picture->label = label ? read_short_text(reader, label) : picture->label;
  picture->film = film ? read_film(reader, film) : NULL;
  picture->width = (int)as_count(reader, member(group, "width"), NARROWEST, WIDEST, 0);
  if (colormap) {
    picture->colormap =
        (Colormap)as_choice(reader, colormap, NAMES("viridis", "inferno", "plasma", "blue_red"));
  }
  picture->contours = read_levels(reader, member(group, "contours"));
  picture->streamlines = read_levels(reader, streamlines);
  if (picture->streamlines.count > 0 && reader->spec->reservoir) {
    refuse(reader, streamlines, "a reservoir has no stream function; draw the pressure's contours");
  }
  if (picture->streamlines.count > 0 && streamline_statistic(picture) == MEAN &&
      !reader->spec->output.fields[FIELD_STREAM_FUNCTION][MEAN]) {
    refuse(reader, streamlines,
           "those of a time average need \"stream_function_mean\" in output.fields");
  }
}

static PictureChoice read_picture(Reader *reader, const Setting *entry) {
  const Case *spec = reader->spec;
  const char *const *names = NAMES("field", "name", "every", "range", "window", "width", "label",
                                   "colormap", "contours", "streamlines", "film");
  const Setting *group = entry->kind == TEXT ? NULL : as_group(reader, entry, names);
  const Setting *field = group ? required(reader, group, "field") : entry;
  PictureChoice picture = plain_picture(
      reader->arena, spec, as_choice(reader, field, picture_subjects(reader->arena, spec)));
  if (picture_fault(spec, &picture)) {
    refuse(reader, field, "%s", picture_fault(spec, &picture));
  }
  read_looks(reader, group, &picture);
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
  output->pictures =
      arena_array(reader->arena, (size_t)count + MAX_DEFAULT_PICTURES, sizeof(PictureChoice));
  if (!list && no_error(reader->error)) {
    int shown[MAX_DEFAULT_PICTURES];
    output->picture_count = default_pictures(spec->settings, spec->scope.fields, shown);
    for (int k = 0; k < output->picture_count; k++) {
      output->pictures[k] = plain_picture(reader->arena, spec, shown[k] * STATISTICS);
    }
  }
  for (int k = 0; list && k < count && no_error(reader->error); k++) {
    const PictureChoice picture = read_picture(reader, &list->items[k]);
    for (int other = 0; other < k; other++) {
      if (strcmp(output->pictures[other].name, picture.name) == 0) {
        refuse(reader, &list->items[k], "two pictures are called '%s'; give one a 'name'",
               picture.name);
      }
      const char *film = output->pictures[other].film;
      if (film && picture.film && strcmp(film, picture.film) == 0) {
        refuse(reader, &list->items[k], "two films are called '%s'", film);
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
    const PictureChoice *picture = &spec->output.pictures[k];
    if (picture->field == field ||
        (field == FIELD_STREAM_FUNCTION && picture->streamlines.count > 0)) {
      return true;
    }
  }
  return false;
}
