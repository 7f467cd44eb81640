/* The `porous` section. */
#include "case/shapes.h"

enum { MAX_ZONES = 10000 };

static void read_zone(Reader *reader, const Setting *setting, Zone *zone) {
  const Setting *group = as_group(reader, setting, NULL);
  if (!group) {
    return;
  }
  zone->origin = origin_of(reader, group);
  if (member(group, "name")) {
    entry_name(reader, group);
  }
  read_shape(reader, group, NAMES("name", "permeability", "forchheimer", "porosity"), &zone->shape);
  const Setting *permeability = required(reader, group, "permeability");
  zone->permeability = as_formula(reader, permeability, USES_SPACE);
  if (!zone->permeability.uses) {
    as_positive(reader, permeability, 1);
  }
  zone->forchheimer = as_at_least(reader, member(group, "forchheimer"), 0, 0);
  const Setting *porosity = member(group, "porosity");
  zone->porosity = as_formula(reader, porosity, USES_SPACE);
  if (!zone->porosity.uses) {
    const double share = as_at_least(reader, porosity, LEAST_POROSITY, 1);
    zone->porosity.program.constant = share;
    if (share > 1) {
      refuse(reader, porosity, "is a share of the volume: at most 1, not %g", share);
    }
  }
}

void read_zones(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  spec->zone_count = as_list(reader, list, MAX_ZONES);
  spec->zones = arena_array(reader->arena, (size_t)spec->zone_count, sizeof(Zone));
  for (int k = 0; k < spec->zone_count && no_error(reader->error); k++) {
    read_zone(reader, &list->items[k], &spec->zones[k]);
  }
}
