/* The `monitors` section. */
#include "case/reader.h"

enum { MAX_MONITORS = 100 };

/* The fluid comes first, then the sides, the named parts and the bodies. */
static void read_place(Reader *reader, const Setting *setting, Monitor *monitor) {
  const Case *spec = reader->spec;
  const size_t room = 2 + SIDES + (size_t)spec->part_count + (size_t)spec->body_count;
  const char **names = arena_array(reader->arena, room, sizeof *names);
  Monitor *places = arena_array(reader->arena, room, sizeof *places);
  int count = 0;
  places[count] = (Monitor){.body = -1, .side = -1};
  names[count++] = "fluid";
  for (int side = 0; side < SIDES; side++) {
    places[count] = (Monitor){.body = -1, side, 0, spec->grid[1 - side / 2].cells};
    names[count++] = side_names[side];
  }
  for (const Part *part = spec->parts; part < spec->parts + spec->part_count; part++) {
    places[count] = (Monitor){.body = -1, (int)part->side, part->first, part->last};
    names[count] = part->name;
    count += part->name != NULL;
  }
  for (int b = 0; b < spec->body_count; b++) {
    places[count] = (Monitor){.body = b, .side = -1};
    names[count++] = spec->bodies[b].name;
  }
  names[count] = NULL;
  *monitor = places[as_choice(reader, setting, names)];
  if (monitor->body >= 0 && !has_rigid_wall(&spec->bodies[monitor->body])) {
    refuse(reader, setting, "a monitor cannot go over a body with 'deform' or 'surface'");
  }
}

void read_monitors(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  spec->monitor_count = as_list(reader, list, MAX_MONITORS);
  spec->monitors = arena_array(reader->arena, (size_t)spec->monitor_count, sizeof(Monitor));
  for (int k = 0; k < spec->monitor_count && no_error(reader->error); k++) {
    const Setting *group = as_group(reader, &list->items[k], NAMES("name", "of", "over", "reduce"));
    Monitor *monitor = &spec->monitors[k];
    read_place(reader, member(group, "over"), monitor);
    monitor->name = entry_name(reader, group);
    monitor->of = as_formula(reader, required(reader, group, "of"), USES_ALL | USES_FIELDS);
    monitor->reduction = (Reduction)as_choice(reader, member(group, "reduce"),
                                              NAMES("mean", "integral", "min", "max"));
  }
}
