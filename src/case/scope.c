/* The sections that give expressions their names: `tables`, `parameters`, `maps` and `controls`. */
#include "case/map.h"
#include "case/reader.h"
#include "case/table.h"

#include <string.h>

static void check_identifier(Reader *reader, const Setting *setting) {
  if (is_reserved_name(setting->name)) {
    refuse(reader, setting, "the name '%s' is reserved in expressions", setting->name);
  } else if (strpbrk(setting->name, "-*.") || strlen(setting->name) > 64) {
    refuse(reader, setting, "a name in expressions holds at most 64 letters, digits and '_'");
  }
}

static ColumnChoice read_column(Reader *reader, const Setting *setting) {
  return setting && setting->kind == TEXT
             ? (ColumnChoice){.header = setting->text}
             : (ColumnChoice){.number = (int)as_count(reader, setting, 1, INT32_MAX, 0)};
}

static void read_tables(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting, NULL);
  Case *spec = reader->spec;
  const int count = group ? group->count : 0;
  spec->scope.tables = arena_array(reader->arena, (size_t)count, sizeof(Table));
  for (int k = 0; k < count && no_error(reader->error); k++) {
    Setting *item = &group->items[k];
    check_identifier(reader, item);
    const Setting *choice =
        item->kind == GROUP ? as_group(reader, item, NAMES("file", "x", "y")) : NULL;
    const ColumnChoice columns[] = {read_column(reader, member(choice, "x")),
                                    read_column(reader, member(choice, "y"))};
    const bool filed = choice && required(reader, choice, "file");
    const InputFile *input = read_input(reader, filed ? member(choice, "file") : item, "csv");
    Error error = {0};
    if (input && !add_table(reader->arena, &spec->scope, item->name, input, columns, &error)) {
      refuse(reader, item, "%s", error.message);
    }
  }
}

static void read_parameters(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting, NULL);
  Scope *scope = &reader->spec->scope;
  const int count = group ? group->count : 0;
  scope->parameters = arena_array(reader->arena, (size_t)count, sizeof(Parameter));
  for (int k = 0; k < count; k++) {
    const Setting *item = &group->items[k];
    check_identifier(reader, item);
    scope->parameters[k] = (Parameter){item->name, as_number(reader, item, 0)};
    scope->parameter_count++;
  }
}

static void read_controls(Reader *reader, const Setting *setting) {
  const Setting *group = as_group(reader, setting, NULL);
  Scope *scope = &reader->spec->scope;
  const int count = group ? group->count : 0;
  scope->controls = arena_array(reader->arena, (size_t)count, sizeof(Parameter));
  for (int k = 0; k < count; k++) {
    const Setting *item = &group->items[k];
    check_identifier(reader, item);
    if (find_parameter(scope->parameters, scope->parameter_count, item->name) >= 0) {
      refuse(reader, item, "a parameter has this name too");
    }
    add_control(reader->arena, scope, (Parameter){item->name, as_number(reader, item, 0)});
  }
}

static void read_map(Reader *reader, const Setting *item) {
  Scope *scope = &reader->spec->scope;
  const Setting *group = as_group(reader, item, NAMES("file", "dataset", "x", "y", "interpolate"));
  const Setting *dataset = member(group, "dataset");
  Map map = {{.name = item->name}, .bilinear = as_boolean(reader, member(group, "interpolate"))};
  check_identifier(reader, item);
  if (member(member(reader->spec->settings, "tables"), item->name)) {
    refuse(reader, item, "a table has this name too");
  }
  for (int d = 0; d < 2; d++) {
    double ends[2] = {0, 1};
    read_rising_pair(reader, required(reader, group, d == 0 ? "x" : "y"), ends);
    map.low[d] = ends[0];
    map.high[d] = ends[1];
  }
  const char *name = dataset ? as_text(reader, dataset) : NULL;
  required(reader, group, "file");
  const InputFile *input = read_input(reader, member(group, "file"), name ? "h5" : "csv");
  Error error = {0};
  if (input && !add_map(reader->arena, scope, map, input, name, &error)) {
    refuse(reader, item, "%s", error.message);
  }
}

void read_scope(Reader *reader, const Setting *root) {
  read_tables(reader, member(root, "tables"));
  read_parameters(reader, member(root, "parameters"));
  const Setting *maps = as_group(reader, member(root, "maps"), NULL);
  const int count = maps ? maps->count : 0;
  reader->spec->scope.maps = arena_array(reader->arena, (size_t)count, sizeof(Map));
  for (int k = 0; k < count && no_error(reader->error); k++) {
    read_map(reader, &maps->items[k]);
  }
  read_controls(reader, member(root, "controls"));
}
