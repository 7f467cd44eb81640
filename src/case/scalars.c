/* The `scalars` section, and the names of all fields. */
#include "base/text.h"
#include "case/reader.h"

#include <string.h>
#include <strings.h>

static void add_field(Reader *reader, const char *name) {
  static const char *const endings[STATISTICS] = {"", "_mean", "_rms"};
  const char **names =
      reader->spec->field_names + (ptrdiff_t)STATISTICS * reader->spec->field_count++;
  for (int k = 0; k < STATISTICS; k++) {
    names[k] = arena_printf(reader->arena, "%s%s", name, endings[k]);
  }
}

/* The names that a condition may go by: the sides, the named parts and the bodies. */
static const char **boundary_names(Reader *reader) {
  const Case *spec = reader->spec;
  const char **names = arena_array(reader->arena,
                                   SIDES + 1 + (size_t)spec->part_count + (size_t)spec->body_count,
                                   sizeof *names),
             **next = names;
  for (int side = 0; side < SIDES; side++) {
    *next++ = side_names[side];
  }
  for (int k = 0; k < spec->part_count; k++) {
    if (spec->parts[k].name) {
      *next++ = spec->parts[k].name;
    }
  }
  for (int k = 0; k < spec->body_count; k++) {
    *next++ = spec->bodies[k].name;
  }
  return names;
}

static void refuse_among(Reader *reader, const Setting *setting, const char *const *names,
                         const char *what) {
  for (const char *const *name = names; *name; name++) {
    if (strcmp(setting->text, *name) == 0) {
      refuse(reader, setting, "%s is called '%s' too", what, *name);
    }
  }
}

/* Fields name files, which some systems tell apart only by more than their letter case. */
static void name_field(Reader *reader, const Setting *setting) {
  const Case *spec = reader->spec;
  const int earlier = STATISTICS * spec->field_count;
  add_field(reader, setting->text);
  for (int k = 0; k < earlier * STATISTICS; k++) {
    const char *taken = spec->field_names[k / STATISTICS];
    if (strcasecmp(taken, spec->field_names[earlier + k % STATISTICS]) == 0) {
      refuse(reader, setting, "the name '%s' clashes with the field '%s'", setting->text, taken);
    }
  }
  refuse_among(reader, setting, NAMES("x", "y", "z", "u", "v", "p", "s", "shear"),
               "a column or an axis of the output");
  refuse_among(reader, setting, boundary_names(reader), "a side, a part or a body");
}

static ScalarCondition read_condition(Reader *reader, const Setting *setting) {
  if (member(setting, "flux")) {
    refuse(reader, member(setting, "flux"), "unknown setting; did you mean 'diffusive_flux'?");
  }
  const Setting *group =
      as_group(reader, setting, NAMES("value", "diffusive_flux", "transfer", "ambient"));
  forbid_both(reader, group, "value", "diffusive_flux");
  forbid_both(reader, group, "value", "transfer");
  forbid_both(reader, group, "diffusive_flux", "transfer");
  const Setting *value = member(group, "value"), *transfer = member(group, "transfer");
  if (transfer || member(group, "ambient")) {
    required(reader, group, "transfer");
    value = required(reader, group, "ambient");
  } else if (group && group->count == 0) {
    refuse(reader, group, "needs a 'value', a 'diffusive_flux', or a 'transfer' and an 'ambient'");
  }
  const ScalarCondition condition = {member(group, "value"), as_formula(reader, value, USES_ALL),
                                     as_formula(reader, member(group, "diffusive_flux"), USES_ALL),
                                     as_formula(reader, transfer, USES_ALL)};
  if (!condition.transfer.uses) {
    as_at_least(reader, transfer, 0, 0);
  }
  return condition;
}

/* A part's own condition goes before its side's. */
static void read_conditions(Reader *reader, const Setting *entry, Scalar *scalar) {
  const Case *spec = reader->spec;
  const Setting *group = as_group(reader, member(entry, "boundary"), boundary_names(reader));
  scalar->conditions = arena_array(
      reader->arena, (size_t)spec->part_count + (size_t)spec->body_count, sizeof(ScalarCondition));
  for (int k = 0; k < spec->part_count; k++) {
    const Part *part = &spec->parts[k];
    const Setting *own = part->name ? member(group, part->name) : NULL;
    const Setting *side = member(group, side_names[part->side]);
    scalar->conditions[k] = read_condition(reader, side);
    if (own) {
      scalar->conditions[k] = read_condition(reader, own);
    }
    if (part->type == PERIODIC && (own || side)) {
      refuse(reader, own ? own : side, "this side is periodic, and takes no condition");
    } else if (part->type == INFLOW && !scalar->conditions[k].fixed) {
      refuse(reader,
             own     ? own
             : side  ? side
             : group ? group
                     : entry,
             "the inflow '%s' needs a 'value' for '%s'",
             part->name ? part->name : side_names[part->side], scalar->name);
    }
  }
  for (int b = 0; b < spec->body_count; b++) {
    scalar->conditions[spec->part_count + b] =
        read_condition(reader, member(group, spec->bodies[b].name));
  }
}

static void read_scalar(Reader *reader, const Setting *setting, Scalar *scalar) {
  const Setting *group = as_group(reader, setting,
                                  NAMES("name", "diffusivity", "conductivity", "capacity", "solids",
                                        "initial", "source", "buoyancy", "reference", "boundary"));
  scalar->name = entry_name(reader, group);
  if (!no_error(reader->error)) {
    return;
  }
  name_field(reader, member(group, "name"));
  scalar->initial = as_formula(reader, member(group, "initial"), USES_ALL);
  scalar->has_initial = member(group, "initial");
  scalar->saved_span[0] = scalar->saved_span[1] = NAN;
  scalar->source =
      as_formula(reader, member(group, "source"), USES_ALL | USES_VELOCITY | USES_SCALARS);
  if (scalar->source.uses & USES_FIELDS) {
    scalar->reaction = scalar->source;
    scalar->source = (Formula){.origin = scalar->source.origin};
  }
  as_pair(reader, member(group, "buoyancy"), scalar->buoyancy);
  scalar->reference = as_number(reader, member(group, "reference"), 0);
  read_conditions(reader, group, scalar);
  read_conduction(reader, group, scalar);
}

void read_scalars(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  spec->field_names = arena_array(reader->arena, MAX_FIELDS * STATISTICS + 1, sizeof(char *));
  for (int field = 0; field < (spec->reservoir ? RESERVOIR_FIELDS : FIELD_COUNT); field++) {
    add_field(reader, spec->scope.fields[field]);
  }
  spec->scalar_count = as_list(reader, list, MAX_SCALARS);
  spec->scalars = arena_array(reader->arena, (size_t)spec->scalar_count, sizeof(Scalar));
  for (int k = 0; k < spec->scalar_count && no_error(reader->error); k++) {
    read_scalar(reader, &list->items[k], &spec->scalars[k]);
  }
}
