/* The `probes`, `lines` and `output` sections. */
#include "case/reader.h"

enum { MAX_SAMPLERS = 1000, MAX_POINTS = 1000000, DEFAULT_SNAPSHOTS = 20 };

static void read_probes(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  spec->probe_count = as_list(reader, list, MAX_SAMPLERS);
  spec->probes = arena_array(reader->arena, (size_t)spec->probe_count, sizeof(Probe));
  for (int k = 0; k < spec->probe_count; k++) {
    const Setting *group = as_group(reader, &list->items[k], NAMES("name", "at"));
    spec->probes[k].name = entry_name(reader, group);
    read_point(reader, required(reader, group, "at"), spec->probes[k].at);
  }
}

static void read_lines(Reader *reader, const Setting *list) {
  Case *spec = reader->spec;
  spec->line_count = as_list(reader, list, MAX_SAMPLERS);
  spec->lines = arena_array(reader->arena, (size_t)spec->line_count, sizeof(Line));
  for (int k = 0; k < spec->line_count; k++) {
    const Setting *group = as_group(reader, &list->items[k], NAMES("name", "from", "to", "points"));
    Line *line = &spec->lines[k];
    line->name = entry_name(reader, group);
    read_point(reader, required(reader, group, "from"), line->from);
    read_point(reader, required(reader, group, "to"), line->to);
    line->points = (int)as_count(reader, member(group, "points"), 2, MAX_POINTS, 101);
  }
}

const char *field_fault(const Case *spec, int field, Statistic statistic) {
  return !spec->reservoir       ? NULL
         : statistic != PRESENT ? "a reservoir keeps no averages over time"
         : field == FIELD_VORTICITY || field == FIELD_STREAM_FUNCTION || field == FIELD_SOLID
             ? "a reservoir has no such field"
             : NULL;
}

static void read_wall_averages(Reader *reader, const Setting *setting) {
  Case *spec = reader->spec;
  spec->output.wall_averages = as_boolean(reader, setting);
  if (spec->output.wall_averages && spec->reservoir) {
    refuse(reader, setting, "%s", field_fault(spec, FIELD_PRESSURE, MEAN));
  }
  for (int b = 0; b < spec->body_count && spec->output.wall_averages; b++) {
    if (!has_rigid_wall(&spec->bodies[b])) {
      refuse(reader, setting, "cannot go with the 'deform' or 'surface' of the body %s",
             spec->bodies[b].name);
    }
  }
}

static void read_output(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting,
                                  NAMES("every", "fields", "history_every", "average_from",
                                        "pictures", "checkpoint_minutes", "wall_averages"));
  const Timing *time = &reader->spec->time;
  OutputChoice *output = &reader->spec->output;
  output->every = as_positive(reader, member(group, "every"), time->end / DEFAULT_SNAPSHOTS);
  if (isinf(output->every)) {
    output->every_steps = time->steps / DEFAULT_SNAPSHOTS + (time->steps % DEFAULT_SNAPSHOTS > 0);
  } else if (isfinite(time->end) && time->steps == INT64_MAX && time->end / output->every > 1e6) {
    refuse(reader, member(group, "every"), "gives more than the limit of a million snapshots");
  }
  output->history_every = as_count(reader, member(group, "history_every"), 1, INT32_MAX, 1);
  output->checkpoint_minutes = as_positive(reader, member(group, "checkpoint_minutes"), 10);
  const Setting *from = member(group, "average_from");
  if (from && field_fault(reader->spec, FIELD_PRESSURE, MEAN)) {
    refuse(reader, from, "%s", field_fault(reader->spec, FIELD_PRESSURE, MEAN));
  }
  output->average_from = as_at_least(reader, from, 0, time->end / 2);
  output->average_from_step = from || time->steps == INT64_MAX ? INT64_MAX : time->steps / 2;
  if (reader->spec->reservoir) {
    output->average_from = INFINITY;
    output->average_from_step = INT64_MAX;
  }

  read_wall_averages(reader, member(group, "wall_averages"));

  const Setting *fields = member(group, "fields");
  for (int field = 0; field < reader->spec->field_count; field++) {
    output->fields[field][PRESENT] = !fields && is_at_cells(field) &&
                                     !field_fault(reader->spec, field, PRESENT) &&
                                     (!reader->spec->reservoir || field <= FIELD_PERMEABILITY);
  }
  for (int k = 0; fields && k < as_list(reader, fields, MAX_SAMPLERS); k++) {
    const int choice = as_choice(reader, &fields->items[k], reader->spec->field_names);
    const char *fault =
        field_fault(reader->spec, choice / STATISTICS, (Statistic)(choice % STATISTICS));
    if (fault) {
      refuse(reader, &fields->items[k], "%s", fault);
    }
    output->fields[choice / STATISTICS][choice % STATISTICS] = true;
  }
}

void read_outputs(Reader *reader, const Setting *root) {
  read_probes(reader, member(root, "probes"));
  read_lines(reader, member(root, "lines"));
  read_output(reader, member(root, "output"));
  read_pictures(reader, member(member(root, "output"), "pictures"));
}
