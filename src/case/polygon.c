/* A shape of straight edges, from a list of points or from a file. It may have several loops. */
#include "base/text.h"
#include "case/polygon_file.h"
#include "case/shapes.h"

#include <string.h>
#include <strings.h>

static void add_points(Reader *reader, const Setting *list, Outline *outline) {
  for (int k = 0; k < as_list(reader, list, MAX_POLYGON_POINTS); k++) {
    double point[2] = {0, 0};
    as_pair(reader, &list->items[k], point);
    add_vertex(outline, point[0], point[1]);
  }
}

static bool starts_with_list(const Setting *setting) {
  return setting->kind == LIST && setting->count > 0 && setting->items[0].kind == LIST;
}

static void read_points(Reader *reader, const Setting *list, Outline *outline) {
  if (!starts_with_list(list) || !starts_with_list(&list->items[0])) {
    add_points(reader, list, outline);
    return;
  }
  for (const Setting *loop = list->items; loop < list->items + list->count; loop++) {
    const int first = outline->count;
    add_points(reader, loop, outline);
    close_loop(outline);
    if (outline->count == first) {
      refuse(reader, loop, "a loop needs at least three points");
    }
  }
}

static void read_loops_file(Reader *reader, Setting *setting, Outline *outline) {
  const char *extension = strrchr(as_text(reader, setting), '.');
  if (extension && (strcasecmp(extension, ".dxf") == 0 || strcasecmp(extension, ".svg") == 0)) {
    refuse(reader, setting,
           "takes rows of x and y; to make them of a drawing, run in Python: "
           "rsbflow.outline(\"%s\", \"%s.csv\")",
           setting->text, file_stem(reader->arena, setting->text));
  }
  const InputFile *input = read_input(reader, setting, "csv");
  Error error = {0};
  if (input && !read_polygon_file(input, outline, &error)) {
    refuse(reader, setting, "%s", error.message);
  }
}

void build_polygon(Reader *reader, const Setting *group, Shape *shape) {
  Outline *outline = &shape->outline;
  const Setting *points = member(group, "points");
  Setting *file = member(group, "file");
  const double scale = as_positive(reader, member(group, "scale"), 1);
  forbid_both(reader, group, "points", "file");
  if (file) {
    read_loops_file(reader, file, outline);
  } else if (points) {
    read_points(reader, points, outline);
  } else {
    refuse(reader, group, "a polygon needs 'points' or 'file'");
  }
  if (!no_error(reader->error)) {
    return;
  }
  check_polygon(reader, file ? file : points, outline);
  for (int k = 0; k < outline->count; k++) {
    for (int d = 0; d < 2; d++) {
      outline->vertices[k].at[d] = scale * outline->vertices[k].at[d] - shape->centre[d];
    }
  }
  if (!isfinite(outline_reach(outline))) {
    refuse(reader, group, "the scaled points are not finite");
  }
}
