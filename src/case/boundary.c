/* The `boundary` section: four sides, each whole or in parts. */
#include "case/reader.h"

#include <string.h>

enum { MAX_PARTS = 1000 };

const char *const side_names[SIDES + 1] = {"left", "right", "bottom", "top", NULL};

#define TYPE_NAME(constant, name, traits) name,
static const char *const type_names[] = {BOUNDARY_TYPES(TYPE_NAME) NULL};

static int nearest_face(const GridAxis *axis, double at) {
  int nearest = 0;
  for (int k = 1; k <= axis->cells; k++) {
    nearest = fabs(axis->faces[k] - at) < fabs(axis->faces[nearest] - at) ? k : nearest;
  }
  return nearest;
}

static void read_values(Reader *reader, const Setting *group, Part *part) {
  const char *const components[] = {"u", "v", "w"};
  for (int c = 0; c < 3; c++) {
    const Setting *setting = member(group, components[c]);
    const Formula *value = &part->velocity[c];
    part->velocity[c] = (c < 2 ? as_formula : as_swirl)(reader, setting, USES_ALL);
    if (setting && !boundary_has(part->type, SIDE_TAKES_VELOCITY)) {
      refuse(reader, setting, "a side of type \"%s\" takes no velocity", type_names[part->type]);
    } else if (!is_open(part->type) && c == (int)part->side / 2 &&
               (value->uses || value->program.constant != 0)) {
      refuse(reader, setting,
             "a wall only slides along itself, here by '%s'; for flow across it use \"inflow\"",
             components[1 - c]);
    }
  }
  const Setting *pressure = boundary_has(part->type, SIDE_NEEDS_PRESSURE)
                                ? required(reader, group, "pressure")
                                : member(group, "pressure");
  part->pressure = as_formula(reader, pressure, USES_ALL);
  part->hydrostatic = gives_pressure(part->type) && !pressure;
  if (pressure && !gives_pressure(part->type)) {
    refuse(reader, pressure, "a side of type \"%s\" takes no pressure", type_names[part->type]);
  }
}

static void read_name(Reader *reader, const Setting *group, Part *part) {
  if (!member(group, "name")) {
    return;
  }
  part->name = entry_name(reader, group);
  bool taken = false;
  for (int side = 0; side < SIDES; side++) {
    taken = taken || strcmp(part->name, side_names[side]) == 0;
  }
  for (const Part *other = reader->spec->parts; other < part; other++) {
    taken = taken || (other->name && strcmp(other->name, part->name) == 0);
  }
  if (taken) {
    refuse(reader, member(group, "name"), "another side or part is called '%s'", part->name);
  }
}

static void read_extent(Reader *reader, const Setting *group, Part *part, bool last) {
  const GridAxis *along = &reader->spec->grid[1 - part->side / 2];
  const double start = along->faces[0], end = along->faces[along->cells];
  const Setting *setting = last ? member(group, "to") : required(reader, group, "to");
  const double to = as_number(reader, setting, end), slack = 1e-9 * (end - start);
  part->last = nearest_face(along, to);
  part->extent[0] = part->first > 0 ? part[-1].extent[1] : start;
  part->extent[1] = to;
  if (to < start - slack || to > end + slack) {
    refuse(reader, setting, "%g is outside the side, which runs from %g to %g", to, start, end);
  } else if (last && part->last < along->cells) {
    refuse(reader, setting, "the last part must reach the side's end at %g", end);
  } else if (part->last <= part->first) {
    refuse(reader, setting ? setting : group,
           "this part covers no cell: it starts at %g, and parts go in rising order",
           along->faces[part->first]);
  }
}

/* Returns whether the side is periodic. */
static bool read_side(Reader *reader, const Setting *setting, Side side) {
  Case *spec = reader->spec;
  if (!setting && spec->reservoir) {
    spec->parts[spec->part_count++] =
        (Part){.side = side, WALL, .last = spec->grid[1 - side / 2].cells};
    return false;
  }
  const bool in_parts = setting && setting->kind == LIST;
  const int count = in_parts ? as_list(reader, setting, MAX_PARTS) : 1;
  if (count == 0) {
    refuse(reader, setting, "needs at least one part");
  }
  bool periodic = false;
  for (int k = 0; k < count && no_error(reader->error); k++) {
    const Setting *group = as_group(reader, in_parts ? &setting->items[k] : setting,
                                    NAMES("type", "u", "v", "w", "pressure", "name", "to"));
    Part *part = &spec->parts[spec->part_count++];
    *part = (Part){.side = side, .first = k > 0 ? part[-1].last : 0};
    part->type = (BoundaryType)as_choice(reader, required(reader, group, "type"), type_names);
    periodic = part->type == PERIODIC;
    if (periodic && count > 1) {
      refuse(reader, group, "only a whole side can be periodic");
    }
    if (spec->reservoir && ((part->type != WALL && part->type != PRESSURE) || member(group, "u") ||
                            member(group, "v"))) {
      refuse(reader, group,
             "a reservoir's side is a \"wall\" or has a \"pressure\", and takes no velocity");
    }
    read_values(reader, group, part);
    read_name(reader, group, part);
    read_extent(reader, group, part, k == count - 1);
  }
  return periodic;
}

void read_boundary(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting, side_names);
  reader->spec->parts = arena_array(reader->arena, (size_t)SIDES * MAX_PARTS, sizeof(Part));
  bool periodic[SIDES];
  for (Side side = LEFT; side < SIDES; side++) {
    const char *name = side_names[side];
    periodic[side] = read_side(
        reader, reader->spec->reservoir ? member(group, name) : required(reader, group, name),
        side);
  }
  for (int side = 0; side < SIDES; side++) {
    if (periodic[side] && !periodic[side ^ 1]) {
      refuse(reader, member(group, side_names[side]),
             "is periodic, but '%s' is not; periodic sides come in opposite pairs",
             side_names[side ^ 1]);
    }
    reader->spec->grid[side / 2].periodic = periodic[side];
  }
}
